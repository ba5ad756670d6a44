//! A `require` that became an `import` of the same module, under the same names.

use super::IsSameModule;
use super::anatomy::Anatomy;
use super::rows::{Rows, Side, Statement};
use super::tokens::{pairs, string};

const DEFAULT: &str = "`const X = require(P)` became `import X from P`";
const NAMED: &str = "`const { A } = require(P)` became `import { A } from P`";
const TAKEN_APART: &str =
    "`const { A } = require(P)` became `import X from P` and `const { A } = X`";
const BARE: &str = "`require(P)` became `import P`";
const HOISTED: &str = "`require(P)` in an expression became `X`, with `import X from P`";
const NAMESPACE: &str = "`const X = require(P)` became `import * as X from P`";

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
    is_namespace: bool,
    rows: Vec<usize>,
}

/// `const { a } = x`
struct Unpacking<'a> {
    binding: Binding<'a>,
    from: &'a str,
    rows: Vec<usize>,
}

struct Added<'a, 'b> {
    imports: Vec<Load<'a>>,
    unpackings: Vec<Unpacking<'a>>,
    is_same_module: IsSameModule<'b>,
}

/// What has taken the place of one `require`.
struct Successor<'a> {
    title: &'static str,
    import: &'a [usize],
    unpacking: &'a [usize],
}

pub fn claim(rows: &mut Rows<'_>, is_same_module: IsSameModule<'_>) {
    let statements = rows.statements(Side::New);
    let added = Added {
        imports: statements.iter().filter_map(import).collect(),
        unpackings: statements.iter().filter_map(unpacking).collect(),
        is_same_module,
    };
    // Modules run in the order of their imports, so one that has moved up is left to be read.
    let mut latest = None;
    for statement in rows.statements(Side::Old) {
        let successors = requires(&statement.tokens).and_then(|all| {
            all.iter().map(|it| added.successor(it, rows)).collect::<Option<Vec<_>>>()
        });
        let Some(successors) = successors else { continue };
        let loading = successors.iter().filter(|it| rows.is_free(it.import)).map(|it| it.import[0]);
        let order: Vec<_> = latest.into_iter().chain(loading).collect();
        if !order.is_sorted_by(|a, b| a < b) {
            continue;
        }
        latest = order.last().copied();
        let mut removed = &statement.rows[..];
        for Successor { title, import, unpacking } in successors {
            let import = if rows.is_free(import) { import } else { &[] };
            rows.claim(title, &[std::mem::take(&mut removed), import, unpacking]);
        }
    }
    for (pair, import) in rows.pairs(|old, new| added.hoisted(old, new, rows)) {
        if rows.ask(pair[0], Anatomy::calls_require) {
            let unclaimed = if rows.is_free(&import.rows) { &import.rows[..] } else { &[] };
            rows.claim(HOISTED, &[&pair, unclaimed]);
        }
    }
}

impl<'a> Added<'a, '_> {
    fn successor(&self, required: &Load<'a>, rows: &Rows<'_>) -> Option<Successor<'_>> {
        let is_of_module = |it: &Load<'_>| (self.is_same_module)(required.specifier, it.specifier);
        let mut same = self.imports.iter().filter(|it| it.binding == required.binding);
        if let Some(import) = same.find(|it| rows.is_free(&it.rows) && is_of_module(it)) {
            let title = match required.binding {
                Binding::None => BARE,
                Binding::Whole(_) if import.is_namespace => NAMESPACE,
                Binding::Whole(_) => DEFAULT,
                Binding::Names(_) => NAMED,
            };
            return Some(Successor { title, import: &import.rows, unpacking: &[] });
        }
        let mut same = self.unpackings.iter().filter(|it| it.binding == required.binding);
        let unpacking = same.find(|it| rows.is_free(&it.rows))?;
        let import = self.named(unpacking.from, rows).filter(|it| is_of_module(it))?;
        Some(Successor { title: TAKEN_APART, import: &import.rows, unpacking: &unpacking.rows })
    }

    /// The import whose name `new` has, where `old` has a `require` of the same module.
    fn hoisted(&self, old: &str, new: &str, rows: &Rows<'_>) -> Option<&Load<'a>> {
        let (before, call) = old.split_once("require(")?;
        let (specifier, after) = call.split_once(')')?;
        let name = new.strip_prefix(before)?.strip_suffix(after)?;
        let import =
            self.named(name, rows).filter(|_| rows.anatomy(Side::New).is_declared_once(name))?;
        (self.is_same_module)(string(specifier)?, import.specifier).then_some(import)
    }

    /// The default import of a name that the patch has made up.
    fn named(&self, name: &str, rows: &Rows<'_>) -> Option<&Load<'a>> {
        let is_it = |it: &&Load<'_>| it.binding == Binding::Whole(name) && !it.is_namespace;
        self.imports.iter().find(is_it).filter(|_| rows.may_declare(name))
    }
}

/// Those of a statement that has nothing else.
fn requires<'a>(tokens: &[&'a str]) -> Option<Vec<Load<'a>>> {
    let load = |binding, specifier| {
        Some(Load { binding, specifier: string(specifier)?, is_namespace: false, rows: Vec::new() })
    };
    let declarator = |tokens: &[&'a str]| match *tokens {
        [name, "=", "require", "(", specifier, ")"] => load(Binding::Whole(name), specifier),
        [name, "=", "require", "(", specifier, ")", ".", export] => {
            load(Binding::Names(vec![(export, name)]), specifier)
        }
        ["{", ref names @ .., "}", "=", "require", "(", specifier, ")"] => {
            load(Binding::Names(pairs(names, ":")?), specifier)
        }
        _ => None,
    };
    match *tokens {
        ["require", "(", specifier, ")"] => Some(vec![load(Binding::None, specifier)?]),
        ["const" | "let" | "var", ref list @ ..] => {
            let mut is_in_braces = false;
            let declarators = list.split(|token| {
                is_in_braces = (is_in_braces || *token == "{") && *token != "}";
                *token == "," && !is_in_braces
            });
            declarators.map(declarator).collect()
        }
        _ => None,
    }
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
    let is_namespace = tokens[1] == "*";
    Some(Load { binding, specifier: string(specifier)?, is_namespace, rows: rows.clone() })
}

fn unpacking<'a>(Statement { tokens, rows }: &Statement<'a>) -> Option<Unpacking<'a>> {
    let (names, from) = match tokens[..] {
        ["const" | "let" | "var", "{", ref names @ .., "}", "=", from] => {
            (pairs(names, ":")?, from)
        }
        ["const" | "let" | "var", name, "=", from, ".", export] => (vec![(export, name)], from),
        _ => return None,
    };
    Some(Unpacking { binding: Binding::Names(names), from, rows: rows.clone() })
}
