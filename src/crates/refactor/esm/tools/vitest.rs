//! Vitest runs ES modules through Vite, and leaves `require` to Node. So its mocks do not reach
//! what CommonJS requires, and must not start to.
//!
//! ```js
//! vi.mock('./db.js');           // in a test
//! const db = require('./db');   // in what it loads: this gets the real one, and goes on doing so
//! ```

use regraft_js::facts::SiteKind;
use regraft_js::graph::{Module, ModuleId};
use regraft_js::project::{Rules, Version};

use super::Tool;
use crate::esm::constraints::{Constraint, Constraints, SiteConstraint};
use crate::esm::construct::Construct;
use crate::esm::findings::Remark;
use crate::esm::plan::links::NEEDS_REQUIRE;
use crate::esm::rules::Rule;
use crate::esm::survey::Survey;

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
        for id in survey.reach(tests.iter().copied()) {
            for (construct, _) in FIRST_WITH.iter().filter(|(_, first)| version < *first) {
                out.add(id, Constraint::Without(*construct), "this Vitest does not provide that");
            }
        }
        tests.into_iter().for_each(|test| keep_real_modules(survey, test, out));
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
