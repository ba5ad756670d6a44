//! Which of a test's requires have to stay in their place, and which of them Jest would wait for.
//!
//! ```js
//! jest.mock('./db');
//! const path = require('path');   // meets no mock: a declaration
//! const api = require('./api');   // await import()
//! ```

use regraft_js::facts::{Form, LOAD, Site, SiteKind, WaitChange};
use regraft_js::graph::{Module, ModuleId, Target};
use regraft_js::tools::jest::{Ability, RUNNER};
use rustc_hash::FxHashSet;

use super::calls::{Call, calls};
use super::mocks::JEST_MOCK;
use super::sandbox::{Sandbox, is_manual_mock, is_setup};
use crate::esm::constraints::{Constraints, SiteConstraint};
use crate::esm::findings::Remark;
use crate::esm::survey::importers;

struct Order<'a> {
    sandbox: &'a Sandbox<'a>,
    /// The builtins and packages that some file mocks.
    outsiders: Vec<&'a Target>,
    /// What is mocked after loading may have begun.
    mocked_late: Vec<&'a Target>,
    /// The modules that are mocked, or load one that is.
    meet_own_mock: FxHashSet<ModuleId>,
    /// Those that load a mocked builtin, or any package, which may load one in turn.
    meet_other_mock: FxHashSet<ModuleId>,
    /// The helpers whose loading sets mocks or the environment for what is loaded after them.
    preparers: FxHashSet<ModuleId>,
}

pub fn constrain(sandbox: &Sandbox<'_>, out: &mut Constraints) {
    let order = Order::of(sandbox);
    for (id, module) in sandbox.modules().filter(|(_, it)| !it.language.is_typescript()) {
        order.keep_in_place(id, module, out);
        order.let_wait(id, module, out);
    }
}

impl<'a> Order<'a> {
    fn of(sandbox: &'a Sandbox<'a>) -> Self {
        let mocks = || sandbox.modules().flat_map(|(_, it)| calls(it)).filter(|it| it.replaces());
        let outsiders = distinct(mocks().map(|it| it.target).filter(|it| it.module().is_none()));
        let loads_outsider = |module: &Module| {
            let is_mocked = |target| outsiders.iter().any(|it| it.is_same(target));
            module
                .targets
                .iter()
                .any(|it| is_mocked(it) || matches!(it, Target::Foreign(_) | Target::Missing))
        };
        let prepares = |id, module: &Module| {
            let is_helper = sandbox.survey.is_test(id) && !module.referrers.is_empty();
            calls(module).any(Call::replaces)
                || (is_helper && module.text.content.contains("process.env"))
        };
        let having = |test: &dyn Fn(ModuleId, &Module) -> bool| {
            with_importers(
                sandbox,
                sandbox.modules().filter(|(id, it)| test(*id, it)).map(|it| it.0),
            )
        };
        Self {
            sandbox,
            mocked_late: distinct(
                mocks().filter(|it| it.top_level_statement().is_none()).map(|it| it.target),
            ),
            meet_own_mock: with_importers(sandbox, mocks().filter_map(|it| it.target.module())),
            meet_other_mock: having(&|_, module| loads_outsider(module)),
            preparers: having(&prepares),
            outsiders,
        }
    }

    /// A declaration would load its module before the file's mocks are set.
    fn keep_in_place(&self, id: ModuleId, module: &Module, out: &mut Constraints) {
        let is_test = self.sandbox.survey.is_test(id) || is_setup(self.sandbox.survey, id);
        let mocks_own = calls(module).any(|it| it.replaces() && it.target.module().is_some());
        let mocks_other = calls(module).any(|it| it.replaces() && it.target.module().is_none());
        let resets = calls(module).any(Call::resets);
        let resets_at_load = calls(module).any(|it| it.resets() && it.site.routine == LOAD);
        let hoisting_will_do = self.sandbox.compiles && is_hoisting_enough(module);
        let mut is_prepared = false;
        for (site_id, site, target) in module.sites().filter(|it| it.1.kind == SiteKind::Require) {
            let is_lazy = site.routine != LOAD;
            let has_state =
                matches!(target, Target::Module(_) | Target::Foreign(_) | Target::Asset(_))
                    && site.specifier.fixed() != Some(RUNNER.own_module);
            let is_mocked = |mocked: &[&Target]| mocked.iter().any(|it| it.is_same(target));
            let meets_mock = match target {
                Target::Module(own) => {
                    (mocks_own && self.meet_own_mock.contains(own))
                        || (mocks_other && self.meet_other_mock.contains(own))
                }
                Target::Foreign(_) => mocks_other && has_state,
                _ => mocks_other && is_mocked(&self.outsiders),
            };
            if (meets_mock && !hoisting_will_do)
                || (is_prepared && (has_state || is_mocked(&self.outsiders)))
                || (has_state && (resets_at_load || (resets && is_lazy)))
                || (is_lazy && is_mocked(&self.mocked_late))
            {
                let why = "It has to load after the mocks are set, or the modules reset.";
                let remark = Remark::new(&JEST_MOCK, site.range.start, why);
                out.add_for_site(id, site_id, SiteConstraint::InPlace, remark);
            }
            is_prepared |= is_test && !self.sandbox.compiles && self.prepares(site, target);
        }
    }

