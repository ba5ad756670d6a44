//! Ties references to what they refer to, once the whole file has been seen.

use std::cell::LazyCell;

use oxc_index::{IndexVec, index_vec};
use rustc_hash::FxHashSet;
use swc_atoms::Atom;

use super::access::{Action, Reference, Root};
use super::calls::{Mutation, mutation};
use super::{Collector, Origin};
use crate::modules::effects::{Effects, Resources};
use crate::modules::facts::*;

impl Collector<'_> {
    pub(super) fn finish(mut self) -> Facts {
        let references = std::mem::take(&mut self.references);
        self.finish_exports();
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
        for (routine, at, name, discarded) in std::mem::take(&mut self.pending.calls_by_name) {
            self.run_by_name(routine, at, &name, discarded);
        }
        self.facts.routines[LOAD].steps.sort_by_key(|(at, _)| *at);
        self.find_first_runs();
        self.find_early_reads(&references);
        self.find_free_awaits(&references);
        self.finish_sites(&is_read);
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

    fn origin_of(&self, reference: &Reference) -> Option<Origin> {
        match reference.root {
            Root::Site(site) => Some(Origin { site, member: None, derived: false }),
            Root::Symbol(symbol) => self.bindings[symbol].origin.clone(),
        }
    }

    fn add_step(&mut self, reference: &Reference, step: Step) {
        self.facts.routines[reference.routine].steps.push((reference.end, step));
    }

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

    fn run_by_name(&mut self, caller: RoutineId, at: u32, name: &Atom, discarded: bool) {
        if let Some(&routine) = self.facts.routines_by_name.get(name) {
            self.facts.routines[caller].steps.push((at, Step::Run { routine, discarded }));
        }
    }

    fn use_local(&mut self, reference: &Reference) {
        let Root::Symbol(id) = reference.root else { return };
        let symbol = self.facts.symbol(id);
        let aliases = self.bindings[id].aliases;
        let (is_call, discarded) = match reference.action {
            Action::Call(call) => (true, call.discarded),
            action => (matches!(action, Action::Construct | Action::Alias), false),
        };
        let method = reference.last.as_ref().filter(|name| !matches!(&***name, "call" | "apply"));
        let method_mutation = method.filter(|_| is_call).and_then(|name| mutation(name));
        let changes = reference.action.writes()
            || reference.action == Action::Mutate
            || method_mutation.is_some();
        let outlives_call = symbol.top_level || self.bindings[id].declared_in == LOAD;

        if is_call && symbol.kind != SymbolKind::Parameter {
            let name = method
                .or(reference.first.as_ref().filter(|_| reference.depth > 1))
                .unwrap_or(&symbol.name)
                .clone();
            match symbol.routine.filter(|_| name == symbol.name && symbol.is_constant()) {
                Some(routine) => self.add_step(reference, Step::Run { routine, discarded }),
                None => self.run_by_name(reference.routine, reference.end, &name, discarded),
            }
        }
        let name = &self.facts.symbol(id).name;
        let held = self
            .facts
            .routines_by_name
            .get(name)
            .filter(|it| !self.facts.routine(**it).is_function);
        if let (Some(&routine), true) = (held, is_call && reference.depth == 1 && !changes) {
            self.add_step(reference, Step::Run { routine, discarded });
        }
        if let (Some(site), Some(method), true) = (self.bindings[id].maker, method, is_call) {
            let how = ImportUse::CallOnResult { method: method.clone(), discarded };
            self.add_step(reference, Step::Use { site, member: None, how });
        }
        if is_call
            && method.is_some_and(|name| matches!(&**name, "listen" | "connect" | "start" | "open"))
        {
            self.add_step(reference, Step::Effect(Effects::writing(Resources::EVENTS)));
        }
        if !aliases.is_empty() && reference.depth > 0 {
            let effects =
                if changes { Effects::writing(aliases) } else { Effects::reading(aliases) };
            self.add_step(reference, Step::Effect(effects));
        } else if changes && outlives_call && reference.routine != LOAD {
            let accumulates = reference.action == Action::Update
                || method_mutation == Some(Mutation::Accumulates);
            self.add_step(
                reference,
                Step::ChangeState { guarded: reference.guarded && !accumulates },
            );
        }
    }

    fn use_import(&mut self, reference: &Reference, origin: &Origin) {
        let is_variable_write = reference.depth == 0 && reference.action.writes();
        let member = origin.member.clone().or(reference.first.clone());
        let method = reference
            .last
            .clone()
            .filter(|name| !matches!(&**name, "call" | "apply"))
            .or(member.clone());
        let member = member.filter(|name| !matches!(&**name, "call" | "apply"));
        let is_whole = match &reference.last {
            Some(last) => last == "prototype",
            None => reference.depth == 0 && origin.member.is_none(),
        };
        let how = match reference.action {
            Action::Discard if reference.depth == 0 => return,
            _ if is_variable_write => return,
            Action::Assign | Action::Update | Action::Mutate => ImportUse::Write,
            Action::Lend { discarded: true, .. } => ImportUse::Lend,
            Action::Lend { is_keyed, .. } if is_whole => ImportUse::Pass { is_keyed },
            Action::Call(call) => ImportUse::Call {
                method,
                discarded: call.discarded,
                takes_callback: call.takes_callback,
                at_load: reference.routine == LOAD,
            },
            Action::Construct | Action::Alias => {
                ImportUse::Call { method, discarded: false, takes_callback: false, at_load: false }
            }
            _ => ImportUse::Read,
        };
        self.add_step(reference, Step::Use { site: origin.site, member, how });
        if !origin.derived && reference.action != Action::Alias {
            record_usage(
                &mut self.facts.sites[origin.site].usage,
                reference,
                origin.member.as_ref(),
            );
        }
    }

    fn find_first_runs(&mut self) {
        let routines = &mut self.facts.routines;
        let called = |routine: &Routine| -> Vec<(u32, RoutineId)> {
            let runs = routine.steps.iter().filter_map(|(at, step)| match step {
                Step::Run { routine, .. } if *routine != LOAD => Some((*at, *routine)),
                _ => None,
            });
            runs.collect()
        };
        for (at, first) in called(&routines[LOAD]) {
            let mut stack = vec![first];
            while let Some(id) = stack.pop() {
                let routine = &mut routines[id];
                if routine.first_run.is_none() {
                    routine.first_run = Some(at);
                    stack.extend(called(routine).into_iter().map(|(_, callee)| callee));
                }
            }
        }
    }

    fn find_early_reads(&mut self, references: &[Reference]) {
        for reference in references {
            let (Root::Symbol(symbol), Some(origin)) = (reference.root, self.origin_of(reference))
            else {
                continue;
            };
            let site = &self.facts.sites[origin.site];
            let time = if reference.routine == site.routine {
                Some(reference.range.start)
            } else {
                self.facts
                    .load_time(reference.routine, reference.range.start)
                    .filter(|_| site.routine == LOAD)
            };
            let is_early = time.is_some_and(|time| time < self.facts.symbol(symbol).ready_at);
            self.facts.sites[origin.site].usage.early |= is_early && !origin.derived;
        }
    }

    /// An async function awaits freely if it is only ever called last, or awaited by one that does.
    fn find_free_awaits(&mut self, references: &[Reference]) {
        let candidates = std::mem::take(&mut self.pending.async_routines);
        let requires = self.facts.sites.iter().filter(|site| site.kind == SiteKind::Require);
        let requiring: LazyCell<FxHashSet<_>, _> =
            LazyCell::new(|| requires.map(|site| site.routine).collect());
        if !candidates.iter().any(|(routine, ..)| requiring.contains(routine)) {
            return;
        }
        let mut uses: rustc_hash::FxHashMap<SymbolId, Vec<&Reference>> =
            candidates.iter().filter_map(|(_, holder, _)| Some(((*holder)?, Vec::new()))).collect();
        for reference in references {
            if let Root::Symbol(symbol) = reference.root {
                uses.entry(symbol).and_modify(|uses| uses.push(reference));
            }
        }
        loop {
            let routines = &self.facts.routines;
            let is_free_call = |reference: &&Reference| match reference.action {
                Action::Call(call) if reference.depth == 0 => {
                    call.is_last || (call.awaited && routines[reference.routine].awaits_freely)
                }
                _ => false,
            };
            let freed: Vec<RoutineId> = candidates
                .iter()
                .filter(|(routine, holder, ends_the_file)| {
                    !routines[*routine].awaits_freely
                        && (*ends_the_file
                            || holder.is_some_and(|holder| uses[&holder].iter().all(is_free_call)))
                })
                .map(|(routine, ..)| *routine)
                .collect();
            if freed.is_empty() {
                return;
            }
            for routine in freed {
                self.facts.routines[routine].awaits_freely = true;
            }
        }
    }

    fn finish_sites(&mut self, is_read: &IndexVec<SymbolId, bool>) {
        for (symbol, binding) in self.facts.symbols.iter().zip(&self.bindings) {
            // What else the variable holds is not known, so its uses say nothing.
            if let Some(Origin { site, member: None, derived: false }) = binding.origin
                && !symbol.is_constant()
            {
                let usage = &mut self.facts.sites[site].usage;
                (usage.whole, usage.escapes) = (true, true);
            }
        }
        for (site, part) in std::mem::take(&mut self.pending.specifier_parts) {
            if !self.facts.symbol(part).is_constant() {
                self.facts.sites[site].specifier = Specifier::Computed { prefix: String::new() };
            } else if let (Some(origin), false) = (&self.bindings[part].origin, is_read[part]) {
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
                }
            }
        }
    }

    fn find_stringified_commonjs(&mut self) {
        let body_of = |symbol: &SymbolId| self.bindings[*symbol].body;
        let stringified = &self.pending.stringified_symbols;
        let parameters = stringified
            .iter()
            .map(|id| self.facts.symbol(*id))
            .filter(|it| it.kind == SymbolKind::Parameter);
        let stringifiers: rustc_hash::FxHashSet<_> =
            parameters.map(|parameter| parameter.scope).collect();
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

/// A list of used names is searched only this far while it grows, which keeps the work linear.
const SHORT_LIST: usize = 32;

fn drop_repeats(usage: &mut Usage) {
    let Usage { names, methods, plain_calls, function_names, sloppy_writes, .. } = usage;
    for list in [names, methods, plain_calls, function_names, sloppy_writes] {
        if list.len() > SHORT_LIST {
            let mut seen = FxHashSet::default();
            list.retain(|name| seen.insert(name.clone()));
        }
    }
}

/// `through` is the member that the referenced variable was read from.
fn record_usage(usage: &mut Usage, reference: &Reference, through: Option<&Atom>) {
    fn add(list: &mut Vec<Atom>, name: &Atom) {
        if !list.iter().take(SHORT_LIST).any(|known| known == name) {
            list.push(name.clone());
        }
    }
    let is_call = matches!(reference.action, Action::Call(_));
    let reads_name = |key: &Option<Atom>| key.as_ref().is_some_and(|key| key == "name");
    let subject = through.cloned().unwrap_or_else(|| MAIN.into());
    if is_call && reference.depth == 0 {
        add(&mut usage.plain_calls, &subject);
    }
    if reads_name(&reference.first) {
        add(&mut usage.function_names, &subject);
    }
    if through.is_some() {
        return;
    }
    let writes = reference.depth == 1 && reference.action.writes();
    usage.written |= writes || (reference.depth == 0 && reference.action == Action::Mutate);
    match &reference.first {
        Some(name) => {
            add(&mut usage.names, name);
            usage.whole |= writes;
            if is_call && reference.depth == 1 {
                add(&mut usage.methods, name);
            }
            if reads_name(&reference.second) {
                add(&mut usage.function_names, name);
            }
            if writes && !reference.strict {
                add(&mut usage.sloppy_writes, name);
            }
        }
        None => {
            usage.whole = true;
            if reference.depth == 0 {
                usage.called |=
                    is_call || matches!(reference.action, Action::Construct | Action::Extend);
                usage.escapes |=
                    matches!(reference.action, Action::Read | Action::Lend { .. } | Action::Await);
                usage.may_be_stubbed |=
                    matches!(reference.action, Action::Lend { is_keyed: true, .. });
            }
        }
    }
}
