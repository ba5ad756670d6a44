//! Finds `require('...')` in text that cannot be parsed, or is not worth parsing.

use crate::edit::Range;

/// Each specifier with the range of its literal. Some may be in comments or strings.
pub fn scan_requires(text: &str) -> impl Iterator<Item = (&str, Range)> {
    text.match_indices("require").filter_map(|(at, word)| {
        let literal = text[at + word.len()..].trim_start().strip_prefix('(')?.trim_start();
        let quote = literal.chars().next().filter(|quote| matches!(quote, '\'' | '"' | '`'))?;
        let specifier = literal[1..].split([quote, '\n']).next()?;
        let start = text.len() - literal.len();
        let end = (start + specifier.len() + 2).min(text.len());
        Some((specifier, Range::new(start as u32, end as u32)))
    })
}
