//! Finds specifiers in text that cannot be parsed, or is not worth parsing.
//!
//! A string is judged by the words before it, so some of those found are in comments or in other
//! strings. A caller for whom that matters checks the few results against a parse.

use std::sync::LazyLock;

use memchr::memmem::Finder;
use regraft_base::edit::Range;

use super::loaders::Loader;

/// Parts of names such as `lazyRequire`, `importModule` and `doMock`, without their first letter
/// where that may be a capital.
const LOADER_HINTS: &[&str] = &["quire", "mport", "ock", "module"];

/// A string that may be a specifier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Found<'a> {
    pub specifier: &'a str,
    /// With its quotes.
    pub literal: Range,
    pub lead: Lead,
}

/// What stands before the string.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lead {
    /// `require(`
    Require,
    /// `import { a, b } from` or `export { a, b } from`, with no default among the names.
    Names,
    /// Any other `from`, `import` or `import(`.
    Import,
    /// `declare module`, a call that is named like a loader, or any call with a relative path.
    Other,
}

/// Every string that may be a specifier, in text order.
pub fn scan(text: &str) -> impl Iterator<Item = Found<'_>> {
    memchr::memchr3_iter(b'\'', b'"', b'`', text.as_bytes()).filter_map(|quote| read(text, quote))
}

/// Those of [`scan`] that follow `require(`, each with the range of its literal.
///
/// The migration runs this over dependencies, so it goes from one `require` to the next, and does
/// not stop at every string.
pub fn scan_requires(text: &str) -> impl Iterator<Item = (&str, Range)> {
    static REQUIRE: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new("require"));
    let mut from = 0;
    let quotes = std::iter::from_fn(move || {
        from += REQUIRE.find(&text.as_bytes()[from..])?;
        from += memchr::memchr3(b'\'', b'"', b'`', &text.as_bytes()[from..])?;
        Some(from)
    });
    let found = quotes.filter_map(|quote| read(text, quote));
    found.filter(|it| it.lead == Lead::Require).map(|it| (it.specifier, it.literal))
}

/// Reads the string that would open at `quote`.
fn read(text: &str, quote: usize) -> Option<Found<'_>> {
    let rest = &text[quote + 1..];
    let lead = lead_of(&text[..quote], rest.starts_with('.'))?;
    let length = memchr::memchr2(text.as_bytes()[quote], b'\n', rest.as_bytes());
    let specifier = &rest[..length.unwrap_or(rest.len())];
    let end = (quote + specifier.len() + 2).min(text.len());
    Some(Found { specifier, literal: Range::new(quote as u32, end as u32), lead })
}

fn lead_of(before: &str, is_relative: bool) -> Option<Lead> {
    let before = without_comments(before);
    if let Some(clause) = before.strip_suffix("from") {
        return Some(if lists_names(without_comments(clause)) {
            Lead::Names
        } else {
            Lead::Import
        });
    }
    match before.strip_suffix('(').map(str::trim_end) {
        None if before.ends_with("import") => Some(Lead::Import),
        None => before.ends_with("module").then_some(Lead::Other),
        Some(callee) if callee.ends_with("require") => Some(Lead::Require),
        Some(callee) if callee.ends_with("import") => Some(Lead::Import),
        Some(callee) => (is_relative || ends_in_a_loader(callee)).then_some(Lead::Other),
    }
}

fn ends_in_a_loader(code: &str) -> bool {
    let (before, name) = split_last_word(code);
    let object = before.strip_suffix('.').map_or("", |rest| split_last_word(rest).1);
    LOADER_HINTS.iter().any(|hint| name.contains(hint))
        || Loader::named(name).iter().any(|loader| loader.belongs_to(object))
}

fn split_last_word(code: &str) -> (&str, &str) {
    code.split_at(code.trim_end_matches(|it: char| it.is_ascii_alphabetic()).len())
}

/// Without the space and the `/* comments */` at its end.
fn without_comments(before: &str) -> &str {
    let mut code = before.trim_end();
    while let Some(start) = code.strip_suffix("*/").and_then(|open| open.rfind("/*")) {
        code = code[..start].trim_end();
    }
    code
}

