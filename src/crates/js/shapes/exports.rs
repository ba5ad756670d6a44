//! CommonJS exports that became those of an ES module, with the same names for the same values.

use std::collections::BTreeSet;

use super::imports::is_harmless_name;
use super::rows::{Rows, Side, Statement};
use super::tokens::{is_name, is_same_code, pairs};

const DEFAULT: &str = "`module.exports = X` became `export default X`, which `require` gives too";
const DECLARED: &str = "`exports.A = …` became `export const A = …` or `export function A`";
const LISTED: &str = "`exports.A = A` became an `export` of A, or its place in a default object";
const ON_DEFAULT: &str = "`module.exports.A` became `X.A`, where X is the default export";

/// An export's name, and the variable that it has.
type Export<'a> = (&'a str, &'a str);

enum InPlace<'a> {
    /// With the variable that has the value afterwards, if there is one.
    Default(Option<&'a str>),
    Declared(&'a str),
}

pub fn claim(rows: &mut Rows<'_>) {
    let (removed, added) = (rows.statements(Side::Old), rows.statements(Side::New));
    let assigned: Vec<_> =
        removed.iter().filter_map(|it| Some((assignments(&it.tokens)?, &it.rows))).collect();
    let mut before: BTreeSet<Export<'_>> =
        assigned.iter().flat_map(|(exports, _)| exports.clone()).collect();
    let mut after = BTreeSet::new();
    let default = added.iter().find_map(|it| match it.tokens[..] {
        ["export", "default", name] => Some((name, &it.rows)),
        _ => None,
    });
    let mut own = claim_default(rows, &removed, default);

    for (pair, change) in rows.pairs(|old, new| in_place(old, new, default.map(|it| it.0))) {
        match change {
            InPlace::Default(name) => {
                let line = default.filter(|(it, rest)| Some(*it) == name && rows.is_free(rest));
                rows.claim(DEFAULT, &[&pair, line.map_or(&[], |it| it.1)]);
                own = name;
            }
            InPlace::Declared(name) => {
                rows.claim(DECLARED, &[&pair]);
                before.insert((name, name));
            }
        }
    }
    for (pair, name) in rows.pairs(|old, new| {
        declared_name(old)
            .filter(|_| new.strip_prefix("export ").is_some_and(|it| is_same_code(it, old)))
    }) {
        if before.contains(&(name, name)) {
            rows.claim_as_sequel(LISTED, &pair);
            after.insert((name, name));
        }
    }
    // `const x = { a, b }; export default x;` gives what `module.exports` had.
    for Statement { tokens, rows: lines } in &added {
        if let ["const", name, "=", "{", ref list @ .., "}"] = tokens[..]
            && let Some((_, line)) = default.filter(|(it, line)| *it == name && rows.is_free(line))
            && let Some(exports) =
                pairs(list, ":").filter(|all| all.iter().all(|it| before.contains(it)))
            && rows.is_free(lines)
            && is_harmless_name(name)
        {
            rows.claim_as_sequel(LISTED, &[&lines[..], line].concat());
            after.extend(exports);
            own = Some(name);
        }
    }
    if let Some(own) = own {
        let mut properties = BTreeSet::new();
        for (pair, (name, value)) in rows.pairs(|old, new| on_default(old, new, own)) {
            rows.claim(ON_DEFAULT, &[&pair]);
            properties.insert(name);
            before.insert((name, value.trim_end_matches(';')));
        }
        // `export const { a } = x` names what was assigned to it.
        for Statement { tokens, rows: lines } in &added {
            if let ["export", "const", "{", ref list @ .., "}", "=", from] = tokens[..]
                && from == own
                && pairs(list, ":").is_some_and(|all| {
                    all.iter().all(|(name, local)| {
                        name == local && properties.contains(name) && is_harmless_name(name)
                    })
                })
            {
                rows.claim_as_sequel(ON_DEFAULT, lines);
            }
        }
        before.extend(["default", "module.exports"].map(|name| (name, own)));
    }
    for Statement { tokens, rows: lines } in &added {
        if let ["export", "{", ref list @ .., "}"] = tokens[..]
            && let Some(exports) = pairs(list, "as")
            && exports.iter().all(|(local, name)| before.contains(&(name, local)))
            && rows.is_free(lines)
        {
            rows.claim_as_sequel(
                if exports.iter().all(|it| Some(it.0) == own) { DEFAULT } else { LISTED },
                lines,
            );
            after.extend(exports.into_iter().map(|(local, name)| (name, local)));
        }
    }
    for (exports, lines) in assigned {
        if rows.is_free(lines) && exports.iter().all(|it| after.contains(it)) {
            rows.claim(LISTED, &[lines]);
        }
    }
}

/// Returns the variable.
fn claim_default<'a>(
    rows: &mut Rows<'_>,
    removed: &[Statement<'a>],
    default: Option<(&'a str, &Vec<usize>)>,
) -> Option<&'a str> {
    let (name, added) = default?;
    let assignment =
        removed.iter().find(|it| it.tokens == ["module", ".", "exports", "=", name])?;
    rows.claim(DEFAULT, &[&assignment.rows, added]);
    Some(name)
}

/// Of `exports.a = b` or `module.exports = { a: b }`.
fn assignments<'a>(tokens: &[&'a str]) -> Option<Vec<Export<'a>>> {
    match *tokens.strip_prefix(&["module", "."]).unwrap_or(tokens) {
        ["exports", ".", name, "=", local] if is_name(local) => Some(vec![(name, local)]),
        ["exports", "=", "{", ref list @ .., "}"] => pairs(list, ":"),
        _ => None,
    }
}

