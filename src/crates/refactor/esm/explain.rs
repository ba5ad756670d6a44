//! Lists what the rules on facts ask of each file and folder, where a finding gives only the main
//! reason to stay. The snapshots of fixtures open with it.

use std::collections::BTreeSet;
use std::sync::Arc;

use regraft_base::error::Result;
use regraft_base::progress::Progress;
use regraft_base::workspace::Workspace;
use regraft_js::graph::{Graph, Module};

use super::survey::Survey;
use super::{Options, rules};

/// A line for each constraint, such as `worker.js: KeepPath: main.js names it`.
pub fn explain(workspace: &Arc<Workspace>, options: &Options) -> Result<BTreeSet<String>> {
    let only = options.selection(workspace)?;
    let graph = Graph::build(workspace, &Progress::default());
    let constraints = rules::constrain(&Survey::new(&graph, only, options));
    let folders = constraints.commonjs_folders.iter();
    let mut lines: BTreeSet<_> =
        folders.map(|(folder, why)| format!("{folder}/: stays: {why}")).collect();
    for (id, Module { path, .. }) in graph.modules.iter_enumerated() {
        let (stays, others) = (constraints.reasons_to_stay(id), constraints.all_on(id));
        lines.extend(stays.iter().map(|it| format!("{path}: stays: {}", it.reason)));
        lines.extend(others.iter().map(|(kind, why)| format!("{path}: {kind:?}: {why}")));
    }
    Ok(lines)
}
