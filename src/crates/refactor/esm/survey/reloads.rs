//! The tests and scripts whose reloads of a file would mean the same as an import under a new URL.
//!
//! ```js
//! import('./app.js?2');   // runs app.js again, and none of the files that it imports
//! ```

use regraft_js::facts::{LOAD, Step};
use regraft_js::graph::reloads::Reloads;
use regraft_js::graph::{Module, ModuleId, Target};
use regraft_js::project::Format;
use rustc_hash::FxHashMap;

use super::{Survey, imports, names_any};

impl Survey<'_> {
    pub(super) fn find_reloads(&self) -> FxHashMap<ModuleId, Reloads> {
        let is_candidate = |(id, module): &(ModuleId, &Module)| {
            (self.is_test(*id) || module.facts.exports.references.is_empty())
                && module.referrers.is_empty()
                && !module.is_compiled()
                && !(self.is_test(*id) && self.toolchain(*id).jest.is_some())
        };
        let found = self.commonjs_modules().filter(is_candidate).filter_map(|(id, module)| {
            // Their tests get a context, where Mocha's get a callback.
            let parameters = usize::from(names_any(module, &["ava", "node:test"]));
            let parameters = self.is_test(id).then_some(parameters);
            Some((id, Reloads::find(module, parameters).filter(|it| self.can_import(module, it))?))
        });
        found.collect()
    }

    fn can_import(&self, test: &Module, reloads: &Reloads) -> bool {
        let graph = self.graph;
        let is_script = !test.facts.traits.registers_tests;
        let lazy = test
            .sites()
            .filter(|(_, site, _)| (is_script || site.routine != LOAD) && site.kind.loads());
        let lazy = lazy.filter_map(|(.., target)| target.module());
        // These would have got the new copy too.
        let below = self.reach(lazy.flat_map(|id| imports(graph.module(id))));
        let is_only_the_tests = |target: ModuleId| {
            let is_lazy = |(from, site): &(ModuleId, _)| {
                !self.is_test(*from) && graph.site(*from, *site).routine != LOAD
            };
            graph.module(target).format == Format::CommonJs
                && !below.contains(&target)
                && !graph.module(target).referrers.iter().any(is_lazy)
        };
        let stays_the_same = |id: ModuleId| {
            let module = graph.module(id);
            !module.targets.iter().any(|it| matches!(it, Target::Foreign(_) | Target::Asset(_)))
                && (reloads.targets().any(|target| target == id) || holds_no_state(module))
        };
        reloads.targets().all(is_only_the_tests)
            && (!reloads.is_deep || self.reach(reloads.targets()).into_iter().all(stays_the_same))
            && !may_race(test)
    }
}

fn holds_no_state(module: &Module) -> bool {
    let facts = &module.facts;
    let mut steps = facts.routines.iter().flat_map(|routine| &routine.steps);
    module.problem.is_none()
        && facts.routine(LOAD).steps.is_empty()
        && !steps.any(|(_, step)| matches!(step, Step::ChangeState { .. }))
}

/// ava runs tests side by side, so another could change the environment during the wait.
fn may_race(test: &Module) -> bool {
    let text = &test.text.content;
    names_any(test, &["ava"]) && text.contains("process.") && text.contains("test(")
}
