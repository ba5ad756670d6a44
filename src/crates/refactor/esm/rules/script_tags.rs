//! A file that a page loads keeps its name. Without `type="module"` it is a classic script, in
//! which `import` and `export` are errors.
//!
//! ```html
//! <script src="lib/slug.js"></script>
//! ```

use regraft_base::edit::RelPath;
use regraft_js::graph::{Graph, ModuleId};
use regraft_js::syntax::script_tags;

use super::Rule;
use super::browser_scripts::leave_as_script;
use crate::esm::constraints::{Constraint, Constraints, Reason};
use crate::esm::survey::Survey;

pub const RULE: Rule = Rule::on_facts(check);

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    let (graph, workspace) = (survey.graph, survey.graph.workspace());
    for page in workspace.files().filter(|path| matches!(path.extension(), "html" | "htm")) {
        let Ok(text) = workspace.read(page) else { continue };
        for tag in script_tags(&text.content) {
            let Some(id) = tag.attribute("src").and_then(|url| module_at(graph, page, url)) else {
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

fn module_at(graph: &Graph, page: &RelPath, url: &str) -> Option<ModuleId> {
    let path = url.trim().split(['?', '#']).next()?;
    match path.strip_prefix('/') {
        // The site's root may be any folder above the page.
        Some(path) => {
            page.ancestors().find_map(|root| graph.id_of(&RelPath::new(root)?.join(path)?))
        }
        None => graph.id_of(&page.sibling(path)?),
    }
}
