//! Whether anything could notice a module loading earlier than it did.
//!
//! ```js
//! process.env.MODE = 'test';
//! const config = require('./config');   // An import would run before the line above.
//! ```

use regraft_base::edit::Range;
use regraft_js::facts::effects::{Effects, Resources};
use regraft_js::facts::{Form, LOAD, Site, SiteKind, builtins};
use regraft_js::graph::{Interface, Module, ModuleId, Target, effects_of_loading, loads_inertly};
use regraft_js::project::package_name;
use rustc_hash::FxHashSet;

use super::Plan;
use super::loads::Load;
use crate::esm::constraints::Constraint;
use crate::esm::conventions::is_for_development;

/// Searches of the graph give up, on the safe side, after this many modules.
const BUDGET: usize = 2000;

/// What would go on during an `await`.
pub const UNFINISHED: Resources = Resources::QUEUES.and(Resources::PENDING);

/// One file's loading, from the top down.
pub struct Timeline<'a> {
    plan: &'a Plan<'a>,
    id: ModuleId,
    module: &'a Module,
    steps_taken: usize,
    /// Of the code so far that stays below the imports.
    effects: Effects,
    /// The places at which those effects grew.
    history: Vec<(u32, Effects)>,
    /// Of everything so far.
    writes: Resources,
    /// The targets of the imports so far.
    imported: Vec<&'a Target>,
    /// What the first `expanded` of them load, found when first needed.
    loaded: Loaded,
    expanded: usize,
}

#[derive(Default)]
struct Loaded {
    modules: FxHashSet<ModuleId>,
    foreign: FxHashSet<*const Interface>,
}

impl Loaded {
    fn has(&self, target: &Target) -> bool {
        match target {
            Target::Module(id) => self.modules.contains(id),
            Target::Foreign(file) => self.foreign.contains(&std::sync::Arc::as_ptr(file)),
            _ => false,
        }
    }
}

impl<'a> Timeline<'a> {
    pub fn new(plan: &'a Plan<'a>, id: ModuleId) -> Self {
        let module = plan.graph.module(id);
        Self {
            plan,
            id,
            module,
            steps_taken: 0,
            effects: Effects::NONE,
            history: Vec::new(),
            writes: Resources::NONE,
            imported: Vec::new(),
            loaded: Loaded::default(),
            expanded: 0,
        }
    }

    fn happen(&mut self, at: u32, effects: Effects) {
        if self.effects | effects != self.effects {
            self.history.push((at, effects));
            self.effects |= effects;
        }
    }

    fn advance_to(&mut self, offset: u32) {
        let steps = &self.module.facts.routine(LOAD).steps;
        while let Some((at, step)) = steps.get(self.steps_taken).filter(|(at, _)| *at <= offset) {
            self.happen(*at, self.plan.footprints.of_step(self.id, step));
            self.steps_taken += 1;
        }
    }

    /// Passes over code that has become an import.
    pub fn skip(&mut self, code: Range) {
        let steps = &self.module.facts.routine(LOAD).steps;
        self.steps_taken = self.steps_taken.max(steps.partition_point(|(at, _)| *at <= code.end));
    }

    /// Whether a timer or a callback could run during an `await` in top-level code up to `offset`.
    pub fn has_pending_work_by(&mut self, offset: u32) -> bool {
        self.advance_to(offset);
        let writes = self.writes.and(self.effects.writes);
        // A runner may start on the tests that it has, without the rest of the file.
        writes.meets(UNFINISHED)
            || (self.module.facts.traits.registers_tests && writes.meets(Resources::OUTPUT))
    }

    pub fn record(&mut self, site: &Site, target: &'a Target, load: &Load) {
        let effects = self.plan.footprints.of_site(site, target);
        self.writes = self.writes.and(effects.writes);
        let is_slow = self.plan.slow_imports.contains(&(self.id, site.range));
        match load {
            Load::Static(_) if !is_slow => self.imported.push(target),
            _ if site.kind == SiteKind::DynamicImport => {}
            _ => self.happen(site.range.start, effects),
        }
    }

    /// Why a `require` that is sure to run has to stay below the code above it, if it does.
    pub fn obstacle(&mut self, site: &Site, target: &Target) -> Option<String> {
        if site.import().is_some() && !self.plan.runs_as_module(self.id) {
            return None;
        }
        self.advance_to(site.range.start);
        // What is loaded for no value may well be a polyfill that the code above did without.
        let is_bare = matches!(site.form, Form::Statement(_)) && !site.kind.is_implied();
        let conflicts = |before: Effects, later: Effects| {
            let polyfills = is_bare
                && later.writes.meets(Resources::STANDARD)
                && before.reads.meets(Resources::STANDARD);
            before.conflicts_with(later).and(if polyfills {
                Resources::STANDARD
            } else {
                Resources::NONE
            })
        };
        let before = self.effects;
        if conflicts(before, self.plan.footprints.of_site(site, target)).is_empty() {
            return None;
        }
        let mut later = Effects::NONE;
        let commutes = self.all_that_is_new(site, target, |_, _, effects| {
            later = effects;
            conflicts(before, effects).is_empty()
        });
        let culprit = self
            .history
            .iter()
            .map(|(at, effects)| (*at, conflicts(*effects, later)))
            .find(|(_, shared)| !shared.is_empty());
        (!commutes).then(|| match culprit {
            Some((at, shared)) => {
                let line = self.module.source().line_breaks(0, at) + 1;
                format!("Loading it before line {line} could show, through {}.", shared.describe())
            }
            None => "It loads too much to tell whether the code above it matters.".into(),
        })
    }

