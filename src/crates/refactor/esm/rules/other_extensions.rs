//! Only `.js` and `.ts` have a twin for each format, so no other file is renamed.
//!
//! ```text
//! bin/cli   view.jsx   page.tsx
//! ```

use super::Rule;
use crate::esm::constraints::{Constraint, Constraints};
use crate::esm::survey::Survey;

pub const RULE: Rule = Rule::on_facts(check);

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    for (id, module) in survey.modules() {
        if !matches!(module.path.extension(), "js" | "ts") {
            out.add(id, Constraint::KeepPath, "its extension has no twin for the other format");
        }
    }
}
