//! swc's lexer, on a budget. Past it, the parser unwinds with [`Overspent`].

use swc_atoms::Atom;
use swc_common::{BytePos, Span};
use swc_ecma_ast::EsVersion;
use swc_ecma_parser::error::Error;
use swc_ecma_parser::input::Tokens;
use swc_ecma_parser::unstable::{TokenAndSpan, TokenFlags, TokenValue};
use swc_ecma_parser::{Context, Lexer, SyntaxFlags};

use super::memory::Allowance;
use super::{Budget, Overspent};

/// Minified code takes about 35.
const MAX_ALLOCATED_PER_BYTE: usize = 512;

#[derive(Clone)]
pub struct Metered<'a> {
    lexer: Lexer<'a>,
    budget: Budget,
    allowance: Allowance,
    progress: Progress,
    /// The parser went back over a stretch that it had read several times already.
    pub has_nested_guesses: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Progress {
    /// The end of the last token.
    offset: usize,
    bytes_read_again: usize,
}

impl<'a> Metered<'a> {
    pub fn new(lexer: Lexer<'a>, text: &str) -> Self {
        Self {
            lexer,
            budget: Budget::FULL,
            allowance: Allowance::new(text, MAX_ALLOCATED_PER_BYTE),
            progress: Progress::default(),
            has_nested_guesses: false,
        }
    }
}

macro_rules! pass_on {
    ($(fn $name:ident(&self $(, $argument:ident: $type:ty)*) $(-> $result:ty)?;)*) => {$(
        #[inline(always)]
        fn $name(&self $(, $argument: $type)*) $(-> $result)? {
            Tokens::$name(&self.lexer $(, $argument)*)
        }
    )*};
    ($(fn $name:ident(&mut self $(, $argument:ident: $type:ty)*) $(-> $result:ty)?;)*) => {$(
        #[inline(always)]
        fn $name(&mut self $(, $argument: $type)*) $(-> $result)? {
            Tokens::$name(&mut self.lexer $(, $argument)*)
        }
    )*};
}

macro_rules! pass_on_and_meter {
    ($(fn $name:ident(&mut self $(, $argument:ident: $type:ty)*);)*) => {$(
        #[inline(always)]
        fn $name(&mut self $(, $argument: $type)*) -> TokenAndSpan {
            let token = Tokens::$name(&mut self.lexer $(, $argument)*);
            self.progress.offset = crate::syntax::range(&token.span).end as usize;
            if self.allowance.is_spent() {
                Overspent(self.progress.offset).unwind();
            }
            token
        }
    )*};
}

// A method with a default that is not passed on would change how swc parses.
#[deny(clippy::missing_trait_methods)]
impl<'a> Tokens for Metered<'a> {
    type Checkpoint = (<Lexer<'a> as Tokens>::Checkpoint, Progress);

    fn checkpoint_save(&self) -> Self::Checkpoint {
        (self.lexer.checkpoint_save(), self.progress)
    }

    fn checkpoint_load(&mut self, (checkpoint, then): Self::Checkpoint) {
        let now = self.progress;
        self.budget.go_back(now.offset, then.offset).unwrap_or_else(Overspent::unwind);
        let way_back = now.offset.saturating_sub(then.offset);
        self.has_nested_guesses |= now.bytes_read_again - then.bytes_read_again > 2 * way_back;
        self.progress =
            Progress { offset: then.offset, bytes_read_again: now.bytes_read_again + way_back };
        self.lexer.checkpoint_load(checkpoint);
    }

    /// This skips ahead, over text whose reading is known.
    fn try_load_lookahead(&mut self, (checkpoint, then): Self::Checkpoint) -> bool {
        self.progress.offset = then.offset;
        self.lexer.try_load_lookahead(checkpoint)
    }

    pass_on_and_meter! {
        fn first_token(&mut self);
        fn next_token(&mut self);
        fn scan_jsx_token(&mut self);
        fn scan_jsx_open_el_terminal_token(&mut self);
        fn rescan_jsx_open_el_terminal_token(&mut self, reset: BytePos);
        fn rescan_jsx_token(&mut self, reset: BytePos);
        fn rescan_type_gt(&mut self, span: Span);
        fn scan_jsx_identifier(&mut self, start: BytePos);
        fn scan_jsx_attribute_value(&mut self);
        fn rescan_template_token(&mut self, start: BytePos, start_with_back_tick: bool);
    }

    pass_on! {
        fn ctx(&self) -> Context;
        fn syntax(&self) -> SyntaxFlags;
        fn target(&self) -> EsVersion;
        fn read_string(&self, span: Span) -> &str;
        fn read_atom(&self, span: Span) -> Atom;
        fn start_pos(&self) -> BytePos;
        fn end_pos(&self) -> BytePos;
        fn has_errors(&self) -> bool;
        fn diagnostic_checkpoint_save(&self) -> (usize, usize);
        fn token_flags(&self) -> TokenFlags;
        fn clone_token_value(&self) -> Option<TokenValue>;
        fn get_token_value(&self) -> Option<&TokenValue>;
    }

    pass_on! {
        fn set_ctx(&mut self, ctx: Context);
        fn ctx_mut(&mut self) -> &mut Context;
        fn set_expr_allowed(&mut self, allow: bool);
        fn set_next_regexp(&mut self, start: Option<BytePos>);
        fn add_error(&mut self, error: Error);
        fn add_module_mode_error(&mut self, error: Error);
        fn take_errors(&mut self) -> Vec<Error>;
        fn take_script_module_errors(&mut self) -> Vec<Error>;
        fn diagnostic_checkpoint_load(&mut self, checkpoint: (usize, usize));
        fn set_defer_comments(&mut self, defer: bool);
        fn swap_defer_comments(&mut self, defer: bool) -> Option<bool>;
        fn finalize_comments(&mut self);
        fn update_token_flags(&mut self, update: impl FnOnce(&mut TokenFlags));
        fn take_token_value(&mut self) -> Option<TokenValue>;
        fn set_token_value(&mut self, value: Option<TokenValue>);
    }
}