    /// Jest runs each CommonJS import before any ES module, so `require('./setup');` has to be
    /// over before the next one is asked for.
    fn prepares(&self, site: &Site, target: &Target) -> bool {
        let is_bare = matches!(site.form, Form::Statement(_));
        site.routine == LOAD
            && target.module().is_some_and(|it| is_bare || self.preparers.contains(&it))
    }

    fn let_wait(&self, id: ModuleId, module: &Module, out: &mut Constraints) {
        let survey = self.sandbox.survey;
        let is_start = module.referrers.is_empty() && !is_manual_mock(module);
        let is_awaited = (is_start
            && (module.facts.traits.registers_tests || is_setup(survey, id)))
            || (survey.is_test(id) && self.preparers.contains(&id));
        let top_level =
            module.sites().filter(|(_, site, _)| site.routine == LOAD && site.can_await);
        let waits = module.facts.waits.iter();
        let lazy = waits.filter(|wait| wait.changes.iter().all(|it| self.allows(module, it)));
        for site in top_level.filter(|_| is_awaited).map(|it| it.0).chain(lazy.map(|it| it.site)) {
            let remark = Remark::new(&JEST_MOCK, 0, "Jest waits for it.");
            out.add_for_site(id, site, SiteConstraint::MayWait, remark);
        }
    }

    fn allows(&self, module: &Module, change: &WaitChange) -> bool {
        let resets = self.sandbox.jest.resets_modules
            || calls(module).any(|it| it.method() == "resetModules");
        match change {
            WaitChange::Async(_) | WaitChange::Await { .. } => true,
            WaitChange::Lift => !self.sandbox.compiles,
            // It makes no new mocks of ES modules, so those have to be reset, or be shared anyway.
            WaitChange::Isolate(_) => {
                let is_shared = |call: Call<'_>| {
                    call.top_level_statement().is_some()
                        && module.load_sites().any(|(.., it)| it.is_same(call.target))
                };
                self.sandbox.jest.has(Ability::IsolateModulesAsync)
                    && (resets
                        || self.sandbox.compiles
                        || calls(module).filter(|it| it.replaces()).all(is_shared))
            }
            // An ES module that has thrown is not run again, as one that is required is.
            WaitChange::Rejects(_) | WaitChange::Resolves { .. } => {
                resets || calls(module).any(Call::resets)
            }
        }
    }
}

/// Whether Babel puts all of the file's mocks above its imports, and their factories can run there.
fn is_hoisting_enough(module: &Module) -> bool {
    calls(module).filter(|call| call.replaces() && call.site.routine == LOAD).all(|call| {
        let factory = call.mock.factory.as_ref().map_or("", |it| it.range.of(&module.text.content));
        let mut variables = module.facts.symbols.iter().filter(|it| it.top_level);
        call.is_hoisted()
            && !variables.any(|it| it.name.starts_with("mock") && factory.contains(&*it.name))
    })
}

fn distinct<'a>(targets: impl Iterator<Item = &'a Target>) -> Vec<&'a Target> {
    let mut distinct: Vec<&Target> = Vec::new();
    for target in targets.filter(|it| !matches!(it, Target::Missing | Target::Computed)) {
        if !distinct.iter().any(|known| known.is_same(target)) {
            distinct.push(target);
        }
    }
    distinct
}

fn with_importers(
    sandbox: &Sandbox<'_>,
    starts: impl Iterator<Item = ModuleId>,
) -> FxHashSet<ModuleId> {
    let (mut found, mut pending) = (FxHashSet::default(), Vec::from_iter(starts));
    while let Some(id) = pending.pop() {
        if found.insert(id) {
            pending.extend(importers(sandbox.survey.graph.module(id)));
        }
    }
    found
}
