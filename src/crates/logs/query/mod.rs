//! What is looked for, and in which period.
//!
//! Must never know: files, groups.

mod lead;
mod period;
mod vocabulary;
mod words;

use std::ops::Range;

use grep_matcher::Matcher;
use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use regex_syntax::ast::Ast;
use regex_syntax::ast::parse::Parser;
use regraft_base::wording::excerpt;

pub use self::period::Period;
pub use self::words::{Matched, Role, Words};
use crate::LogsError;
use crate::record::FAILURE;

const MAX_REGEX_BYTES: usize = 8 << 20;
const MAX_REASON_BYTES: usize = 200;
/// As JavaScript writes them. None makes a difference.
const FLAGS: &[&str] =
    &["", "i", "g", "m", "u", "gi", "ig", "gm", "im", "gim", "s", "is", "gs", "gis"];

#[derive(Debug)]
pub enum Query {
    Pattern(Box<Pattern>),
    Words(Words),
}

#[derive(Debug)]
pub struct Pattern {
    whole: RegexMatcher,
    /// Finds the lines that may match once they are masked. `None` if any may, as for `/\S{40}/`.
    /// That is slower, since every record must then be masked first.
    pub lead: Option<RegexMatcher>,
}

impl Pattern {
    fn new(text: &str) -> Result<Box<Self>, LogsError> {
        compile(text)?;
        let text = &also_escaped(text);
        let whole = compile(text)?;
        let lead = compile(&lead::lead_of(text)).ok();
        Ok(Box::new(Self { whole, lead }))
    }
}

impl Query {
    pub fn parse(text: &str) -> Result<Self, LogsError> {
        let text = text.trim();
        let pattern = text.strip_prefix('/').and_then(|rest| rest.rsplit_once('/'));
        match pattern.filter(|(_, flags)| FLAGS.contains(flags)) {
            Some(("", _)) => Err(LogsError::EmptyQuery),
            Some((pattern, _)) => Pattern::new(pattern).map(Self::Pattern),
            None => Words::parse(text).map(Self::Words).ok_or(LogsError::EmptyQuery),
        }
    }

    /// For words that may have been meant as a regex.
    pub fn as_pattern(&self, text: &str) -> Option<Self> {
        let has_syntax =
            ["|", ".*", ".+", "\\d", "\\s", "\\w", "\\b"].iter().any(|it| text.contains(it));
        if !has_syntax || !matches!(self, Self::Words(_)) {
            return None;
        }
        let pattern = Pattern::new(text.trim()).ok()?;
        (pattern.whole.is_match(b"") == Ok(false)).then_some(Self::Pattern(pattern))
    }

    /// `lower` is `text` in lower case.
    pub fn matched(&self, text: &[u8], lower: &[u8]) -> Matched {
        match self {
            Self::Pattern(pattern) => Matched::whole(pattern.whole.is_match(text) == Ok(true)),
            Self::Words(words) => words.matched(text, lower),
        }
    }

    pub fn matched_in(&self, text: &str) -> Matched {
        self.matched(text.as_bytes(), text.to_ascii_lowercase().as_bytes())
    }

    /// Where the part of `text` starts that a reader most wants to see.
    pub fn focus(&self, text: &[u8]) -> Option<usize> {
        match self {
            Self::Pattern(pattern) => pattern.whole.find(text).ok()?.map(|found| found.start()),
            Self::Words(words) => words.focus(text).or_else(|| {
                let lower = words.takes_any_failure().then(|| text.to_ascii_lowercase())?;
                Some(FAILURE.find(&lower)?.start())
            }),
        }
    }
}

/// `pattern`, with each quote, backslash and tab that it spells out also as JSON writes it.
fn also_escaped(pattern: &str) -> String {
    fn find(ast: &Ast, found: &mut Vec<(Range<usize>, &'static str)>) {
        match ast {
            Ast::Literal(literal) => {
                let either = match literal.c {
                    '"' => r#"(?:\\?")"#,
                    '\\' => r"(?:\\\\?)",
                    '\t' => r"(?:\t|\\t)",
                    _ => return,
                };
                found.push((literal.span.start.offset..literal.span.end.offset, either));
            }
            Ast::Repetition(it) => find(&it.ast, found),
            Ast::Group(it) => find(&it.ast, found),
            Ast::Alternation(it) => it.asts.iter().for_each(|ast| find(ast, found)),
            Ast::Concat(it) => it.asts.iter().for_each(|ast| find(ast, found)),
            _ => {}
        }
    }
    let (mut found, mut pattern) = (Vec::new(), pattern.to_owned());
    Parser::new().parse(&pattern).iter().for_each(|ast| find(ast, &mut found));
    found.into_iter().rev().for_each(|(range, either)| pattern.replace_range(range, either));
    pattern
}

fn compile(pattern: &str) -> Result<RegexMatcher, LogsError> {
    let mut builder = RegexMatcherBuilder::new();
    builder.case_insensitive(true).multi_line(true).crlf(true).line_terminator(Some(b'\n'));
    builder.size_limit(MAX_REGEX_BYTES).dfa_size_limit(MAX_REGEX_BYTES).build(pattern).map_err(
        |error| {
            // The lines before the last draw the pattern.
            let text = error.to_string();
            let reason = text.lines().last().unwrap_or_default().trim_start_matches("error: ");
            LogsError::Regex { reason: excerpt(reason.trim_end_matches('.'), MAX_REASON_BYTES) }
        },
    )
}