    /// Whether a `require` that may never run can be made sure to, and first.
    pub fn can_load_early(&mut self, site: &Site, target: &Target) -> bool {
        let plan = self.plan;
        let resets = plan.constraints.loader(self.id).is_some_and(|loader| loader.resets_modules);
        if resets || target.module().is_some_and(|target| plan.cycles.are_linked(self.id, target)) {
            return false;
        }
        let manifest = &plan.graph.package(self.module.package).manifest;
        let writes_files = self.module.facts.traits.writes_files;
        let is_deployed = !is_for_development(plan.survey.path_in_package(self.id));
        self.all_that_is_new(site, target, |site, target, effects| match target {
            Target::Module(id) => {
                effects.is_inert()
                    && plan.graph.module(*id).problem.is_none()
                    && !plan.has(*id, Constraint::RequireOnly)
            }
            Target::Builtin(name) => builtins::loads_quietly(name) && !site.in_try,
            Target::Asset(path) => {
                !site.in_try
                    && !writes_files
                    && !plan.constraints.written_files.contains_key(path)
                    && plan.is_strict_json(path)
            }
            Target::Foreign(file) => {
                // Users and servers may lack what is optional, or only there for development.
                let specifier = site.specifier.fixed().unwrap_or(".");
                let is_there = !site.in_try
                    && !specifier.starts_with('.')
                    && (!is_deployed || manifest.always_has(package_name(specifier)));
                is_there && loads_inertly(plan.graph, file)
            }
            Target::Missing | Target::Computed => false,
        })
    }

    /// Whether a timer or a callback could run during an `await` here.
    pub fn has_pending_work(&mut self, site: &Site, target: &Target) -> bool {
        let footprints = self.plan.footprints;
        // The importer goes on before any timer or input that the target starts.
        let at_once = Resources::TICKS.and(Resources::PROMISES);
        if footprints.of_site(site, target).writes.meets(at_once) {
            return true;
        }
        if site.routine == LOAD {
            return self.has_pending_work_by(site.range.start);
        }
        // The function itself is a promise, and its callers have been vetted.
        let pending = footprints.of_body(self.id).writes.without(Resources::PROMISES);
        self.writes.and(pending).meets(UNFINISHED)
    }

    /// Tests each thing that the site would load and the imports so far have not.
    fn all_that_is_new(
        &mut self,
        site: &Site,
        target: &Target,
        mut test: impl FnMut(&Site, &Target, Effects) -> bool,
    ) -> bool {
        let (graph, footprints) = (self.plan.graph, self.plan.footprints);
        if matches!(target, Target::Module(_) | Target::Foreign(_)) {
            self.expand_imports();
        } else if self.imported.iter().any(|imported| imported.is_same(target)) {
            return true;
        }
        let mut seen = FxHashSet::default();
        let mut stack = vec![(site, target)];
        while let Some((site, target)) = stack.pop() {
            let effects = match target {
                _ if self.loaded.has(target) => continue,
                Target::Module(id) if !seen.insert(*id) => continue,
                Target::Module(id) => {
                    stack.extend(
                        graph.module(*id).load_sites().map(|(_, site, target)| (site, target)),
                    );
                    footprints.of_body(*id) | Effects::reading(Resources::LOADER)
                }
                _ => effects_of_loading(site, target),
            };
            if seen.len() > BUDGET || !test(site, target, effects) {
                return false;
            }
        }
        true
    }

    fn expand_imports(&mut self) {
        let mut stack = self.imported[self.expanded..].to_vec();
        self.expanded = self.imported.len();
        while self.loaded.modules.len() < BUDGET
            && let Some(target) = stack.pop()
        {
            match target {
                // In a cycle, an import may come back before its target has run.
                Target::Module(id)
                    if !self.plan.cycles.are_linked(self.id, *id)
                        && self.loaded.modules.insert(*id) =>
                {
                    let certain = self
                        .plan
                        .graph
                        .module(*id)
                        .load_sites()
                        .filter(|(_, site, _)| !site.conditional);
                    stack.extend(certain.map(|(.., target)| target));
                }
                Target::Foreign(file) => self.loaded.foreign.extend([std::sync::Arc::as_ptr(file)]),
                _ => {}
            }
        }
    }
}
