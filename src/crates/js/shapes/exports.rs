//! CommonJS exports that became those of an ES module, with the same names for the same values.

use std::collections::BTreeSet;

use super::rows::{Rows, Side, Statement};
use super::tokens::{is_name, is_same_code, pairs};

const DEFAULT: &str = "`module.exports = X` became `export default X`";
const REQUIRABLE: &str =
    "`module.exports = X` became `export default X`, which `require` gives too";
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

struct Exports<'a, 'b> {
    rows: &'b mut Rows<'a>,
    added: &'b [Statement<'a>],
    /// `export default x`
    default_line: Option<(&'a str, &'b [usize])>,
    /// The variable that is known to have what `module.exports` had.
    whole: Option<&'a str>,
    before: BTreeSet<Export<'a>>,
    /// Those of `before` that are accounted for.
    after: BTreeSet<Export<'a>>,
}

pub fn claim(rows: &mut Rows<'_>) {
    let (removed, added) = (rows.statements(Side::Old), rows.statements(Side::New));
    // An ES module would export a later value too, or an earlier one if the line has moved.
    let is_fixed = |name: &str| !rows.anatomy(Side::Old).is_reassigned(name);
    let assigned = removed.iter().filter_map(|it| Some((assignments(&it.tokens)?, &it.rows)));
    let assigned: Vec<_> =
        assigned.filter(|(all, _)| all.iter().all(|it| is_fixed(it.1))).collect();
    let default_line = added.iter().find_map(|it| match it.tokens[..] {
        ["export", "default", name] if is_fixed(name) => Some((name, &it.rows[..])),
        _ => None,
    });
    let before = assigned.iter().flat_map(|(exports, _)| exports.clone()).collect();
    let mut exports =
        Exports { rows, added: &added, default_line, whole: None, before, after: BTreeSet::new() };
    exports.claim_default(&removed);
    exports.claim_in_place();
    exports.claim_declarations();
    exports.claim_default_object();
    exports.claim_properties();
    exports.claim_lists();
    for (all, lines) in assigned {
        if exports.rows.is_free(lines) && all.iter().all(|it| exports.after.contains(it)) {
            exports.rows.claim(LISTED, &[lines]);
        }
    }
}

impl<'a, 'b> Exports<'a, 'b> {
    /// `export { local as name }`
    fn lists(&self) -> impl Iterator<Item = (Vec<Export<'a>>, &'b [usize])> + use<'a, 'b> {
        self.added.iter().filter_map(|it| {
            let ["export", "{", ref list @ .., "}"] = it.tokens[..] else { return None };
            let exports = pairs(list, "as")?.into_iter().map(|(local, name)| (name, local));
            Some((exports.collect(), &it.rows[..]))
        })
    }

    fn default_title(&self, variable: Option<&str>) -> &'static str {
        let mut all = self.lists().flat_map(|it| it.0);
        let is_requirable = all.any(|it| it.0 == "module.exports" && Some(it.1) == variable);
        if is_requirable { REQUIRABLE } else { DEFAULT }
    }

    fn claim_default(&mut self, removed: &[Statement<'a>]) {
        if let Some((name, added)) = self.default_line
            && let Some(old) =
                removed.iter().find(|it| it.tokens == ["module", ".", "exports", "=", name])
        {
            self.rows.claim(self.default_title(Some(name)), &[&old.rows, added]);
            self.whole = Some(name);
        }
    }

    fn claim_in_place(&mut self) {
        let default = self.default_line.map(|it| it.0);
        for (pair, change) in self.rows.pairs(|old, new| in_place(old, new, default)) {
            let (InPlace::Default(Some(name)) | InPlace::Declared(name)) = change else {
                if pair.iter().all(|row| self.rows.starts_statement(*row)) {
                    self.rows.claim(DEFAULT, &[&pair]);
                }
                continue;
            };
            if !pair.iter().all(|row| self.rows.starts_statement(*row))
                || !self.rows.may_declare(name)
            {
                continue;
            }
            if let InPlace::Declared(_) = change {
                self.rows.claim(DECLARED, &[&pair]);
                self.before.insert((name, name));
            } else {
                let line = self.default_line.filter(|it| it.0 == name && self.rows.is_free(it.1));
                self.rows
                    .claim(self.default_title(Some(name)), &[&pair, line.map_or(&[], |it| it.1)]);
                self.whole = Some(name);
            }
        }
    }

    /// `const a` that became `export const a`.
    fn claim_declarations(&mut self) {
        let exported = |old, new: &str| {
            declared_name(old)
                .filter(|_| new.strip_prefix("export ").is_some_and(|it| is_same_code(it, old)))
        };
        for (pair, name) in self.rows.pairs(exported) {
            if self.before.contains(&(name, name)) {
                self.rows.claim_as_sequel(LISTED, &pair);
                self.after.insert((name, name));
            }
        }
    }

    /// `const x = { a, b }; export default x;` with just what `module.exports` had.
    fn claim_default_object(&mut self) {
        let Some((default, line)) = self.default_line else { return };
        for Statement { tokens, rows } in self.added {
            if let ["const", name, "=", "{", ref list @ .., "}"] = tokens[..]
                && name == default
                && pairs(list, ":").is_some_and(|all| all.iter().eq(&self.before))
                && self.rows.is_free(&[rows, line].concat())
                && self.rows.may_declare(name)
            {
                self.rows.claim_as_sequel(LISTED, &[rows, line].concat());
                self.after.extend(&self.before);
                self.whole = Some(name);
            }
        }
    }

    fn claim_properties(&mut self) {
        let Some(whole) = self.whole else { return };
        let is_plain = self.rows.anatomy(Side::New).is_declared_once(whole);
        let mut properties = BTreeSet::new();
        for (pair, (name, value)) in self.rows.pairs(|old, new| on_default(old, new, whole)) {
            if is_plain || self.rows.starts_statement(pair[1]) {
                self.rows.claim(ON_DEFAULT, &[&pair]);
                properties.insert(name);
                self.before.insert((name, value.trim_end_matches(';')));
            }
        }
        // `export const { a } = x` names what was assigned to it.
        for Statement { tokens, rows } in self.added {
            let is_assigned = |(name, local): &Export<'_>| {
                name == local && properties.contains(name) && self.rows.may_declare(name)
            };
            if let ["export", "const", "{", ref list @ .., "}", "=", from] = tokens[..]
                && from == whole
                && pairs(list, ":").is_some_and(|all| all.iter().all(is_assigned))
            {
                self.rows.claim_as_sequel(ON_DEFAULT, rows);
            }
        }
        self.before.extend(["default", "module.exports"].map(|name| (name, whole)));
    }

    fn claim_lists(&mut self) {
        // A list belongs with the lines that it stands for.
        let of_whole = self.default_title(self.whole);
        let was_assigned = self.rows.found.iter().any(|it| it.title == of_whole);
        for (exports, rows) in self.lists() {
            if exports.iter().all(|it| self.before.contains(it)) && self.rows.is_free(rows) {
                let is_whole = was_assigned && exports.iter().all(|it| Some(it.1) == self.whole);
                self.rows.claim_as_sequel(if is_whole { of_whole } else { LISTED }, rows);
                self.after.extend(exports);
            }
        }
    }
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
        let name = default?;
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
