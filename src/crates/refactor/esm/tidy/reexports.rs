//! Exports what is imported straight from its module, for `unicorn/prefer-export-from`.
//!
//! ```js
//! import parse from './parse.js';   // export {default as parse} from './parse.js';
//! export {parse};
//! ```

use std::collections::BTreeMap;

use regraft_base::edit::{Range, TextEditBuilder};
use regraft_js::syntax::{Source, print};
use rustc_hash::{FxHashMap, FxHashSet};
use swc_atoms::Atom;

use super::ordering::is_set;
use super::outline::{Import, Item, Kind, Outline};
use super::{Conflict, File};

/// The place of an import among them all, and the export that a local name stands for.
type Origin<'a> = (usize, &'a str);

struct Shortener<'s, 'a> {
    file: &'s File<'s>,
    source: Source<'s>,
    imports: Vec<(Range, &'s Import<'a>)>,
    origins: FxHashMap<&'a str, Origin<'a>>,
    /// The local names that were exported.
    passed_on: FxHashSet<&'a str>,
    /// The imports that the new statements stand for, in the order of those.
    reloaded: Vec<usize>,
}

pub fn shorten(
    file: &File<'_>,
    outline: &Outline<'_>,
    edit: &mut TextEditBuilder,
) -> Result<(), Conflict> {
    let rule = file.house.rule("unicorn/prefer-export-from");
    let Some(rule) = rule.filter(|_| !outline.language.is_typescript()) else { return Ok(()) };
    let (imports, used) = (Vec::from_iter(outline.imports()), outline.used_names());
    let is_used = |local: &str| used.contains(&Atom::from(local));
    let mut origins = FxHashMap::default();
    for (place, (_, import)) in imports.iter().enumerate() {
        if !(is_set(rule, "ignoreUsedVariables") && import.bindings().any(|it| is_used(it.0))) {
            origins.extend(import.bindings().map(|(local, outer)| (local, (place, outer))));
        }
    }
    let (source, passed_on, reloaded) = (outline.source(), FxHashSet::default(), Vec::new());
    let mut shortener = Shortener { file, source, imports, origins, passed_on, reloaded };
    let is_new = |item: &&Item<'_>| !file.before.contains(item.range.of(outline.text));
    let exports =
        outline.items.iter().filter(|it| matches!(it.kind, Kind::List(_) | Kind::Default(_)));
    exports.filter(is_new).for_each(|item| shortener.rewrite_export(item, edit));

    let is_spare = |local: &str| shortener.passed_on.contains(local) && !is_used(local);
    let kept =
        shortener.imports.iter().filter(|it| shortener.trim_import(it.0, it.1, &is_spare, edit));
    let reloaded = shortener.reloaded.iter().map(|place| &shortener.imports[*place]);
    let new: Vec<_> = kept.chain(reloaded).map(|it| it.1.specifier).collect();
    let old: Vec<_> = shortener.imports.iter().map(|it| it.1.specifier).collect();
    let is_same = shortener.reloaded.is_empty() || file.load_order.is_same(file.id, &old, &new);
    if is_same { Ok(()) } else { Err(Conflict::of_order(rule)) }
}

impl<'a> Shortener<'_, 'a> {
    fn rewrite_export(&mut self, item: &Item<'a>, edit: &mut TextEditBuilder) {
        let names: Vec<_> = match &item.kind {
            Kind::List(names) => names.iter().map(|name| (name.local, name.outer)).collect(),
            Kind::Default(local) => vec![(*local, "default")],
            _ => return,
        };
        let (mut by_import, mut own) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        for (local, outer) in names {
            match self.origins.get(local) {
                // A namespace cannot be the default export of `export from`.
                Some(&(place, inner)) if (inner, outer) != ("*", "default") => {
                    by_import
                        .entry((place, inner != "*"))
                        .or_default()
                        .push(specifier(inner, outer));
                    self.passed_on.insert(local);
                }
                _ => own.push(specifier(local, outer)),
            }
        }
        if by_import.is_empty() {
            return;
        }
        let mut lines = self.comments_in(item.range);
        for ((place, has_braces), names) in by_import {
            let from = format!(" from {}", self.imports[place].1.origin);
            if has_braces {
                lines.push(self.list("export ", &names, &from));
            } else {
                lines.extend(names.iter().map(|it| self.statement(&format!("export {it}{from}"))));
            }
            self.reloaded.push(place);
        }
        lines.extend((!own.is_empty()).then(|| self.list("export ", &own, "")));
        edit.replace(item.range, lines.join(self.file.style.newline));
    }

    /// Takes out the names that are spare. Returns whether anything is left.
    fn trim_import(
        &self,
        range: Range,
        import: &Import<'a>,
        is_spare: &dyn Fn(&str) -> bool,
        edit: &mut TextEditBuilder,
    ) -> bool {
        if !import.bindings().any(|it| is_spare(it.0)) {
            return true;
        }
        let namespace = import.namespace.filter(|it| !is_spare(it)).map(|it| format!("* as {it}"));
        let default = import.default.filter(|it| !is_spare(it)).map(str::to_owned);
        let whole = Vec::from_iter(default.into_iter().chain(namespace)).join(", ");
        let names = import.names.iter().filter(|it| !is_spare(it.local));
        let names: Vec<_> = names.map(|it| specifier(it.outer, it.local)).collect();
        let (from, mut lines) = (format!(" from {}", import.origin), self.comments_in(range));
        lines.extend(match (whole.is_empty(), names.is_empty()) {
            (true, true) => None,
            (true, false) => Some(self.list("import ", &names, &from)),
            (false, true) => Some(self.statement(&format!("import {whole}{from}"))),
            (false, false) => Some(self.list(&format!("import {whole}, "), &names, &from)),
        });
        let range = if lines.is_empty() { self.with_line(range) } else { range };
        edit.replace(range, lines.join(self.file.style.newline));
        !(whole.is_empty() && names.is_empty())
    }

    /// What goes with an import that is removed. The empty line after the last comes back if any is left.
    fn with_line(&self, range: Range) -> Range {
        let rest = self.source.slice(range.end, self.source.end());
        Range::new(range.start, self.source.end() - rest.trim_start().len() as u32)
    }

    fn comments_in(&self, range: Range) -> Vec<String> {
        self.source.comments_in(range).iter().map(|it| it.of(self.source.text).to_owned()).collect()
    }

    fn list(&self, before: &str, names: &[String], after: &str) -> String {
        let braces = print::braces(names, before.len() + after.len() + 1, self.file.style);
        self.statement(&format!("{before}{braces}{after}"))
    }

    fn statement(&self, code: &str) -> String {
        format!("{code}{}", self.file.style.semicolon())
    }
}

fn specifier(from: &str, to: &str) -> String {
    if from == to { from.to_owned() } else { format!("{from} as {to}") }
}
