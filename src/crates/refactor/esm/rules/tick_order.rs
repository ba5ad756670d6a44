//! A program that queues both `nextTick` and promise callbacks as it starts stays CommonJS. As an
//! ES module, it would run them in the other order.
//!
//! ```js
//! Promise.resolve().then(second);   // first, under an ES module entry
//! process.nextTick(first);
//! ```

use regraft_base::edit::{Code, Level};
use regraft_js::facts::LOAD;
use regraft_js::facts::effects::Resources;
use regraft_js::graph::ModuleId;

use super::Rule;
use crate::esm::constraints::Constraint;
use crate::esm::findings::Remark;
use crate::esm::plan::Plan;

pub const TICK_ORDER: Code = Code {
    name: "tick-order",
    level: Level::Left,
    meaning: "As it starts, it queues both `nextTick` and promise callbacks. Under an ES module \
              entry the promises would run first",
    next_step: "Stop relying on nextTick running before promise callbacks, then convert the file.",
};

pub const RULE: Rule = Rule::on_file(check).with_codes(&[TICK_ORDER]);

fn check(plan: &Plan<'_>, id: ModuleId) -> Option<Remark> {
    let queues = plan.footprints.of_tree(id).writes;
    if !queues.meets(Resources::TICKS)
        || !queues.meets(Resources::PROMISES)
        || plan.survey.is_test(id)
        || plan.has(id, Constraint::OnlyCompiled)
    {
        return None;
    }
    let is_imported = plan.graph.module(id).referrers.iter().any(|&(from, site)| {
        plan.graph.site(from, site).routine == LOAD
            && !plan.cycles.are_linked(from, id)
            && !plan.survey.is_test(from)
    });
    let reason = "It queues both `nextTick` and promise callbacks as it starts, whose order an ES module entry reverses.";
    (!is_imported).then(|| Remark::new(&TICK_ORDER, 0, reason))
}
