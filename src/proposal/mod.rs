//! A finished request as every front end presents it: a diff, and an account of it.
//!
//! Must never know: transports, terminals.

mod summary;

use std::path::PathBuf;

use serde_json::json;

use crate::edit::{Finding, RelPath};
use crate::engine::{self, Outcome, Report, Request};
use crate::error::Result;
use crate::exchange::PatchDir;
use crate::patch::{Diff, Header, PatchId};
use crate::progress::Progress;
use crate::workspace::Location;

pub use summary::{FindingGroup, place};

/// Names the migration in a patch's header, whichever front end asked for it.
pub const MIGRATE_TOOL: &str = "ast_migrate_cjs_to_esm";

#[derive(Debug)]
pub struct Proposal {
    pub request: Request,
    /// Relative to the repository. Every path but those in the diff's text goes by this folder.
    pub workspace: RelPath,
    pub diff: Diff,
    pub findings: Vec<Finding>,
    pub report: Report,
}

/// A patch in the inbox.
#[derive(Debug)]
pub struct Published {
    pub id: PatchId,
    pub path: PathBuf,
}

impl Proposal {
    /// Blocks until the engine is done, and writes nothing.
    pub fn compute(location: &Location, request: Request, progress: &Progress) -> Result<Self> {
        let Outcome { changes, findings, report } = engine::run(location, &request, progress)?;
        progress.begin("printing the diff", 0);
        let diff = Diff::new(&changes, &location.prefix);
        Ok(Self { request, workspace: location.prefix.clone(), diff, findings, report })
    }

    /// `None` if there is nothing to change.
    pub fn publish(&self, patch_dir: &PatchDir, title: Option<&str>) -> Result<Option<Published>> {
        if self.diff.is_empty() {
            return Ok(None);
        }
        let (tool, default_title, arguments) = match &self.request {
            Request::Migrate(options) => (
                MIGRATE_TOOL,
                "Migrate CommonJS to ES modules",
                json!({
                    "only": options.only,
                    "target_node": options.target_node.map(|version| version.to_string()),
                    "esm_only": options.esm_only,
                }),
            ),
        };
        let header = Header {
            title: title.unwrap_or(default_title),
            tool,
            arguments,
            workspace: &self.workspace,
            supersedes: None,
            report: &self.report,
            findings: &self.findings,
        };
        let id = self.diff.id();
        let path = patch_dir.publish(&id, &header.to_line(), self.diff.text())?;
        Ok(Some(Published { id, path }))
    }
}

#[cfg(test)]
impl Proposal {
    /// A proposal that creates one file, for tests of how findings are shown.
    pub fn with_findings(findings: Vec<Finding>) -> Self {
        use crate::edit::{ChangeSet, FileChange};

        let change = FileChange::Create { path: RelPath::root().child("a.js"), text: "a\n".into() };
        Self {
            request: Request::Migrate(Default::default()),
            workspace: RelPath::root(),
            diff: Diff::new(&ChangeSet::new(vec![change]), &RelPath::root()),
            findings,
            report: Report::default(),
        }
    }
}
