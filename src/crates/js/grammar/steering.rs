//! Has tree-sitter read a text as the language does.
//!
//! Its grammars misread some valid code with no error, and reject other. oxc says what each
//! expression is. Where the tree lacks one, the text is parsed again with parentheses around that.
//!
//! ```text
//! await f<T>(x)      is read as (await f)<T>(x)      and parsed again as await (f<T>(x))
//! a + b!.c           is read as (a + b)!.c           and parsed again as a + (b!).c
//! ```

use std::cmp::Reverse;
use std::sync::LazyLock;

use ast_grep_core::source::SgNode;
use ast_grep_core::tree_sitter::LanguageExt;
use regex::Regex;
use rustc_hash::FxHashSet;

use super::Grammar;
use super::document::Document;
use super::reading::{Class, Expression, Reading};
use crate::syntax::{SyntaxError, budget};

/// One misreading can hide another.
const MAX_ROUNDS: usize = 6;

/// JavaScript's grammar goes wrong only where it takes one of these for a function's name.
static CALLED_KEYWORD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?:await|yield)\s*[(\[`/+<-]").expect("it is valid"));

/// `code` is as long as `source`, and has blanks for whatever is no code in that.
pub fn parse(source: &str, code: &str, grammar: Grammar) -> Result<Document, SyntaxError> {
    let parse = |text: &str| budget::tree_sitter::parse(text, &grammar.get_ts_language());
    let (source, tree) = (source.to_owned(), parse(code)?);
    let mut document =
        Document { source, grammar, tree, added: Vec::new(), misread: Vec::new(), component: None };
    let has_error = document.tree.root_node().has_error();
    let may_be_wrong = has_error || grammar != Grammar::JavaScript || CALLED_KEYWORD.is_match(code);
    let Some(reading) = may_be_wrong.then(|| Reading::of(code, grammar)).flatten() else {
        return Ok(document);
    };
    let mut code = code.to_owned();
    if has_error && !reading.stand_ins.is_empty() {
        for (range, filler) in &reading.stand_ins {
            let text = code[range.clone()]
                .bytes()
                .map(|it| if it.is_ascii_whitespace() { it as char } else { *filler });
            code.replace_range(range.clone(), &text.collect::<String>());
        }
        document.tree = parse(&code)?;
    }
    let (mut wrapped, mut lacking) = (Vec::<&Expression>::new(), lacking_in(&document, &reading));
    for _ in 0..MAX_ROUNDS {
        let fresh = innermost(&lacking, &wrapped);
        if fresh.is_empty() {
            break;
        }
        wrapped.extend(fresh);
        let (text, added) = with_parentheses(&code, &wrapped);
        let steered = Document { tree: parse(&text)?, added, ..document.clone() };
        let left = lacking_in(&steered, &reading);
        if left.len() < lacking.len()
            && steered.tree.root_node().has_error() <= document.tree.root_node().has_error()
        {
            (document, lacking) = (steered, left);
        }
    }
    document.misread = lacking.iter().map(|it| it.range.clone()).collect();
    Ok(document)
}

fn lacking_in<'a>(document: &Document, reading: &'a Reading) -> Vec<&'a Expression> {
    let mut starts: Vec<_> = reading.expressions.iter().map(|it| it.range.start).collect();
    starts.sort_unstable();
    let classed =
        document.around(starts).filter_map(|node| Some((Class::of_kind(&node.kind())?, node)));
    let found: FxHashSet<_> =
        classed.map(|(class, node)| (class, node.range().start, code_end(node))).collect();
    let all = reading.expressions.iter();
    all.filter(|it| !found.contains(&(it.class, it.range.start, it.range.end))).collect()
}

/// The grammar counts a comment after a closing brace as part of the block.
fn code_end<'r>(mut node: impl SgNode<'r>) -> usize {
    loop {
        match node.children().filter(|it| !it.is_extra() && !it.range().is_empty()).last() {
            Some(last)
                if matches!(&*last.kind(), "arguments" | "identifier" | "property_identifier") =>
            {
                return last.range().end;
            }
            Some(last) => node = last,
            None => return node.range().end,
        }
    }
}

/// Of those that have no parentheses yet, the ones with no other inside.
fn innermost<'a>(lacking: &[&'a Expression], wrapped: &[&Expression]) -> Vec<&'a Expression> {
    let done: FxHashSet<_> = wrapped.iter().map(|it| &it.to_wrap).collect();
    let mut open: Vec<_> =
        lacking.iter().copied().filter(|it| !done.contains(&it.to_wrap)).collect();
    open.sort_by_key(|it| (it.to_wrap.start, Reverse(it.to_wrap.end)));
    open.dedup_by_key(|it| it.to_wrap.clone());
    let is_last = |at: &usize| {
        open.get(at + 1).is_none_or(|next| next.to_wrap.start >= open[*at].to_wrap.end)
    };
    (0..open.len()).filter(is_last).map(|at| open[at]).collect()
}

fn with_parentheses(code: &str, wrapped: &[&Expression]) -> (String, Vec<usize>) {
    let mut marks: Vec<_> =
        wrapped.iter().flat_map(|it| [(it.to_wrap.start, '('), (it.to_wrap.end, ')')]).collect();
    marks.sort_by_key(|(at, mark)| (*at, *mark == '('));
    let (mut text, mut added, mut copied) = (String::new(), Vec::new(), 0);
    for (at, mark) in marks {
        text.push_str(&code[copied..at]);
        added.push(text.len());
        text.push(mark);
        copied = at;
    }
    (text + &code[copied..], added)
}
