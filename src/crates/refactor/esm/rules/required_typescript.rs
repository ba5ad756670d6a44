//! A TypeScript file that is still required stays if its compiler is older than 5.6, which
//! rejects the export that `require` would need.
//!
//! ```ts
//! export { parse as 'module.exports' };
//! ```

use regraft_js::graph::ModuleId;

use super::Rule;
use super::compiled_together::COMPILED;
use crate::esm::constraints::Constraint;
use crate::esm::findings::Remark;
use crate::esm::plan::Plan;

pub const RULE: Rule = Rule::on_file(check);

fn check(plan: &Plan<'_>, id: ModuleId) -> Option<Remark> {
    let module = plan.graph.module(id);
    let exports = &module.facts.exports;
    if plan.can_name_require_view(id)
        || (exports.assignment.is_none() && exports.references.is_empty())
    {
        return None;
    }
    let is_required = plan.has(id, Constraint::RequiredUnseen) || plan.has_requirer(id);
    let reason = "It is required, and TypeScript before 5.6 cannot say what `require` gets.";
    is_required.then(|| Remark::new(&COMPILED, 0, reason))
}
