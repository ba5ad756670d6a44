//! Where each export of a TypeScript file is declared, and as what, through any number of barrels.
//!
//! ```ts
//! export * from './user';                // `User` is the class in user.ts
//! export { Options } from './options';   // and this may be no more than a type
//! ```

use std::sync::OnceLock;

use oxc_index::IndexVec;
use rustc_hash::{FxHashMap, FxHashSet};
use swc_atoms::Atom;

use super::{Graph, Module, ModuleId};
use crate::facts::{SiteKind, SymbolKind};

/// A longer chain of re-exports is taken to be a circle.
const MAX_HOPS: usize = 32;

pub struct Origins<'a> {
    graph: &'a Graph,
    tables: IndexVec<ModuleId, OnceLock<FxHashMap<Atom, Entry>>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Declared {
    Type,
    Class,
    Function,
    /// `let`, `const` or the value of `export default`, which cannot be read before it is set.
    Lexical,
    /// All of another module: `export * as db`.
    Module,
    /// `var`, an enum or a namespace.
    Other,
}

#[derive(Clone)]
enum Entry {
    Own(ModuleId, Declared),
    /// It has this name in another file of the workspace, or comes from elsewhere.
    Passed(Option<ModuleId>, Atom),
}

impl<'a> Origins<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        Self { graph, tables: graph.ids().map(|_| OnceLock::new()).collect() }
    }

    /// `None` if the workspace's TypeScript does not declare it.
    pub fn of(&self, module: ModuleId, name: &Atom) -> Option<(ModuleId, Declared)> {
        let (mut module, mut name) = (module, name);
        for _ in 0..MAX_HOPS {
            match self.tables[module].get_or_init(|| self.table(module)).get(name)? {
                Entry::Own(module, declared) => return Some((*module, *declared)),
                Entry::Passed(from, original) => (module, name) = ((*from)?, original),
            }
        }
        None
    }

    /// The same for a name that is in scope in `module` through an import.
    pub fn of_import(&self, module: ModuleId, local: &Atom) -> Option<(ModuleId, Declared)> {
        let (target, name) = self.graph.module(module).sites().find_map(|(_, site, target)| {
            let import = site.import().filter(|it| !it.is_export && !it.type_only)?;
            Some((target, import.all_names().find(|name| name.local == *local)?))
        })?;
        self.of(target.module()?, &name.name)
    }

    pub fn is_type(&self, module: ModuleId, name: &Atom) -> bool {
        matches!(self.of(module, name), Some((_, Declared::Type)))
    }

    /// The module, and then those whose names it passes on with `export *`, depth first.
    pub fn starred(&self, module: ModuleId) -> Vec<ModuleId> {
        let (mut found, mut stack, mut seen) = (Vec::new(), vec![module], FxHashSet::default());
        while let Some(id) = stack.pop() {
            if seen.insert(id) {
                found.push(id);
                let sites = self.graph.module(id).sites();
                let stars =
                    sites.filter(|(_, site, _)| site.import().is_some_and(|it| it.exports_all));
                let targets: Vec<_> = stars.filter_map(|(.., target)| target.module()).collect();
                stack.extend(targets.into_iter().rev());
            }
        }
        found
    }

    fn table(&self, module: ModuleId) -> FxHashMap<Atom, Entry> {
        let mut table = FxHashMap::default();
        for id in self.starred(module) {
            for (name, entry) in entries(id, self.graph.module(id)) {
                if id == module || name != "default" {
                    table.entry(name).or_insert(entry);
                }
            }
        }
        table
    }
}

/// The exports that a file names itself.
fn entries(id: ModuleId, module: &Module) -> FxHashMap<Atom, Entry> {
    let (facts, own) = (&module.facts, |declared| Entry::Own(id, declared));
    if !module.language.is_typescript() {
        return facts
            .exports
            .declared
            .iter()
            .map(|it| (it.clone(), own(Declared::Other)))
            .collect();
    }
    let mut locals = FxHashMap::default();
    for symbol in facts.symbols.iter().filter(|it| it.top_level && it.declarations > 0) {
        let declared = match symbol.kind {
            SymbolKind::Class => Declared::Class,
            SymbolKind::Function => Declared::Function,
            SymbolKind::Lexical => Declared::Lexical,
            _ => Declared::Other,
        };
        locals.insert(&symbol.name, own(declared));
    }
    locals.extend(facts.typed.types.iter().map(|name| (name, own(Declared::Type))));
    let mut exports = FxHashMap::default();
    for (_, site, target) in module.sites() {
        let SiteKind::Import(import) = &site.kind else { continue };
        for name in import.all_names() {
            let entry = match &*name.name {
                _ if import.type_only || (import.is_export && !name.used_as_value) => {
                    own(Declared::Type)
                }
                "*" => own(Declared::Module),
                _ => Entry::Passed(target.module(), name.name.clone()),
            };
            match import.is_export {
                true => exports.insert(name.local.clone(), entry),
                false => locals.insert(&name.local, entry),
            };
        }
    }
    for export in &facts.typed.local_exports {
        let entry = if export.type_only {
            Some(own(Declared::Type))
        } else {
            locals.get(&export.local).cloned()
        };
        exports.extend(entry.map(|entry| (export.name.clone(), entry)));
    }
    for name in &facts.exports.declared {
        let unnamed = own(if name == "default" { Declared::Lexical } else { Declared::Other });
        exports.entry(name.clone()).or_insert_with(|| locals.get(name).cloned().unwrap_or(unnamed));
    }
    exports
}
