//! Mocha has to go on finding its tests and its settings.
//!
//! ```jsonc
//! { "extension": ["js"] }   // so no test becomes `.cjs`
//! ```

use regraft_js::project::Version;
use regraft_js::tools::mocha;

use super::Tool;
use crate::esm::constraints::{Constraint, Constraints};
use crate::esm::rules::Rule;
use crate::esm::survey::Survey;

pub const TOOL: Tool = Tool { rules: &[Rule::on_facts(check)], ..Tool::NONE };

/// The first Mocha that finds `.mocharc.cjs`.
const FINDS_CJS: Version = (7, 1);

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    let graph = survey.graph;
    for (id, package) in survey.packages() {
        let Some(version) = graph.version_of(id, "mocha") else { continue };
        if version < FINDS_CJS
            && let Some(settings) = graph.id_of(&package.folder.child(".mocharc.js"))
        {
            out.add(settings, Constraint::KeepPath, "this Mocha does not find `.mocharc.cjs`");
        }
        if mocha::may_set(graph, package, "extension") {
            for test in survey.modules_of(id).filter(|it| survey.is_test(*it)) {
                out.add(test, Constraint::KeepPath, "Mocha is told which extensions to look for");
            }
        }
    }
}
