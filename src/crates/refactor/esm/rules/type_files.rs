//! Declarations and type tests are checked and never run, so they have no say in their folder's format.
//!
//! ```ts
//! expectType<string>(parse('a'));   // index.test-d.ts
//! ```

use regraft_js::facts::{Site, SiteKind};
use regraft_js::graph::{Module, ModuleId, Target};
use regraft_js::project::Rules;
use regraft_js::syntax::Language;

use super::Rule;
use super::compiled_together::COMPILED;
use super::fixtures::FIXTURE;
use crate::esm::constraints::{Constraint, Constraints};
use crate::esm::findings::Remark;
use crate::esm::survey::typings::{declarations_beside, is_written_in_javascript};
use crate::esm::survey::{Survey, imports};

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
            keep_compiled(survey, id, reason, out);
        } else if is_sure && would_import_another_default(survey, id, module) {
            let reason =
                "As an ES module, tsc would give it another default export of a dependency.";
            out.stay_commonjs(id, Remark::new(&COMPILED, 0, reason));
            out.add(id, Constraint::KeepPath, "`.cts` allows no `<T>value`, and may not be found");
        } else if is_sure || is_probably_a_type_test(survey, id) {
            out.add(id, Constraint::AnyFormat, "it is only type-checked");
        } else if tests_javascript(survey, id) {
            let reason = "It is compiled to CommonJS to test a JavaScript package, and as an ES \
                          module would get other types for it.";
            keep_compiled(survey, id, reason, out);
        }
    }
}

/// In a type test, `import Redis from 'ioredis'` is `exports.default`, and would be all of `exports`.
fn would_import_another_default(survey: &Survey<'_>, id: ModuleId, module: &Module) -> bool {
    let graph = survey.graph;
    let is_compiled_package = |specifier| {
        let target = graph.target(graph.resolver.resolve(&module.path, specifier, Rules::Import));
        matches!(target, Target::Foreign(file) if file.names(&graph.resolver).has("__esModule"))
    };
    let takes_default = |site: &&Site| match &site.kind {
        SiteKind::Import(import) => import.all_names().any(|it| it.name == "default"),
        _ => false,
    };
    let mut imports = module.facts.sites.iter().filter(takes_default);
    module.language != Language::Declarations
        && survey.toolchain(id).typescript.follows_package_type
        && imports.any(|site| site.specifier.fixed().is_some_and(is_compiled_package))
}

/// What tsc writes for it has to run as CommonJS too.
fn keep_compiled(survey: &Survey<'_>, id: ModuleId, reason: &str, out: &mut Constraints) {
    out.stay_commonjs(id, Remark::new(&COMPILED, 0, reason));
    out.add(id, Constraint::KeepPath, "what runs it may only look for `.ts`");
    for imported in imports(survey.graph.module(id)) {
        out.add(imported, Constraint::KeepPath, "tsc's output names it from another folder");
    }
    let configs = survey.toolchain(id).typescript.configs.iter();
    for folder in configs.filter(|it| it.emits_scripts()).filter_map(|it| it.out_dir.as_ref()) {
        if !out.commonjs_folders.iter().any(|(known, _)| known == folder) {
            out.commonjs_folders.push((folder.clone(), format!("tsc writes CommonJS to {folder}")));
        }
    }
}

fn tests_javascript(survey: &Survey<'_>, id: ModuleId) -> bool {
    let module = survey.graph.module(id);
    let is_javascript = |it| survey.graph.module(it).language == Language::JavaScript;
    survey.is_test(id)
        && imports(module).any(is_javascript)
        && is_written_in_javascript(survey, module.package)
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
