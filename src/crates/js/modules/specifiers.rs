//! Where code names a module.

use swc_ecma_ast::Expr;

use crate::syntax::expr::{callee_names, member_of};

/// A function whose first argument is a specifier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loader {
    /// Gives the exports.
    Require,
    /// Gives a promise of them.
    Import,
    /// Gives the exports, and takes stubs keyed by specifiers: the loaded module's, or the caller's.
    Stubbing { keys_are_the_callers: bool },
    /// Replaces the module with what a factory returns.
    Mock,
    /// Only finds it.
    Resolve,
}

impl Loader {
    pub fn of(callee: &Expr) -> Option<Self> {
        let (object, name) = callee_names(callee);
        let is_bare = member_of(callee).is_none();
        // `require('proxyquire')('./x')` and `createRequire(url)('./x')`.
        if let Some(inner) = callee.as_call() {
            let maker = callee_names(inner.callee.as_expr()?).1;
            let loaded =
                inner.args.first().and_then(|it| it.expr.as_lit()?.as_str()?.value.as_str());
            return match maker {
                "createRequire" => Some(Self::Require),
                "require" if loaded == Some("proxyquire") => Self::named("", "proxyquire"),
                _ => None,
            };
        }
        Self::named(if is_bare { "" } else { object }, name)
    }

    fn named(object: &str, name: &str) -> Option<Self> {
        Some(match (object, name) {
            ("" | "module", "require") | ("", "rewire" | "importFresh" | "requireUncached") => {
                Self::Require
            }
            (
                "jest",
                "requireActual" | "requireMock" | "createMockFromModule" | "genMockFromModule",
            ) => Self::Require,
            ("vi", "importActual" | "importMock") | ("", "esmock") => Self::Import,
            ("", "proxyquire") | ("proxyquire", "load") => {
                Self::Stubbing { keys_are_the_callers: false }
            }
            ("t" | "tap", "mock" | "mockRequire") | ("", "requireInject") => {
                Self::Stubbing { keys_are_the_callers: true }
            }
            ("jest" | "vi", "mock" | "doMock" | "unstable_mockModule") | ("mock", "module") => {
                Self::Mock
            }
            ("jest" | "vi", "unmock" | "doUnmock" | "dontMock" | "deepUnmock" | "setMock")
            | ("require" | "meta", "resolve")
            | ("", "decache" | "clearModule") => Self::Resolve,
            _ => return None,
        })
    }
}

/// A string that may be a specifier.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scanned {
    pub specifier: Box<str>,
    /// It can take more from the module than the names that it lists.
    pub takes_all: bool,
}

/// Finds every specifier without parsing, along with some strings and comments that look like one.
pub fn scan_specifiers(text: &str) -> Vec<Scanned> {
    let scan = |at: usize| {
        let before = without_comments(&text[..at]);
        let rest = &text[at + 1..];
        let takes_all = match before.strip_suffix("from") {
            Some(clause) => !lists_names(without_comments(clause)),
            None if before.ends_with("import") || before.ends_with("module") => true,
            None => {
                let callee = before.strip_suffix('(')?.trim_end();
                let name = callee.rsplit(|it: char| !it.is_ascii_alphabetic()).next()?;
                let hints = ["equire", "mport", "ock", "quire", "module"];
                (rest.starts_with('.') || hints.iter().any(|it| name.contains(it)))
                    .then_some(true)?
            }
        };
        let end = memchr::memchr2(text.as_bytes()[at], b'\n', rest.as_bytes())?;
        Some(Scanned { specifier: rest[..end].into(), takes_all })
    };
    memchr::memchr3_iter(b'\'', b'"', b'`', text.as_bytes()).filter_map(scan).collect()
}

/// Whether `text` seems to load a module by a path that is not one plain string.
pub fn may_compute_a_load(text: &str) -> bool {
    let is_computed = |after: &str| match after.trim_start().strip_prefix('(').map(str::trim_start)
    {
        Some(argument) => {
            let mut parts = argument.splitn(3, ['\'', '"', '`']);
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

fn without_comments(before: &str) -> &str {
    let code = before.trim_end();
    match code.strip_suffix("*/").and_then(|open| open.rfind("/*")) {
        Some(start) => without_comments(&code[..start]),
        None => code,
    }
}

/// Whether `clause` ends in `import { a, b }` or `export { a, b }`, with no default among them.
fn lists_names(clause: &str) -> bool {
    let list = clause.strip_suffix('}').and_then(|open| open.rsplit_once('{'));
    list.is_some_and(|(keyword, names)| {
        let keyword = keyword.trim_end().trim_end_matches("type").trim_end();
        (keyword.ends_with("import") || keyword.ends_with("export")) && !names.contains("default")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_a_list_of_names_from_the_whole_module() {
        let found = scan_specifiers(
            "import type { a } from 'a'; import b, { c } from \"b\"; export { default } from 'c';
             import(/* chunk */ `d`); log('e'); load('./f')",
        );
        let found: Vec<_> = found.iter().map(|it| (&*it.specifier, it.takes_all)).collect();
        assert_eq!(found, [("a", false), ("b", true), ("c", true), ("d", true), ("./f", true)]);
    }
}
