//! A host that imports an ES module reads its named exports, and not the properties of its default.
//!
//! ```js
//! exports.handler = async () => {};    // becomes `export const handler`
//! module.exports = makeHandlers();     // has no names to give, so it stays
//! ```

use regraft_base::edit::{Code, Level};

use super::{Rule, Stage};
use crate::esm::constraints::Constraint;
use crate::esm::findings::Remark;
use crate::esm::plan::Plan;
use crate::esm::plan::structure::Structure;

pub const HOSTED: Code = Code {
    name: "hosted",
    level: Level::Left,
    meaning: "Lambda, Knex, a component or another host would read its exports by name, and not all of them \
              can have one",
    next_step: "Assign each export by its name, as in `exports.handler = ...`.",
};

pub const RULE: Rule = Rule::on_plan(Stage::Shapes, check).with_codes(&[HOSTED]);

fn check(plan: &mut Plan<'_>) {
    for id in plan.graph.ids() {
        if !plan.converts(id) || !plan.has(id, Constraint::NamesImported) {
            continue;
        }
        let module = plan.graph.module(id);
        let (names, exported) = (Structure::of(&module.facts).names, &plan.shape(id).names);
        let has_all = !names.is_empty() && names.iter().all(|it| exported.contains(&it.name));
        if !has_all && !module.facts.has_module_syntax {
            let reason = "Its host would import it, and find only some of its exports.";
            plan.stay_commonjs(id, || Remark::new(&HOSTED, 0, reason));
        }
    }
}
