//! A `.js` file that holds JSON is data. Node cannot load it in either format, so it is left alone.
//!
//! ```js
//! { "name": "a", "size": 1 }   // sample.js, which nothing requires
//! ```

use regraft_js::graph::{Module, Problem};
use regraft_js::syntax::json;

use super::Rule;
use super::browser_scripts::CLASSIC_SCRIPT;
use crate::esm::constraints::{Constraint, Constraints};
use crate::esm::findings::Remark;
use crate::esm::survey::Survey;

pub const RULE: Rule = Rule::on_facts(check);

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    for (id, _) in survey.modules().filter(|(_, module)| is_json_data(module)) {
        let reason = "It holds JSON, which Node cannot load under this name.";
        out.leave_untouched(id, Remark::new(&CLASSIC_SCRIPT, 0, reason));
        out.add(id, Constraint::AnyFormat, "it holds JSON");
    }
}

pub fn is_json_data(module: &Module) -> bool {
    matches!(module.problem, Some(Problem::Syntax(_)))
        && module.referrers.is_empty()
        && json::read_strict(&module.text.content).is_ok()
}
