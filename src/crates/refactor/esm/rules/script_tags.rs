//! A file that a page loads keeps its name. Without `type="module"` it is a classic script, in
//! which `import` and `export` are errors.
//!
//! ```html
//! <script src="lib/slug.js"></script>
//! ```

use regraft_js::syntax::script_blocks;

use super::Rule;
use super::browser_scripts::leave_as_script;
use crate::esm::constraints::{Constraint, Constraints, Reason};
use crate::esm::survey::Survey;

pub const RULE: Rule = Rule::on_facts(check);

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    let (graph, workspace) = (survey.graph, survey.graph.workspace());
    for page in workspace.files().filter(|path| matches!(path.extension(), "html" | "htm")) {
        let Ok(text) = workspace.read(page) else { continue };
        for tag in script_blocks(page, &text.content) {
            let source = tag.attribute("src").and_then(|url| url.split(['?', '#']).next());
            let Some(id) =
                source.and_then(|it| graph.id_of(&page.sibling(it.trim_start_matches('/'))?))
            else {
                continue;
            };
            if tag.attribute("type") == Some("module") {
                out.add(id, Constraint::KeepPath, Reason::by(page, "has a script tag for it"));
            } else {
                leave_as_script(out, id, &format!("{page} has a script tag for it"));
            }
        }
    }
}
