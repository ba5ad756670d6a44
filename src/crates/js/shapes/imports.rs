//! A `require` that became an `import` of the same module, under the same names.

use super::rows::{Rows, Side, Statement};
use super::tokens::{is_name, pairs, string};

const DEFAULT: &str = "`const X = require(P)` became `import X from P`";
const NAMED: &str = "`const { A } = require(P)` became `import { A } from P`";
const TAKEN_APART: &str =
    "`const { A } = require(P)` became `import X from P` and `const { A } = X`";
const BARE: &str = "`require(P)` became `import P`";
const HOISTED: &str = "`require(P)` in an expression became `X`, with `import X from P`";

/// What Node tries for `require`, and `import` has to spell out.
const COMPLETIONS: &[&str] =
    &["", ".js", ".cjs", ".mjs", ".json", "/index.js", "/index.cjs", "/index.mjs"];
/// A new name must not take the place of one of these.
const GLOBALS: &str = "buffer console crypto date error fetch global globalthis json map math number \
    object performance process promise proxy reflect require set string symbol url";

#[derive(PartialEq)]
enum Binding<'a> {
    None,
    Whole(&'a str),
    /// Each export, and its local name.
    Names(Vec<(&'a str, &'a str)>),
}

struct Load<'a> {
    binding: Binding<'a>,
    specifier: &'a str,
    rows: Vec<usize>,
}

pub fn claim(rows: &mut Rows<'_>) {
    let added = rows.statements(Side::New);
    let imports: Vec<_> = added.iter().filter_map(import).collect();
    let unpacked: Vec<_> =
        added.iter().filter_map(|it| Some((unpacking(&it.tokens)?, &it.rows))).collect();
    for required in rows.statements(Side::Old).iter().filter_map(require) {
        let of_module =
            || imports.iter().filter(|it| is_same_module(required.specifier, it.specifier));
        if let Some(import) =
            of_module().find(|it| it.binding == required.binding && rows.is_free(&it.rows))
        {
            let title = match required.binding {
                Binding::None => BARE,
                Binding::Whole(_) => DEFAULT,
                Binding::Names(_) => NAMED,
            };
            rows.claim(title, &[&required.rows, &import.rows]);
            continue;
        }
        let mut same = unpacked
            .iter()
            .filter(|((binding, _), own)| *binding == required.binding && rows.is_free(own));
        let found = same.find_map(|((_, from), own)| {
            Some((of_module().find(|it| it.is_named_for_module(from))?, own))
        });
        if let Some((import, own)) = found {
            let unclaimed = if rows.is_free(&import.rows) { &import.rows[..] } else { &[] };
            rows.claim(TAKEN_APART, &[&required.rows, own, unclaimed]);
        }
    }
    for (pair, import) in rows.pairs(|old, new| hoisted(old, new, &imports)) {
        let unclaimed = if rows.is_free(&import.rows) { &import.rows[..] } else { &[] };
        rows.claim(HOISTED, &[&pair, unclaimed]);
    }
}

fn require<'a>(Statement { tokens, rows }: &Statement<'a>) -> Option<Load<'a>> {
    let (binding, specifier) = match tokens[..] {
        ["require", "(", specifier, ")"] => (Binding::None, specifier),
        ["const" | "let" | "var", name, "=", "require", "(", specifier, ")"] => {
            (Binding::Whole(name), specifier)
        }
        ["const" | "let" | "var", name, "=", "require", "(", specifier, ")", ".", export] => {
            (Binding::Names(vec![(export, name)]), specifier)
        }
        [
            "const" | "let" | "var",
            "{",
            ref names @ ..,
            "}",
            "=",
            "require",
            "(",
            specifier,
            ")",
        ] => (Binding::Names(pairs(names, ":")?), specifier),
        _ => return None,
    };
    Some(Load { binding, specifier: string(specifier)?, rows: rows.clone() })
}

fn import<'a>(Statement { tokens, rows }: &Statement<'a>) -> Option<Load<'a>> {
    let tokens = match &tokens[..] {
        [rest @ .., "with", "{", "type", ":", kind, "}"] if string(kind) == Some("json") => rest,
        all => all,
    };
    let (binding, specifier) = match *tokens {
        ["import", specifier] => (Binding::None, specifier),
        ["import", name, "from", specifier] | ["import", "*", "as", name, "from", specifier] => {
            (Binding::Whole(name), specifier)
        }
        ["import", "{", ref names @ .., "}", "from", specifier] => {
            (Binding::Names(pairs(names, "as")?), specifier)
        }
        _ => return None,
    };
    Some(Load { binding, specifier: string(specifier)?, rows: rows.clone() })
}

/// `const { a } = x`, as its names and `x`.
fn unpacking<'a>(tokens: &[&'a str]) -> Option<(Binding<'a>, &'a str)> {
    match *tokens {
        ["const" | "let" | "var", "{", ref names @ .., "}", "=", from] => {
            Some((Binding::Names(pairs(names, ":")?), from))
        }
        ["const" | "let" | "var", name, "=", from, ".", export] => {
            Some((Binding::Names(vec![(export, name)]), from))
        }
        _ => None,
    }
}

/// The import whose name `new` has, where `old` has a `require` of the same module.
fn hoisted<'a, 'b>(old: &str, new: &str, imports: &'b [Load<'a>]) -> Option<&'b Load<'a>> {
    let (before, call) = old.split_once("require(")?;
    let (specifier, after) = call.split_once(')')?;
    let name = new.strip_prefix(before)?.strip_suffix(after)?;
    let mut of_module = imports
        .iter()
        .filter(|it| string(specifier).is_some_and(|old| is_same_module(old, it.specifier)));
    of_module.find(|it| it.is_named_for_module(name))
}

impl Load<'_> {
    /// Whether it binds all of the module to `name`, which the patch has made up from the specifier.
    fn is_named_for_module(&self, name: &str) -> bool {
        self.binding == Binding::Whole(name) && is_harmless_name(name) && {
            let letters = |text: &str| {
                text.to_ascii_lowercase().replace(|it: char| !it.is_ascii_alphabetic(), "")
            };
            let name = letters(name);
            letters(self.specifier).contains(name.strip_suffix("module").unwrap_or(&name))
        }
    }
}

pub fn is_harmless_name(name: &str) -> bool {
    is_name(name) && !GLOBALS.split_ascii_whitespace().any(|it| it.eq_ignore_ascii_case(name))
}

fn is_same_module(required: &str, imported: &str) -> bool {
    let imported = imported.strip_prefix("node:").unwrap_or(imported);
    let required = required.strip_prefix("node:").unwrap_or(required).trim_end_matches('/');
    let stem = required.strip_suffix(".js").unwrap_or(required);
    let is_path = required.contains('/') || required.starts_with('.');
    imported == required
        || (is_path && imported.strip_prefix(stem).is_some_and(|rest| COMPLETIONS.contains(&rest)))
}
