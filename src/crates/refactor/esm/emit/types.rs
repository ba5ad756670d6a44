//! Keeps TypeScript's types from being taken for values in an ES module.
//!
//! ```ts
//! export { Options, parse } from './parse';   // export { type Options, parse } from './parse.js';
//! @ManyToOne(() => User) author: User;        // author: Relation<User>, if user.ts imports this file
//! ```

use std::collections::{BTreeMap, BTreeSet};

use regraft_base::edit::Range;
use regraft_js::facts::{ImportedName, SiteKind};
use regraft_js::graph::Declared;
use regraft_js::syntax::Language;

use super::Emitter;

/// The first TypeORM with `Relation`.
const RELATION: (u32, u32) = (0, 3);

impl Emitter<'_> {
    pub(super) fn mark_types(&mut self) {
        let (plan, id) = (self.plan, self.id);
        if !matches!(self.module.language, Language::TypeScript | Language::Tsx)
            || !plan.compiles_file_by_file(id)
        {
            return;
        }
        let typed = &self.facts.typed;
        let is_metadata = |name: &ImportedName| {
            typed.metadata.iter().any(|it| it.name == name.local) && plan.emits_metadata(id)
        };
        for (_, site, target) in self.module.sites() {
            let (SiteKind::Import(import), Some(target)) = (&site.kind, target.module()) else {
                continue;
            };
            let is_type = |name: &ImportedName| {
                let is_kept = if import.is_export { name.used_as_value } else { is_metadata(name) };
                is_kept && !import.type_only && plan.origins.is_type(target, &name.name)
            };
            self.mark(
                site.range,
                import.all_names().map(|name| (name.range, is_type(name))).collect(),
            );
        }
        let mut lists: BTreeMap<Range, Vec<_>> = BTreeMap::new();
        for export in &typed.local_exports {
            let Some((entry, statement)) = export.listed else { continue };
            let is_type = !export.type_only
                && matches!(plan.origins.of_import(id, &export.local), Some((_, Declared::Type)));
            lists.entry(statement).or_default().push((entry, is_type));
        }
        lists.into_iter().for_each(|(statement, entries)| self.mark(statement, entries));
    }

    /// `entries` are all that the statement imports or exports, each with whether it needs `type`.
    fn mark(&mut self, statement: Range, mut entries: Vec<(Range, bool)>) {
        let (text, count) = (self.source.text, entries.len());
        entries.retain(|(entry, is_type)| *is_type && !entry.of(text).starts_with("type "));
        let is_listed =
            |entry: &Range| self.source.slice(statement.start, entry.start).contains('{');
        if count > 0 && entries.len() == count && (count == 1 || is_listed(&entries[0].0)) {
            return self.buffer.insert(statement.start + "export".len() as u32, " type");
        }
        entries.retain(|(entry, _)| is_listed(entry));
        entries.iter().for_each(|(entry, _)| self.buffer.insert(entry.start, "type "));
    }

    /// What `import('./logger')` named in a type is now that file's default export.
    pub(super) fn follow_export_assignments(&mut self) {
        let plan = self.plan;
        let has_assignment =
            |id| plan.graph.module(id).facts.exports.assignment.is_some() && plan.converts(id);
        for (_, site, target) in self.module.sites() {
            let close = self.source.next_token(site.range.end);
            // `declare module './logger'` is such a site too.
            if site.kind == SiteKind::TypeImport
                && target.module().is_some_and(has_assignment)
                && self.source.text[close as usize..].starts_with(')')
            {
                self.buffer.insert(close + 1, ".default");
            }
        }
    }

    /// The metadata of an alias is `Object`, whatever it stands for.
    pub(super) fn wrap_types(&mut self) {
        let Some(types) = self.plan.compiled_cycles.wrapped_types.get(&self.id) else { return };
        let wrapper = self.import_relation().unwrap_or_else(|| {
            let name = self.scope.unique(&["Circular"]);
            self.block.prelude.push(self.statement(&format!("type {name}<T> = T")));
            name
        });
        for place in types.iter().collect::<BTreeSet<_>>() {
            self.buffer.insert(place.start, format!("{wrapper}<"));
            self.buffer.insert(place.end, ">");
        }
    }

    /// TypeORM has an alias for this very purpose.
    fn import_relation(&mut self) -> Option<String> {
        let sites = self.facts.sites.iter().filter(|it| it.specifier.fixed() == Some("typeorm"));
        let import =
            sites.filter_map(|it| it.import()).find(|it| !it.is_export && !it.type_only)?;
        if let Some(known) = import.names.iter().find(|it| it.name == "Relation") {
            return Some(known.local.to_string());
        }
        let version = self.plan.graph.version_of(self.module.package, "typeorm");
        if version < Some(RELATION) || !self.scope.is_unused("Relation") {
            return None;
        }
        let next = import.names.iter().find(|it| &*it.name > "Relation");
        let neighbour = next.or(import.names.last())?.range;
        let gap = match self.source.starts_line(neighbour.start) {
            true => [",", self.style.newline, self.source.indentation(neighbour.start)].concat(),
            false => ", ".to_owned(),
        };
        match next {
            Some(_) => self.buffer.insert(neighbour.start, format!("type Relation{gap}")),
            None => self.buffer.insert(neighbour.end, format!("{gap}type Relation")),
        }
        Some("Relation".to_owned())
    }
}