/// A line on which only the way of exporting changes.
fn in_place<'a>(old: &'a str, new: &'a str, default: Option<&'a str>) -> Option<InPlace<'a>> {
    if let Some(value) = old.strip_prefix("module.exports = ") {
        if new.strip_prefix("export default ") == Some(value) {
            return Some(InPlace::Default(declared_name(value)));
        }
        let name = default.filter(|it| is_harmless_name(it))?;
        let is_same = declares(new, name, value);
        return is_same.then_some(InPlace::Default(Some(name)));
    }
    let (name, value) =
        old.strip_prefix("module.").unwrap_or(old).strip_prefix("exports.")?.split_once(" =")?;
    let is_same = is_name(name) && declares(new.strip_prefix("export ")?, name, value.trim_start());
    is_same.then_some(InPlace::Declared(name))
}

/// If `new` only says `own` for `module.exports`, the name and the value that it assigns, or blanks.
fn on_default<'a>(old: &'a str, new: &str, own: &str) -> Option<(&'a str, &'a str)> {
    let assigned = old.strip_prefix("module.").unwrap_or(old).strip_prefix("exports.");
    let expected = assigned
        .map_or(old.to_owned(), |rest| format!("{own}.{rest}"))
        .replace("module.exports.", &format!("{own}."));
    let (name, value) = assigned.and_then(|it| it.split_once(" =")).unwrap_or_default();
    (expected != old && is_same_code(new, &expected)).then_some((name, value.trim_start()))
}

/// Whether `line` gives `name` the value that starts with `value`.
fn declares(line: &str, name: &str, value: &str) -> bool {
    let is_declaration = |keyword: &&str| {
        let [ours, theirs] = [line, value].map(|it| it.strip_prefix(keyword).map(str::trim_start));
        let (ours, theirs) = (ours?.strip_prefix(name)?, theirs?);
        Some(ours.trim_start() == theirs.strip_prefix(name).unwrap_or(theirs).trim_start())
    };
    is_same_code(line, format!("const {name} = {value}").trim_end())
        || ["function", "async function", "class"].iter().any(|it| is_declaration(it) == Some(true))
}

fn declared_name(line: &str) -> Option<&str> {
    let mut keywords =
        ["const ", "let ", "var ", "function ", "async function ", "class "].into_iter();
    let rest = keywords.find_map(|keyword| line.strip_prefix(keyword))?;
    rest.split([' ', '(', '=', ':', '<', '{'])
        .next()
        .filter(|name| is_name(name) && *name != "extends")
}
