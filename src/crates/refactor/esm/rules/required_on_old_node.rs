//! Before 20.19, Node cannot `require` an ES module, so a file that unseen code may require stays.
//!
//! ```js
//! exports.handler = async () => {};   // stays with `--target-node 18`
//! ```

use regraft_js::graph::ModuleId;

use super::Rule;
use crate::esm::constraints::Constraint;
use crate::esm::findings::Remark;
use crate::esm::plan::{Plan, REQUIRED};
use crate::esm::target::Feature;

pub const RULE: Rule = Rule::on_file(check);

fn check(plan: &Plan<'_>, id: ModuleId) -> Option<Remark> {
    let target = plan.survey.target(id);
    if !plan.has(id, Constraint::RequiredUnseen) || target.has(Feature::RequireEsm) {
        return None;
    }
    let reason = format!(
        "A tool or a computed `require` may load it, and Node {target} cannot `require` an ES module."
    );
    Some(Remark::new(&REQUIRED, 0, reason))
}
