//! The files below a `package.json` that does not parse are left alone. Tests keep such manifests
//! on purpose; any other is an error, if it is the root's or has selected code below it.
//!
//! ```text
//! test/invalid/package.json   { "name": }
//! ```

use super::Rule;
use super::fixtures::FIXTURE;
use crate::esm::constraints::Constraints;
use crate::esm::findings::Remark;
use crate::esm::survey::Survey;

pub const RULE: Rule = Rule::on_facts(check);

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    for (id, module) in survey.commonjs_modules() {
        if let Some(defect) = &survey.graph.package(module.scope).defect {
            out.leave_untouched(
                id,
                Remark::new(
                    &FIXTURE,
                    0,
                    format!("The package.json above it is not usable: {defect}."),
                ),
            );
        }
    }
}
