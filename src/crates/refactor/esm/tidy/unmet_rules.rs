//! The rules on imports and exports that no edit here satisfies. A file that may break one stays.
//!
//! ```js
//! export const a = 1;   // import/group-exports wants one list.
//! export const b = 2;
//! ```

use regraft_base::edit::TextEditBuilder;

use super::outline::{Item, Kind, Outline};
use super::{Conflict, File};

type MayBreak = fn(&Outline<'_>) -> bool;

pub const RULES: [(&str, MayBreak); 6] = [
    ("import/group-exports", has_scattered_exports),
    ("perfectionist/sort-imports", has_imports_to_sort),
    ("perfectionist/sort-named-exports", has_exports_to_sort),
    ("perfectionist/sort-named-imports", has_imports_to_sort),
    ("simple-import-sort/exports", has_exports_to_sort),
    ("simple-import-sort/imports", has_imports_to_sort),
];

pub const PRETTIER_PLUGINS: [&str; 3] = [
    "@ianvs/prettier-plugin-sort-imports",
    "@trivago/prettier-plugin-sort-imports",
    "prettier-plugin-organize-imports",
];

pub fn check(
    file: &File<'_>,
    outline: &Outline<'_>,
    _: &mut TextEditBuilder,
) -> Result<(), Conflict> {
    // What was written as a module shows the order, and has been given it again.
    if file.module.is_none_or(|module| module.facts.has_module_syntax) {
        return Ok(());
    }
    let broken = RULES.iter().find_map(|(name, may_break)| {
        let rule = file.house.rule(name).filter(|rule| !rule.is_warning() && may_break(outline))?;
        Some(&*rule.name)
    });
    match broken.or(file.house.sorting_plugin.filter(|_| has_imports_to_sort(outline))) {
        Some(name) => Err(Conflict(format!("{name} wants an order that regraft does not write."))),
        None => Ok(()),
    }
}

fn has_imports_to_sort(outline: &Outline<'_>) -> bool {
    outline.imports().map(|(_, import)| import.names.len().max(1)).sum::<usize>() > 1
}

fn has_exports_to_sort(outline: &Outline<'_>) -> bool {
    let has_several = |item: &Item<'_>| matches!(&item.kind, Kind::List(names) | Kind::PassedOn(names) if names.len() > 1);
    outline.items.iter().any(has_several)
}

fn has_scattered_exports(outline: &Outline<'_>) -> bool {
    let is_named = |code: &&str| code.starts_with("export ") && !code.starts_with("export default");
    outline.items.iter().map(|item| item.range.of(outline.text)).filter(is_named).count() > 1
}
