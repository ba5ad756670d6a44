//! Ties references to what they refer to, once the whole file has been seen.

use oxc_index::{IndexVec, index_vec};
use rustc_hash::{FxBuildHasher, FxHashSet};
use swc_atoms::Atom;

use super::access::Root;
use super::uses::drop_repeats;
use super::{CallByName, Collector, Origin};
use crate::facts::*;

impl Collector<'_> {
    pub(super) fn finish(mut self) -> Facts {
        let references = std::mem::take(&mut self.references);
        self.finish_exports();
        if self.has_types {
            self.finish_types();
        }
        self.finish_sloppy(&references);
        self.group_routines_by_name();
        let mut is_read = index_vec![false; self.facts.symbols.len()];
        for reference in &references {
            if let Root::Symbol(symbol) = reference.root {
                is_read[symbol] = true;
            }
            match self.origin_of(reference) {
                Some(origin) => self.use_import(reference, &origin),
                None => self.use_local(reference),
            }
        }
        self.facts.sites.iter_mut().for_each(|site| drop_repeats(&mut site.usage));
        for CallByName { caller, at, name, discarded } in
            std::mem::take(&mut self.pending.calls_by_name)
        {
            self.run_by_name(caller, at, &name, discarded);
        }
        self.facts.routines[LOAD].steps.sort_by_key(|(at, _)| *at);
        self.drop_bases_of_paths(&references);
        self.drop_repeated_steps();
        self.find_first_runs();
        self.find_early_reads(&references);
        self.find_free_awaits(&references);
        self.finish_sites(&is_read);
        self.finish_set_ups(&references);
        self.finish_folder_loops(&references);
        self.find_stringified_commonjs();
        self.check_early_return(&references);

        let style = &mut self.facts.style;
        style.quote = if self.votes.single_quotes >= 0 { '\'' } else { '"' };
        style.semicolons = self.votes.semicolons >= 0;
        style.brace_spaces = self.votes.brace_spaces >= 0;
        self.facts.multiline_strings.sort_unstable();
        self.facts.sloppy.sort_by_key(|sloppy| sloppy.range);
        self.facts.obstacles.sort_by_key(|(range, _)| *range);
        self.facts
    }

    /// Calls go by name, so `a.run()` may be any `run` of the file. Several of one name get a
    /// routine that runs them all.
    fn group_routines_by_name(&mut self) {
        let first_group = self.facts.routines.next_idx();
        let run = |routine| (0, Step::Run { routine, discarded: false });
        for (name, routine) in std::mem::take(&mut self.pending.named_routines) {
            // A function that is called on the spot has no routine of its own.
            if routine == LOAD {
                continue;
            }
            let known = self.facts.routines_by_name.entry(name).or_insert(routine);
            if *known >= first_group {
                self.facts.routines[*known].steps.push(run(routine));
            } else if *known != routine {
                self.facts
                    .routines
                    .push(Routine { steps: vec![run(*known), run(routine)], ..Routine::default() });
                *known = self.facts.routines.last_idx();
            }
        }
    }

    pub(super) fn run_by_name(&mut self, caller: RoutineId, at: u32, name: &Atom, discarded: bool) {
        if let Some(&routine) = self.facts.routines_by_name.get(name) {
            self.facts.routines[caller].steps.push((at, Step::Run { routine, discarded }));
        }
    }

    /// A function is judged as a whole, so what it does twice counts as once.
    fn drop_repeated_steps(&mut self) {
        let functions = self.facts.routines.iter_mut_enumerated().filter(|(id, _)| *id != LOAD);
        for (_, Routine { steps, .. }) in functions.filter(|(_, it)| it.steps.len() > 1) {
            let mut seen = FxHashSet::with_capacity_and_hasher(steps.len(), FxBuildHasher);
            steps.retain(|(_, step)| seen.insert(step.clone()));
        }
    }

    fn finish_sites(&mut self, is_read: &IndexVec<SymbolId, bool>) {
        for (symbol, binding) in self.facts.symbols.iter().zip(&self.bindings) {
            // After `let db = require('./db'); db = other;`, the uses of `db` say nothing of the
            // module.
            if let Some(Origin { site, member: None, derived: false }) = binding.origin
                && !symbol.is_constant()
            {
                let usage = &mut self.facts.sites[site].usage;
                (usage.whole, usage.escapes) = (true, true);
            }
        }
        for (site, part) in std::mem::take(&mut self.pending.specifier_parts) {
            if !self.facts.symbol(part).is_constant() {
                self.facts.sites[site].specifier = Specifier::Computed { prefix: Box::default() };
            } else if !is_read[part]
                && let Some(origin) = &self.bindings[part].origin
            {
                self.facts.sites[origin.site].usage.only_builds.push(site);
            }
        }
        for site in &mut self.facts.sites {
            let (SiteKind::Import(import) | SiteKind::ImportEquals(import)) = &mut site.kind else {
                continue;
            };
            for name in
                import.default.iter_mut().chain(&mut import.namespace).chain(&mut import.names)
            {
                if let Some(symbol) = name.symbol {
                    name.used_as_value = is_read[symbol] && !name.used_as_type && !import.type_only;
                    name.used_as_type |= self.bindings[symbol].used_as_type;
                    name.references = std::mem::take(&mut self.bindings[symbol].references);
                }
            }
        }
    }

    /// A function that becomes text runs elsewhere, so its CommonJS has to stay:
    /// `new Worker('(' + function () { require('fs'); } + ')()', { eval: true })`.
    fn find_stringified_commonjs(&mut self) {
        let body_of = |symbol: &SymbolId| self.bindings[*symbol].body;
        let stringified = &self.pending.stringified_symbols;
        // `function inline(f) { return f.toString(); }` turns whatever it is given into text.
        let parameters = stringified
            .iter()
            .map(|id| self.facts.symbol(*id))
            .filter(|it| it.kind == SymbolKind::Parameter);
        let stringifiers: FxHashSet<_> = parameters.map(|parameter| parameter.scope).collect();
        let passed =
            self.pending.passed_variables.iter().filter(|(callee, _)| {
                body_of(callee).is_some_and(|body| stringifiers.contains(&body))
            });
        let held =
            stringified.iter().chain(passed.map(|(_, argument)| argument)).filter_map(body_of);
        let facts = &self.facts;
        let uses = || {
            facts
                .sites
                .iter()
                .map(|it| it.range)
                .chain(facts.runtime.iter().map(|it| it.range))
                .chain(facts.exports.references.iter().map(|it| it.range))
        };
        let mut bodies = held.chain(self.pending.stringified_bodies.iter().copied());
        if let Some(body) = bodies.find(|body| uses().any(|used| body.contains(used))) {
            self.obstacle(body, Obstacle::Stringified);
        }
    }

    fn finish_exports(&mut self) {
        let exports = &mut self.facts.exports;
        exports.references.sort_by_key(|reference| reference.range);
        self.facts.traits.freezes_exports |= exports.statements.iter().any(|statement| {
            matches!(statement.value.kind, ValueKind::Variable(symbol) if self.bindings[symbol].frozen)
        });
        if let Some(assignment) = &mut exports.assignment {
            let namespaces = self.pending.namespaces.drain(..);
            let own = namespaces.filter(|(name, _)| Some(name) == assignment.variable.as_ref());
            assignment.members = own.flat_map(|(_, members)| members).collect();
        }
    }
}
