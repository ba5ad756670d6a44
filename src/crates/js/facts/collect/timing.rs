//! What runs when, while a file loads.
//!
//! ```js
//! start();                          // `start` first runs here,
//! var db = require('./db');
//! function start() { db.open(); }   // so it reads `db` too early
//! ```

use std::cell::LazyCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::access::{Action, Reference, Root};
use super::{AsyncRoutine, Collector};
use crate::facts::{LOAD, Routine, RoutineId, SiteKind, Step, SymbolId};

impl Collector<'_> {
    /// Gives each routine the offset of the first top-level call that leads to it.
    pub(super) fn find_first_runs(&mut self) {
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

    /// Marks the sites whose variable is read before it has its value.
    pub(super) fn find_early_reads(&mut self, references: &[Reference]) {
        for reference in references {
            let (Root::Symbol(symbol), Some(origin)) = (reference.root, self.origin_of(reference))
            else {
                continue;
            };
            let site = &self.facts.sites[origin.site];
            let time = if reference.routine == site.routine {
                Some(reference.range.start)
            } else if site.routine == LOAD {
                self.facts.load_time(reference.routine, reference.range.start)
            } else {
                None
            };
            let is_early = time.is_some_and(|time| time < self.facts.symbol(symbol).ready_at);
            self.facts.sites[origin.site].usage.early |= is_early && !origin.derived;
        }
    }

    /// Finds the async functions in which a `require` can become `await import(...)` with nothing
    /// running in between: those that are only called last, as in
    /// `async function main() {} main();`, or awaited by such a one.
    pub(super) fn find_free_awaits(&mut self, references: &[Reference]) {
        let candidates = std::mem::take(&mut self.pending.async_routines);
        let requires = self.facts.sites.iter().filter(|site| site.kind == SiteKind::Require);
        let requiring: LazyCell<FxHashSet<_>, _> =
            LazyCell::new(|| requires.map(|site| site.routine).collect());
        if !candidates.iter().any(|it| requiring.contains(&it.routine)) {
            return;
        }
        let mut uses: FxHashMap<SymbolId, Vec<&Reference>> =
            candidates.iter().filter_map(|it| Some((it.holder?, Vec::new()))).collect();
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
                .filter(|AsyncRoutine { routine, holder, ends_the_file }| {
                    !routines[*routine].awaits_freely
                        && (*ends_the_file
                            || holder.is_some_and(|holder| uses[&holder].iter().all(is_free_call)))
                })
                .map(|it| it.routine)
                .collect();
            if freed.is_empty() {
                return;
            }
            for routine in freed {
                self.facts.routines[routine].awaits_freely = true;
            }
        }
    }
}
