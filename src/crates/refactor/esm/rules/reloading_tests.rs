//! A test that reloads files converts together with them, or none of them does.
//!
//! ```js
//! importFresh('../config');   // A new URL only reloads an ES module, and this only CommonJS.
//! ```

use super::require_cache::REQUIRE_CACHE;
use super::{Rule, Stage};
use crate::esm::findings::Remark;
use crate::esm::plan::Plan;

pub const RULE: Rule = Rule::on_plan(Stage::Start, check);

fn check(plan: &mut Plan<'_>) {
    let (survey, graph) = (plan.survey, plan.graph);
    let mut tests: Vec<_> = survey.reloads.iter().collect();
    tests.sort_unstable_by_key(|(test, _)| **test);
    for (&test, reloads) in tests {
        let group = || reloads.targets().chain([test]);
        let cannot_wait = !survey.is_test(test) && !plan.script_can_wait(test);
        let kept = group().find(|id| !plan.converts(*id));
        let Some(kept) = kept.or(cannot_wait.then_some(test)) else { continue };
        let reason = format!(
            "{} reloads through `require.cache`, as {} stays CommonJS.",
            graph.module(test).path,
            graph.module(kept).path
        );
        let remark = Remark::new(&REQUIRE_CACHE, 0, reason).held_by(Some(kept));
        for id in group() {
            plan.stay_commonjs(id, || remark.clone());
        }
    }
}