/// Whether `clause` ends in `import { a, b }` or `export { a, b }`, with no default among them.
fn lists_names(clause: &str) -> bool {
    let list = clause.strip_suffix('}').and_then(|open| open.rsplit_once('{'));
    list.is_some_and(|(keyword, names)| {
        let keyword = keyword.trim_end().trim_end_matches("type").trim_end();
        (keyword.ends_with("import") || keyword.ends_with("export")) && !names.contains("default")
    })
}

/// A [`Found`] that outlives its text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scanned {
    pub specifier: Box<str>,
    /// It can take more from the module than the names that it lists.
    pub takes_all: bool,
}

pub fn scan_specifiers(text: &str) -> Vec<Scanned> {
    let keep = |it: Found<'_>| Scanned {
        specifier: it.specifier.into(),
        takes_all: it.lead != Lead::Names,
    };
    scan(text).map(keep).collect()
}

/// Whether `text` seems to load a module by a path that is not one plain string, and so has to be
/// parsed: `require('./' + name)`, `files.map(require)`, `require.context(...)`.
pub fn may_compute_a_load(text: &str) -> bool {
    let is_computed = |after: &str| match after.trim_start().strip_prefix('(') {
        Some(argument) => {
            let mut parts = argument.trim_start().splitn(3, ['\'', '"', '`']);
            let (before, inside, rest) = (parts.next(), parts.next(), parts.next());
            before != Some("")
                || inside.is_some_and(|it| it.contains("${"))
                || rest.is_some_and(|it| it.trim_start().starts_with('+'))
        }
        None => [")", ";", ".context", ".meta.glob"].iter().any(|it| after.starts_with(it)),
    };
    ["require", "Require", "requireActual", "import"].into_iter().any(|word| {
        memchr::memmem::find_iter(text.as_bytes(), word)
            .any(|at| is_computed(&text[at + word.len()..]))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn leads(text: &str) -> Vec<(&str, Lead)> {
        scan(text).map(|it| (it.specifier, it.lead)).collect()
    }

    #[test]
    fn tells_a_list_of_names_from_the_whole_module() {
        let found = scan_specifiers(
            "import type { a } from 'a'; import b, { c } from \"b\"; export { default } from 'c';
             import(/* chunk */ `d`); log('e'); load('./f')",
        );
        let found: Vec<_> = found.iter().map(|it| (&*it.specifier, it.takes_all)).collect();
        assert_eq!(found, [("a", false), ("b", true), ("c", true), ("d", true), ("./f", true)]);
    }

    #[test]
    fn tells_require_from_import() {
        let found = leads("require ('a'); import 'b'; import('c'); declare module 'd'; from('e')");
        let expected =
            [("a", Lead::Require), ("b", Lead::Import), ("c", Lead::Import), ("d", Lead::Other)];
        assert_eq!(found, expected);
    }

    #[test]
    fn knows_the_loaders_of_the_table() {
        let found = leads("rewire('@/a'); require.resolve('#b'); path.resolve('c')");
        assert_eq!(found, [("@/a", Lead::Other), ("#b", Lead::Other)]);
    }

    #[test]
    fn the_search_for_requires_finds_what_the_whole_scan_does() {
        let text =
            "require(name); required = 'a'; require(/* why */ 'b'); load('./c', require(\"d\"));
            require('open";
        let found: Vec<_> =
            scan_requires(text).map(|(it, literal)| (it, literal.of(text))).collect();
        assert_eq!(found, [("b", "'b'"), ("d", "\"d\""), ("open", "'open")]);
        let whole = scan(text).filter(|it| it.lead == Lead::Require);
        assert!(whole.map(|it| (it.specifier, it.literal)).eq(scan_requires(text)));
    }

    #[test]
    fn only_a_computed_load_is_worth_a_parse() {
        for text in ["require(name)", "import(`./${name}`)", "require('./' + a)", "a.map(require)"]
        {
            assert!(may_compute_a_load(text), "{text}");
        }
        assert!(!may_compute_a_load("import a from './a'; require('./b').c + 1"));
    }
}
