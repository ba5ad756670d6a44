//! A file that a symbolic link leads to keeps its name.
//!
//! ```text
//! bin/tool -> ../lib/cli.js
//! ```

use regraft_base::edit::RelPath;
use regraft_base::real_path::RealPath;
use regraft_base::workspace::Kind;

use super::Rule;
use crate::esm::constraints::{Constraint, Constraints, Reason};
use crate::esm::survey::Survey;

pub const RULE: Rule = Rule::on_facts(check);

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    let (graph, workspace) = (survey.graph, survey.graph.workspace());
    let target_of = |link: &RelPath| {
        let target = workspace.root().join(link.as_str()).real().ok()?;
        graph.id_of(&graph.resolver.view().inside(&target)?)
    };
    for (link, _) in workspace.entries().iter().filter(|(_, kind)| *kind == Kind::Symlink) {
        if let Some(target) = target_of(link) {
            out.add(target, Constraint::KeepPath, Reason::by(link, "links to it"));
        }
    }
}
