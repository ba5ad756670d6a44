//! Where `await import()` can take the place of a `require`.
//!
//! While a module waits, so do its importers, and their other imports go ahead:
//!
//! ```js
//! import app from './app.js';         // app.js waits for its routes,
//! import config from './config.js';   // so config.js now runs first
//! ```
//!
//! If that could show, the importer waits for config.js in turn. If it cannot, app.js does not wait.
//! Each module is taken to be free to wait, until a round of the plan shows otherwise.

use rayon::prelude::*;
use regraft_base::edit::Range;
use regraft_js::facts::effects::Effects;
use regraft_js::facts::{Form, LOAD, Pattern, Site, SiteId, SiteKind};
use regraft_js::graph::{ModuleId, Target, effects_of_loading};
use regraft_js::project::script::words;
use rustc_hash::FxHashSet;

use super::Plan;
use super::loads::{Load, is_bundled};
use super::order::{Timeline, UNFINISHED};
use crate::esm::constraints::Constraint;
use crate::esm::construct::Construct;

/// A module does not wait if more than this many files would have to be looked at.
const BUDGET: usize = 2000;

impl Plan<'_> {
    pub(super) fn can_await(
        &self,
        id: ModuleId,
        site: &Site,
        target: &Target,
        timeline: &mut Timeline<'_>,
    ) -> bool {
        let module = self.graph.module(id);
        let may_wait = if site.routine == LOAD {
            self.can_wait_at_top(id)
        } else {
            module.referrers.is_empty()
                && !module.facts.traits.registers_tests
                && self.is_free_to_wait(id)
                && module.facts.routine(site.routine).awaits_freely
                && self.can_use(id, Construct::DynamicImport)
        };
        site.can_await
            && may_wait
            && (!site.in_loop || self.can_use(id, Construct::AwaitInLoop))
            && self.can_import_in_place(id, site, target)
            && !timeline.has_pending_work(site, target)
    }

    pub(super) fn can_wait_at_top(&self, id: ModuleId) -> bool {
        let module = self.graph.module(id);
        self.can_use(id, Construct::TopLevelAwait)
            && self.is_free_to_wait(id)
            && (module.referrers.is_empty() || !module.is_compiled())
            && !self.must_not_wait.contains(&id)
    }

    /// Whether it could wait anywhere in its top-level code.
    pub fn script_can_wait(&self, id: ModuleId) -> bool {
        self.can_wait_at_top(id) && !self.footprints.of_tree(id).writes.meets(UNFINISHED)
    }

    /// Whether `await import()` can be written there, and would end as `require` does.
    pub(super) fn can_import_in_place(&self, id: ModuleId, site: &Site, target: &Target) -> bool {
        let traits = &self.graph.module(id).facts.traits;
        let never_ends = target.module().is_some_and(|target| {
            self.cycles.are_linked(id, target)
                || self.graph.module(target).facts.exports.declared.iter().any(|it| it == "then")
        });
        // `import()` fails with other codes.
        let fails_otherwise = site.in_try && traits.checks_not_found_code;
        let is_whole = site.member.is_none()
            && matches!(
                site.form,
                Form::Statement(_) | Form::Declarator { pattern: Pattern::Name(_), .. }
            );
        !never_ends && !fails_otherwise && (is_whole || self.can_use(id, Construct::AwaitedMember))
    }

    fn is_free_to_wait(&self, id: ModuleId) -> bool {
        let (module, toolchain) = (self.graph.module(id), self.survey.toolchain(id));
        let has_other_runner = toolchain.may_require_tests
            || (module.facts.traits.registers_tests && !toolchain.has_test_runner);
        !(self.may_be_required(id)
            || is_bundled(module)
            || (self.survey.is_test(id) && has_other_runner))
    }

    /// By code that the graph lacks. `require` throws for a module that waits.
    fn may_be_required(&self, id: ModuleId) -> bool {
        let package = self.graph.package(self.graph.module(id).package);
        let is_run = || {
            let mut words = package.manifest.strings("scripts").into_iter().flat_map(words);
            words.any(|word| !word.is_glob() && word.modules(self.graph, &package.folder) == [id])
        };
        // A host may require the `main` that no script runs.
        let is_hosted = self.has(id, Constraint::Entry)
            && !self.has(id, Constraint::Program)
            && package.manifest.get("main").is_some()
            && !is_run();
        is_hosted || self.has(id, Constraint::Public) || self.has(id, Constraint::RequiredUnseen)
    }

    /// Takes back the waits that an importer could notice.
    pub(super) fn check_waits(&mut self) {
        let is_imported = |id: &ModuleId| !self.graph.module(*id).referrers.is_empty();
        let waiters = self.graph.par_ids().filter(|id| is_imported(id) && self.waits(*id));
        let outcomes: Vec<_> = waiters.map(|id| (id, self.overtakers(id))).collect();
        let (before, mut overlapping) = (self.concessions(), Vec::new());
        let marked = self.slow_imports.clone();
        for (id, outcome) in outcomes {
            match outcome {
                Some(it) if it.seen_after.is_empty() => overlapping.extend(it.waits.then_some(id)),
                Some(it) if !it.seen_after.iter().any(|edge| marked.contains(edge)) => {
                    self.slow_imports.extend(it.seen_after);
                }
                _ => drop(self.must_not_wait.insert(id)),
            }
        }
        // Two modules that wait at once would take turns, unless one has just been stopped.
        if self.concessions() == before {
            self.must_not_wait.extend(overlapping);
        }
    }

    fn waits(&self, id: ModuleId) -> bool {
        let facts = &self.graph.module(id).facts;
        self.loads[id].iter_enumerated().any(|(site, load)| {
            matches!(load, Load::Awaited(_))
                && (facts.sites[site].routine == LOAD || facts.folder_loop(site).is_some())
        })
    }

    /// What would load while the module waits, and used to load after it. `None` if it cannot wait.
    fn overtakers(&self, id: ModuleId) -> Option<Overtakers> {
        let waiting = self.waiting_for(id)?;
        let mut delayed = Effects::NONE;
        for &other in waiting.iter().filter(|it| !self.graph.module(**it).referrers.is_empty()) {
            delayed |= self.effects_of_body(other);
        }
        let (mut budget, mut overtakers) = (BUDGET, Overtakers::default());
        let mut own = Walk::after(self, &waiting, None);
        own.add(self.imports_of(id), &mut budget)?;
        own.seen.insert(id);
        for &importer in waiting.iter().filter(|it| **it != id) {
            let imports: Vec<_> = self.imports_of(importer).collect();
            let first = imports.iter().position(|(_, target)| {
                target.module().is_some_and(|target| waiting.contains(&target))
            })?;
            let mut walk = Walk::after(self, &waiting, Some(&own.seen));
            let earlier = walk.add(imports[..first].iter().copied(), &mut budget)?;
            let later = walk.add(imports[first + 1..].iter().copied(), &mut budget)?;
            if (earlier.effects | later.effects).writes.meets(UNFINISHED) {
                return None;
            }
            if !delayed.conflicts_with(later.effects).is_empty() {
                let can_wait = self.converts(importer) && self.can_wait_at_top(importer);
                overtakers.seen_after.push(can_wait.then_some((importer, imports[first].0.range))?);
            }
            overtakers.waits |= later.waits;
        }
        Some(overtakers)
    }

    /// The module, and all that import it by declarations. `None` if one of them cannot wait.
    fn waiting_for(&self, id: ModuleId) -> Option<FxHashSet<ModuleId>> {
        let (mut waiting, mut stack) = (FxHashSet::from_iter([id]), vec![id]);
        while let Some(next) = stack.pop() {
            for &(from, site) in &self.graph.module(next).referrers {
                if self.requires(from, site) || from == id || waiting.len() > BUDGET {
                    return None;
                }
                if self.is_declared(from, site) && waiting.insert(from) {
                    stack.push(self.can_be_kept_waiting(from).then_some(from)?);
                }
            }
        }
        Some(waiting)
    }

    fn can_be_kept_waiting(&self, id: ModuleId) -> bool {
        let is_required_test = self.survey.is_test(id)
            && self.survey.toolchain(id).may_require_tests
            && self.constraints.loader(id).is_none();
        self.can_use(id, Construct::TopLevelAwait)
            && !(is_required_test
                || self.may_be_required(id)
                || self.graph.module(id).is_compiled())
    }

    /// Whether the site ends up as an `import` declaration.
    fn is_declared(&self, id: ModuleId, site: SiteId) -> bool {
        match self.load(id, site) {
            Load::AsIs => self.graph.site(id, site).import().is_some(),
            load => matches!(load, Load::Static(_)),
        }
    }

    /// What has loaded by the time that the module's own code runs, or all that it loads if it
    /// is CommonJS.
    fn imports_of(&self, id: ModuleId) -> impl Iterator<Item = (&Site, &Target)> {
        let is_first = move |(index, site, _): &(SiteId, &Site, _)| match self.ends_as_esm(id) {
            true => self.is_declared(id, *index),
            false => site.routine == LOAD && site.kind.loads(),
        };
        self.graph.module(id).sites().filter(is_first).map(|(_, site, target)| (site, target))
    }

    /// Of all that the module does once its `import` declarations have run.
    fn effects_of_body(&self, id: ModuleId) -> Effects {
        let module = self.graph.module(id);
        let mut effects = Effects::NONE;
        let mut imported = Vec::new();
        for (index, site, target) in module.sites() {
            match (&site.kind, self.is_declared(id, index)) {
                (SiteKind::SetUp { .. }, true) => imported.push(site.range),
                (kind, false) if site.routine == LOAD && kind.loads() && self.ends_as_esm(id) => {
                    effects |= self.footprints.of_site(site, target);
                }
                _ => {}
            }
        }
        for (at, step) in &module.facts.routine(LOAD).steps {
            if !imported.iter().any(|code| code.start < *at && *at <= code.end) {
                effects |= self.footprints.of_step(id, step);
            }
        }
        effects
    }
}

