//! TypeScript below a tsconfig that cannot be read is not edited, since what it compiles to is
//! not known.
//!
//! ```jsonc
//! { "extends": "@company/tsconfig" }   // which is not installed
//! ```

use super::Rule;
use super::compiled_together::COMPILED;
use crate::esm::constraints::{Constraint, Constraints};
use crate::esm::findings::Remark;
use crate::esm::survey::Survey;

pub const RULE: Rule = Rule::on_facts(check);

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    for (id, module) in survey.commonjs_modules() {
        if module.language.is_typescript()
            && !out.stays(id)
            && let Some(defect) = survey.toolchain(id).typescript.defect_above(&module.path)
        {
            out.add(id, Constraint::KeepText, "its tsconfig is not usable");
            out.stay_commonjs(id, Remark::new(&COMPILED, 0, format!("{defect}.")));
        }
    }
}
