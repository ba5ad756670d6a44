//! Exports that no file imports are there for something else: a tool, a host or a plugin loader.
//!
//! ```js
//! exports.handler = async (event) => {};   // keeps its name, and what `require` gives
//! ```

use regraft_js::facts::Runtime;

use super::Rule;
use crate::esm::constraints::{Constraint, Constraints};
use crate::esm::survey::Survey;

pub const RULE: Rule = Rule::on_facts(check);

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    for (id, module) in survey.modules() {
        let is_unimported = module.referrers.is_empty()
            && !survey.builds.takes(id)
            && !module.facts.exports.references.is_empty();
        let is_program =
            || module.facts.runtime.iter().any(|used| matches!(used.kind, Runtime::IsMain { .. }));
        if !is_unimported || out.has(id, Constraint::Public) || survey.is_test(id) || is_program() {
            continue;
        }
        if out.has(id, Constraint::DefaultImported) || out.has(id, Constraint::NamesImported) {
            continue;
        }
        if survey.is_loaded_by_jest(id) {
            continue;
        }
        let why = "it has exports that nothing here imports";
        out.add(id, Constraint::RequiredUnseen, why);
        // If an earlier rule keeps it CommonJS, that rule decides whether it may become `.cjs`.
        if !out.stays(id) {
            out.add(id, Constraint::KeepPath, why);
        }
    }
}
