//! Cycles of TypeScript's imports. Both formats load them in one order and read names late, so they
//! only differ where CommonJS got `undefined` from a file that had not run, and went on.
//!
//! ```ts
//! @ManyToOne(() => User) author: User;   // The metadata reads `User`, so the type gets a wrapper.
//! export const entities = [User];        // This would throw, so the file stays.
//! ```

use oxc_index::{IndexVec, index_vec};
use regraft_base::edit::Range;
use regraft_js::facts::{Import, Site, SymbolKind};
use regraft_js::graph::components::components;
use regraft_js::graph::{Declared, Module, ModuleId};
use rustc_hash::{FxHashMap, FxHashSet};
use swc_atoms::Atom;

use super::Plan;
use super::cycles::finishing_order;
use crate::esm::constraints::Constraint;
use crate::esm::findings::Remark;
use crate::esm::rules::cycles::CYCLE;

#[derive(Default)]
pub struct CompiledCycles {
    /// The types that decorator metadata has to stop reading.
    pub wrapped_types: FxHashMap<ModuleId, Vec<Range>>,
    pub hazards: FxHashMap<ModuleId, Remark>,
}

/// A read that throws unless `origin` has finished before `during` runs.
struct Read<'a> {
    during: ModuleId,
    origin: ModuleId,
    file: ModuleId,
    name: &'a Atom,
    place: Range,
    kind: ReadKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum ReadKind {
    Value,
    Metadata,
    SpareMetadata,
}

/// The imports that a compiler keeps, from each module in order, and to each.
struct Imports {
    targets: IndexVec<ModuleId, Vec<ModuleId>>,
    importers: IndexVec<ModuleId, Vec<ModuleId>>,
}

impl<'a> Plan<'a> {
    pub(super) fn find_compiled_cycles(&self) -> CompiledCycles {
        let (graph, mut found) = (self.graph, CompiledCycles::default());
        let sources = graph
            .ids()
            .filter(|id| self.converts(*id) && graph.module(*id).language.is_typescript());
        let sources: Vec<_> = sources.collect();
        if sources.is_empty() {
            return found;
        }
        let imports = self.kept_imports();
        let knots = components(graph.modules.len(), sources, |id| imports.targets[id].clone());
        for mut members in knots.into_iter().filter(|members| members.len() > 1) {
            members.sort_unstable();
            let reads = self.early_reads(&members);
            if !reads.is_empty() {
                self.judge(&reads, &members, &imports, &mut found);
            }
        }
        found
    }

    fn judge(
        &self,
        reads: &[Read<'_>],
        members: &[ModuleId],
        imports: &Imports,
        found: &mut CompiledCycles,
    ) {
        let index = |id: &ModuleId| members.binary_search(id).ok();
        let successors: Vec<Vec<usize>> = members
            .iter()
            .map(|id| imports.targets[*id].iter().filter_map(index).collect())
            .collect();
        let order_matters = reads.iter().any(|read| read.kind != ReadKind::SpareMetadata);
        let entries = if order_matters { self.ways_into(members, imports) } else { Vec::new() };
        let mut early = vec![0; reads.len()];
        for entry in entries.iter().filter_map(index) {
            let finish = finishing_order(&successors, entry);
            let turn = |id| index(id).map(|index| finish[index]);
            for (count, read) in early.iter_mut().zip(reads) {
                *count += usize::from(turn(&read.origin) >= turn(&read.during));
            }
        }
        for (read, early) in reads.iter().zip(early) {
            // Metadata that was always `undefined` was of no use to anyone.
            let is_unneeded = read.kind == ReadKind::SpareMetadata
                || (read.kind == ReadKind::Metadata && early == entries.len());
            if is_unneeded {
                found.wrapped_types.entry(read.file).or_default().push(read.place);
            } else if early > 0 {
                let reason = format!(
                    "It is in a cycle, and reads `{}` before {} has run, which throws in an ES module.",
                    read.name,
                    self.graph.module(read.origin).path
                );
                found.hazards.entry(read.file).or_insert(Remark::new(
                    &CYCLE,
                    read.place.start,
                    reason,
                ));
            }
        }
    }

    fn early_reads(&self, members: &[ModuleId]) -> Vec<Read<'a>> {
        let is_member = |id: ModuleId| members.binary_search(&id).is_ok();
        let mut reads = Vec::new();
        for &during in members.iter().filter(|id| self.runs_as_module(**id)) {
            for (file, routine) in self.footprints.run_while_loading(during, is_member) {
                let module = self.graph.module(file);
                let typed = &module.facts.typed;
                let values =
                    typed.passed_imports.iter().filter(|it| it.routine == routine).filter_map(
                        |it| {
                            let origin =
                                self.origins.of(module.targets[it.site].module()?, &it.name)?;
                            Some((origin, &it.name, Range::empty(it.offset), ReadKind::Value))
                        },
                    );
                let metadata = typed
                    .metadata
                    .iter()
                    .filter(|it| it.routine == routine && self.emits_metadata(file));
                let types = metadata.filter_map(|it| {
                    let origin = self
                        .origins
                        .of_import(file, &it.name)
                        .filter(|it| it.1 == Declared::Class)?;
                    let kind =
                        if it.is_spare { ReadKind::SpareMetadata } else { ReadKind::Metadata };
                    Some((origin, &it.name, it.range, kind))
                });
                for ((origin, declared), name, place, kind) in values.chain(types) {
                    if matches!(declared, Declared::Class | Declared::Lexical)
                        && origin != during
                        && is_member(origin)
                    {
                        reads.push(Read { during, origin, file, name, place, kind });
                    }
                }
            }
        }
        reads
    }

