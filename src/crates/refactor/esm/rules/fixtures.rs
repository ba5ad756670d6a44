//! A file under `fixtures/` that no test imports is input. A test may read its text, or be about
//! its format.
//!
//! ```js
//! lint(fs.readFileSync('test/fixtures/old.js'));   // old.js stays as it is
//! equal(output, read('test/expected/a.js'));        // so does a.js
//! const make = require('./fixtures/make');          // make.js is ordinary code
//! ```

use regraft_base::edit::{Code, Level};
use regraft_js::graph::ModuleId;

use super::Rule;
use crate::esm::constraints::{Constraint, Constraints};
use crate::esm::conventions::{is_expected_output, is_fixture};
use crate::esm::findings::Remark;
use crate::esm::survey::{Survey, imports};

pub const FIXTURE: Code = Code {
    name: "fixture",
    level: Level::Left,
    meaning: "A snapshot, an expected output, or a file under `fixtures/`, that no test imports. It is never edited",
    next_step: "Nothing, unless the tests should now run on ES modules.",
};

pub const RULE: Rule = Rule::on_facts(check).with_codes(&[FIXTURE]);

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    let graph = survey.graph;
    for (id, module) in survey.commonjs_modules() {
        if !is_fixture(&module.path) && !is_expected_output(&module.path) {
            continue;
        }
        let is_imported = module.referrers.iter().any(|(from, site)| {
            let importer = graph.module(*from);
            !is_fixture(&importer.path)
                && (importer.site(*site).0.kind.loads() || importer.language.is_typescript())
        });
        if is_imported || out.stays(id) || is_compiled_with_sources(survey, id) {
            continue;
        }
        let reason = "It is a fixture, whose text or format the tests may depend on.";
        out.leave_untouched(id, Remark::new(&FIXTURE, 0, reason));
        if module.problem.is_none() && module.facts.suits_either_format() {
            out.add(id, Constraint::AnyFormat, "it runs the same in both formats");
        }
    }
}

/// As CommonJS, tsc would not let it import the sources.
fn is_compiled_with_sources(survey: &Survey<'_>, id: ModuleId) -> bool {
    let (graph, module) = (survey.graph, survey.graph.module(id));
    !is_expected_output(&module.path)
        && module.is_compiled()
        && survey.compilations.having(id).next().is_some()
        && survey.reach(imports(module)).iter().any(|it| !is_fixture(&graph.module(*it).path))
}
