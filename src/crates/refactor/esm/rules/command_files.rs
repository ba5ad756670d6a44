//! A script keeps its name if a file that the migration does not edit runs it.
//!
//! ```make
//! test:
//!     node --require ./test/setup.js test/all.js
//! ```

use regraft_js::project::script::words;
use regraft_js::tools;

use super::Rule;
use crate::esm::constraints::{Constraint, Constraints, Reason};
use crate::esm::survey::Survey;

pub const RULE: Rule = Rule::on_facts(check);

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    let (graph, workspace) = (survey.graph, survey.graph.workspace());
    for path in workspace.files().filter(|path| tools::is_command_file(path)) {
        let Ok(text) = workspace.read(path) else { continue };
        let folders = [&graph.package(graph.owner_of(path)).folder, &path.parent()];
        for word in words(&text.content)
            .filter(|word| word.text.contains(['.', '/']) && !word.text.ends_with('*'))
        {
            for module in folders.iter().flat_map(|folder| word.modules(graph, folder)) {
                out.add(module, Constraint::KeepPath, Reason::by(path, "names it"));
                if word.is_preloaded() {
                    out.add(module, Constraint::RequiredUnseen, Reason::by(path, "preloads it"));
                }
            }
        }
    }
}
