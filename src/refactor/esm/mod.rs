//! Migrates CommonJS to ES modules.

mod report;
mod target;

use std::sync::Arc;

pub use report::Report;
pub use target::NodeVersion;

use crate::edit::{ChangeSet, FileChange, Finding, TextEditBuilder};
use crate::error::Result;
use crate::progress::Progress;
use crate::workspace::Workspace;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Files or folders to convert, as given by the user. Empty means everything.
    pub only: Vec<String>,
    pub target_node: Option<NodeVersion>,
    /// Drop support for consumers that `require` the package.
    pub esm_only: bool,
}

/// Scaffold that only sets `type`, so that the front ends have a change to carry.
pub fn migrate(
    workspace: &Arc<Workspace>,
    options: &Options,
    _progress: &Progress,
) -> Result<(ChangeSet, Vec<Finding>, Report)> {
    for path in &options.only {
        workspace.locate(path)?;
    }
    let changes =
        workspace.files().filter(|path| path.file_name() == "package.json").filter_map(|path| {
            let text = workspace.read(path).ok()?;
            let mut edit = TextEditBuilder::default();
            edit.insert(text.content.find('{')? as u32 + 1, "\n  \"type\": \"module\",");
            FileChange::splice(
                path.clone(),
                path.clone(),
                &text.content,
                &edit.finish().ok()?,
                false,
            )
        });
    Ok((ChangeSet::new(changes.collect()), Vec::new(), Report::default()))
}