    /// The members that load first under some program, test or user. All of them if none is known.
    fn ways_into(&self, members: &[ModuleId], imports: &Imports) -> Vec<ModuleId> {
        let mut above: FxHashSet<_> = members.iter().copied().collect();
        let mut stack = members.to_vec();
        while let Some(id) = stack.pop() {
            stack.extend(imports.importers[id].iter().filter(|from| above.insert(**from)));
        }
        let first_member = |start: ModuleId| {
            let (mut stack, mut seen) = (vec![start], FxHashSet::default());
            while let Some(id) = stack.pop() {
                if members.binary_search(&id).is_ok() {
                    return Some(id);
                } else if seen.insert(id) {
                    stack.extend(imports.targets[id].iter().rev().filter(|it| above.contains(it)));
                }
            }
            None
        };
        let starts = above.iter().copied().filter(|id| self.may_load_first(*id));
        let entries: FxHashSet<_> = starts.filter_map(first_member).collect();
        if entries.is_empty() { members.to_vec() } else { entries.into_iter().collect() }
    }

    fn may_load_first(&self, id: ModuleId) -> bool {
        let is_on_demand = |&(from, site): &(ModuleId, _)| {
            let site = self.graph.site(from, site);
            site.kind.loads() && site.import().is_none() && self.runs_as_module(from)
        };
        let is_named = [Constraint::Entry, Constraint::Program, Constraint::RequiredUnseen];
        let referrers = &self.graph.module(id).referrers;
        self.runs_as_module(id)
            && (referrers
                .iter()
                .all(|(from, _)| self.survey.is_test(*from) && !self.runs_as_module(*from))
                || referrers.iter().any(is_on_demand)
                || is_named.into_iter().any(|it| self.has(id, it)))
    }

    fn kept_imports(&self) -> Imports {
        let kept = |id| {
            let sites = self.graph.module(id).load_sites();
            let own = sites.filter_map(|(_, site, target)| Some((site, target.module()?)));
            own.filter(|(site, to)| site.import().is_none_or(|it| self.is_kept(id, it, *to)))
                .map(|it| it.1)
                .collect()
        };
        let targets: IndexVec<ModuleId, Vec<ModuleId>> = self.graph.ids().map(kept).collect();
        let mut importers = index_vec![Vec::new(); targets.len()];
        for (from, targets) in targets.iter_enumerated() {
            targets.iter().for_each(|to| importers[*to].push(from));
        }
        Imports { targets, importers }
    }

    /// TypeScript drops an import that only brings types, unless metadata reads a class among them.
    fn is_kept(&self, id: ModuleId, import: &Import, target: ModuleId) -> bool {
        let typed = &self.graph.module(id).facts.typed;
        let declared = |name| self.origins.of(target, name).map(|it| it.1);
        import.is_bare()
            || import.exports_all
            || import.all_names().any(|it| {
                let is_exported = import.is_export
                    || typed.local_exports.iter().any(|export| export.local == it.local);
                if is_exported {
                    return declared(&it.name) != Some(Declared::Type);
                }
                it.used_as_value
                    || (typed.metadata.iter().any(|read| read.name == it.local)
                        && self.emits_metadata(id)
                        && declared(&it.name) == Some(Declared::Class))
            })
    }
}

/// Whether the site is an import that runs before the file has made any of its own values, in a file
/// that exports only by declarations.
pub fn is_plain_import(module: &Module, site: &Site) -> bool {
    let mut values =
        module.facts.symbols.iter().filter(|it| it.top_level && it.kind != SymbolKind::Import);
    module.language.is_typescript()
        && site.import().is_some()
        && module.facts.exports.assignment.is_none()
        && module.facts.exports.references.is_empty()
        && values.all(|it| it.ready_at == 0 || it.ready_at > site.range.start)
}