#[derive(Default)]
struct Overtakers {
    /// The imports that lead to the waiting module, and are followed by one that could tell.
    seen_after: Vec<(ModuleId, Range)>,
    waits: bool,
}

/// Goes through imports, and takes each file once.
struct Walk<'a> {
    plan: &'a Plan<'a>,
    /// Their imports run early, and they themselves do not.
    waiting: &'a FxHashSet<ModuleId>,
    loaded: Option<&'a FxHashSet<ModuleId>>,
    seen: FxHashSet<ModuleId>,
}

#[derive(Default)]
struct Loading {
    effects: Effects,
    waits: bool,
}

impl<'a> Walk<'a> {
    fn after(
        plan: &'a Plan<'a>,
        waiting: &'a FxHashSet<ModuleId>,
        loaded: Option<&'a FxHashSet<ModuleId>>,
    ) -> Self {
        Self { plan, waiting, loaded, seen: FxHashSet::default() }
    }

    /// What these add to all that has loaded. `None` if the budget runs out.
    fn add(
        &mut self,
        imports: impl Iterator<Item = (&'a Site, &'a Target)>,
        budget: &mut usize,
    ) -> Option<Loading> {
        let (mut loading, mut stack) = (Loading::default(), imports.collect::<Vec<_>>());
        while let Some((site, target)) = stack.pop() {
            let Some(id) = target.module() else {
                loading.effects |= effects_of_loading(site, target);
                continue;
            };
            if self.loaded.is_some_and(|it| it.contains(&id)) || !self.seen.insert(id) {
                continue;
            }
            *budget = budget.checked_sub(1)?;
            stack.extend(self.plan.imports_of(id));
            if !self.waiting.contains(&id) {
                loading.effects |= self.plan.effects_of_body(id);
                loading.waits |= self.plan.waits(id);
            }
        }
        Some(loading)
    }
}
