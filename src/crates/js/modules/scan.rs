//! Finds specifiers in text that cannot be parsed, or is not worth parsing.

use std::sync::LazyLock;

use memchr::memmem::Finder;
use regraft_base::edit::Range;

/// Each specifier with the range of its literal. Some may be in comments or strings.
pub fn scan_requires(text: &str) -> impl Iterator<Item = (&str, Range)> {
    static REQUIRE: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new("require"));
    REQUIRE.find_iter(text.as_bytes()).filter_map(|at| {
        literal_at(text, text[at + REQUIRE.needle().len()..].trim_start().strip_prefix('(')?)
    })
}

/// Likewise, for `import` in any form and `export ... from`.
pub fn scan_imports(text: &str) -> impl Iterator<Item = (&str, Range)> {
    let words = text.match_indices("import").chain(text.match_indices("from"));
    words.filter_map(|(at, word)| {
        let rest = text[at + word.len()..].trim_start();
        literal_at(text, rest.strip_prefix('(').filter(|_| word == "import").unwrap_or(rest))
    })
}

/// `rest` is an end of `text`.
fn literal_at<'a>(text: &str, rest: &'a str) -> Option<(&'a str, Range)> {
    let literal = rest.trim_start();
    let quote = literal.chars().next().filter(|quote| matches!(quote, '\'' | '"' | '`'))?;
    let specifier = literal[1..].split([quote, '\n']).next()?;
    let start = text.len() - literal.len();
    let end = (start + specifier.len() + 2).min(text.len());
    Some((specifier, Range::new(start as u32, end as u32)))
}
