//! oxc's parser, on a budget.
//!
//! Its lexer calls a handler for each token, from a table that a config supplies. The table here has
//! one handler, which sees where the lexer is and then calls oxc's own. A cap on the arena would be
//! simpler, but oxc aborts the process when a list cannot grow.

use std::cell::Cell;
use std::ops::Index;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr;

use oxc_allocator::Allocator;
use oxc_parser::config::{LexerConfig, NoTokensLexerConfig, ParserConfig};
use oxc_parser::lexer::Lexer;
use oxc_parser::{Kind, Parser, ParserReturn};
use oxc_span::SourceType;

use super::{Budget, Overspent};
use crate::syntax::SyntaxError;

// The config cannot hold these, since it has to be as empty as oxc's own.
thread_local! {
    static BUDGET: Cell<Budget> = const { Cell::new(Budget::FULL) };
    static TEXT_BYTES: Cell<usize> = const { Cell::new(0) };
    /// What was left of the text after the last token.
    static UNREAD_BYTES: Cell<usize> = const { Cell::new(0) };
}

/// It fails only past the budget. Syntax errors are in what oxc returns.
pub fn parse<'a>(
    arena: &'a Allocator,
    text: &'a str,
    kind: SourceType,
) -> Result<ParserReturn<'a>, SyntaxError> {
    BUDGET.set(Budget::FULL);
    TEXT_BYTES.set(text.len());
    UNREAD_BYTES.set(text.len());
    let parser = Parser::new(arena, text, kind).with_config(Metered);
    catch_unwind(AssertUnwindSafe(|| parser.parse())).map_err(|payload| {
        Overspent::caught(&*payload).unwrap_or_else(|| resume_unwind(payload)).in_text(text)
    })
}

#[derive(Clone, Copy, Default)]
struct Metered;

type Handler = unsafe fn(&mut Lexer<'_, Metered>) -> Kind;

impl ParserConfig for Metered {
    type LexerConfig = Self;

    fn lexer_config(&self) -> Self {
        Self
    }
}

impl LexerConfig for Metered {
    type ByteHandlers = Self;
    const TOKENS_METHOD_IS_STATIC: bool = true;

    #[inline(always)]
    fn tokens(&self) -> bool {
        false
    }

    #[inline(always)]
    fn byte_handlers(&self) -> &Self {
        self
    }
}

impl Index<usize> for Metered {
    type Output = Handler;

    #[inline(always)]
    fn index(&self, _byte: usize) -> &Handler {
        &(read_token as Handler)
    }
}

#[inline(always)]
fn read_token(lexer: &mut Lexer<'_, Metered>) -> Kind {
    const {
        assert!(size_of::<Metered>() == 0 && size_of::<NoTokensLexerConfig>() == 0);
        assert!(size_of::<Lexer<Metered>>() == size_of::<Lexer<NoTokensLexerConfig>>());
    }
    let unread = lexer.remaining().as_bytes();
    if unread.len() > UNREAD_BYTES.get() {
        charge_way_back(unread.len());
    }
    let handler = NoTokensLexerConfig.byte_handlers()[usize::from(unread[0])];
    // SAFETY: the handler is the one for the lexer's next byte. oxc exports handlers only for its
    // own configs, hence the cast. The two lexers differ in nothing but the type of one empty field,
    // and rustc orders fields by their sizes, alignments and niches alone.
    let kind = unsafe { handler(&mut *ptr::from_mut(lexer).cast()) };
    UNREAD_BYTES.set(lexer.remaining().len());
    kind
}

#[inline(never)]
fn charge_way_back(unread_bytes: usize) {
    let (mut budget, end) = (BUDGET.get(), TEXT_BYTES.get());
    budget.go_back(end - UNREAD_BYTES.get(), end - unread_bytes).unwrap_or_else(Overspent::unwind);
    BUDGET.set(budget);
}
