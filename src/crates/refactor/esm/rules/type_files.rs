//! Declarations and type tests are checked and never run, so they have no say in their folder's format.
//!
//! ```ts
//! expectType<string>(parse('a'));   // index.test-d.ts
//! ```

use regraft_js::graph::{Module, ModuleId};
use regraft_js::syntax::Language;

use super::Rule;
use super::compiled_together::COMPILED;
use super::fixtures::FIXTURE;
use crate::esm::constraints::{Constraint, Constraints};
use crate::esm::findings::Remark;
use crate::esm::survey::Survey;
use crate::esm::survey::typings::declarations_beside;

pub const RULE: Rule = Rule::on_facts(check);

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    for (id, module) in survey.commonjs_modules().filter(|(_, it)| it.language.is_typescript()) {
        let is_sure = survey.typings.is_type_file(id) || module.language == Language::Declarations;
        if out.stays_for(id, &FIXTURE) {
            continue;
        }
        if !is_sure && needs_the_manifest(survey, module) {
            let reason = "It imports a folder whose code and types are in different places, and an \
                          ES module would have to name one of the two.";
            out.stay_commonjs(id, Remark::new(&COMPILED, 0, reason));
            out.add(id, Constraint::KeepPath, "what runs it may only look for `.ts`");
        } else if is_sure || is_probably_a_type_test(survey, id) {
            out.add(id, Constraint::AnyFormat, "it is only type-checked");
        }
    }
}

fn is_probably_a_type_test(survey: &Survey<'_>, id: ModuleId) -> bool {
    let is_about_types = survey.path_in_package(id).contains("types")
        && !survey.graph.module(id).facts.traits.registers_tests;
    survey.is_test(id) && (is_about_types || survey.toolchain(id).typescript.configs.is_empty())
}

/// `import a from '..'`, with `"main": "index.js"` and `"types": "types/index.d.ts"`.
fn needs_the_manifest(survey: &Survey<'_>, module: &Module) -> bool {
    let graph = survey.graph;
    module.sites().any(|(_, site, target)| {
        let (Some(code), Some(specifier)) = (target.module(), site.specifier.fixed()) else {
            return false;
        };
        specifier.starts_with('.')
            && graph.module(code).language == Language::JavaScript
            && survey.typings.resolve(graph, &module.path, specifier)
                != Some(declarations_beside(graph, code).unwrap_or(code))
    })
}
