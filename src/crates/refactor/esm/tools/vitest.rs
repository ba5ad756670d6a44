//! Vitest runs ES modules through Vite, and leaves `require` to Node. So its mocks do not reach
//! what CommonJS requires, and must not start to.
//!
//! ```js
//! vi.mock('./db.js');           // in a test
//! const db = require('./db');   // in what it loads: this gets the real one, and goes on doing so
//! ```
//!
//! Vite compiles TypeScript in the same way whatever the package's `type` is.

use regraft_js::facts::SiteKind;
use regraft_js::graph::{Module, ModuleId};
use regraft_js::project::{PackageId, Rules, Version};
use rustc_hash::FxHashSet;

use super::Tool;
use crate::esm::constraints::{Constraint, Constraints, SiteConstraint};
use crate::esm::construct::Construct;
use crate::esm::findings::Remark;
use crate::esm::plan::links::NEEDS_REQUIRE;
use crate::esm::rules::Rule;
use crate::esm::survey::{Survey, names_any};

pub const TOOL: Tool = Tool { rules: &[Rule::on_facts(check)], ..Tool::NONE };

/// The first Vitest that is sure to have each.
const FIRST_WITH: [(Construct, Version); 3] = [
    (Construct::JsonImport, (1, 0)),
    (Construct::MetaDirname, (2, 0)),
    (Construct::MetaMain, (u32::MAX, 0)),
];

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    for (package, _) in survey.packages() {
        let Some(version) = survey.graph.version_of(package, "vitest") else { continue };
        let tests: Vec<_> = survey.modules_of(package).filter(|id| survey.is_test(*id)).collect();
        let is_config = |id: &ModuleId| is_config(survey.graph.module(*id));
        for id in survey.modules_of(package).filter(is_config) {
            out.add(id, Constraint::Without(Construct::MetaDirname), "Vite runs a copy of it");
        }
        leave_typescript_tests(survey, package, &tests, out);
        for id in survey.reach(tests.iter().copied()) {
            if survey.graph.module(id).is_compiled() {
                out.add(
                    id,
                    Constraint::Without(Construct::NodeInterop),
                    "Vitest unwraps `default`",
                );
                out.add(
                    id,
                    Constraint::Without(Construct::ImportRequire),
                    "Vite leaves it a `require`",
                );
            }
            for (construct, _) in FIRST_WITH.iter().filter(|(_, first)| version < *first) {
                out.add(id, Constraint::Without(*construct), "this Vitest does not provide that");
            }
        }
        tests.into_iter().for_each(|test| keep_real_modules(survey, test, out));
    }
}

fn is_config(module: &Module) -> bool {
    let name = module.path.file_name();
    module.language.is_typescript()
        && (name.starts_with("vite.config") || name.starts_with("vitest."))
}

/// Vitest goes on giving them `__dirname` and `require`, and namespaces that `vi.spyOn` can change.
fn leave_typescript_tests(
    survey: &Survey<'_>,
    package: PackageId,
    tests: &[ModuleId],
    out: &mut Constraints,
) {
    let graph = survey.graph;
    let is_own = |id: &ModuleId| {
        survey.is_test(*id)
            && !survey.runners.runs_as_module(*id)
            && !names_any(graph.module(*id), &["@playwright/test", "node:test"])
    };
    let others = survey.reach(survey.modules_of(package).filter(|id| !is_own(id)));
    let others: FxHashSet<_> = others.into_iter().collect();
    for &id in tests.iter().filter(|id| !others.contains(id)) {
        if graph.module(id).language.is_typescript() {
            out.add(id, Constraint::OnlyCompiled, "only Vitest runs it");
        }
    }
}

fn keep_real_modules(survey: &Survey<'_>, test: ModuleId, out: &mut Constraints) {
    let (graph, module) = (survey.graph, survey.graph.module(test));
    let resolve = |it| graph.target(graph.resolver.resolve(&module.path, it, Rules::Require));
    let mocked: Vec<_> = mocked_specifiers(module).map(resolve).collect();
    if mocked.is_empty() {
        return;
    }
    let reason = format!("An import would get the mock of {}, and this does not.", module.path);
    for id in survey.reach([test]) {
        for (site_id, site, target) in graph.module(id).sites() {
            if site.kind == SiteKind::Require && mocked.iter().any(|it| it.is_same(target)) {
                let remark = Remark::new(&NEEDS_REQUIRE, site.range.start, reason.as_str());
                out.add_for_site(id, site_id, SiteConstraint::Required, remark);
            }
        }
    }
}

/// Only the relative ones are among a file's sites.
fn mocked_specifiers(module: &Module) -> impl Iterator<Item = &str> {
    let text = &*module.text.content;
    let calls = ["vi.mock(", "vi.doMock("].into_iter().flat_map(|call| text.split(call).skip(1));
    calls.filter_map(|rest| rest.split(['\'', '"', '`']).nth(1))
}
