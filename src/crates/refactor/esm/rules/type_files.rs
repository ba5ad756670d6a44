//! Declarations and type tests are checked and never run, so they follow the files around them.
//!
//! ```ts
//! expectType<string>(parse('a'));   // index.test-d.ts
//! ```

use regraft_js::syntax::Language;

use super::Rule;
use super::fixtures::FIXTURE;
use crate::esm::constraints::{Constraint, Constraints};
use crate::esm::survey::Survey;

pub const RULE: Rule = Rule::on_facts(check);

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    for (id, module) in survey.commonjs_modules() {
        let is_type_test = || {
            let path = survey.path_in_package(id);
            survey.is_test(id)
                && (path.contains("-d")
                    || path.contains("types")
                    || survey.toolchain(id).typescript.configs.is_empty())
        };
        let is_only_checked = module.language == Language::Declarations
            || (module.language.is_typescript() && is_type_test());
        if is_only_checked && !out.stays_for(id, &FIXTURE) {
            out.add(id, Constraint::AnyFormat, "it is only type-checked");
        }
    }
}
