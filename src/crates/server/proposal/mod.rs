//! A finished request as every front end presents it: a diff and an account of it, or a list.
//!
//! Must never know: transports, terminals.

mod digest;
mod groups;
mod header;
mod listing;
mod patches;
mod pending;
mod shown_hunks;
mod state_dir;
mod summary;

use regraft_base::edit::{Finding, RelPath};
use regraft_base::error::Result;
use regraft_base::patch::Diff;
use regraft_base::progress::Progress;
use regraft_logs as logs;

use crate::engine::{Change, Engine, Listing, Outcome, Report, Request};
pub use digest::{ChangeDigest, Digest, ListDigest, Made, PatchFacts, Product};
pub use groups::FindingGroup;
pub use listing::Row;
pub use patches::{KEPT_FOR as PATCHES_KEPT_FOR, Patches, Published};
pub use pending::Pending;
pub use state_dir::StateDir;
pub use summary::not_seen;

#[derive(Debug)]
pub enum Answer {
    Proposal(Box<Proposal>),
    Listing(Listing),
    Logs(logs::Answer),
}

#[derive(Debug)]
pub struct Proposal {
    pub request: Request,
    /// Relative to the repository. Every path but those in the diff's text goes by this folder.
    pub workspace: RelPath,
    /// The earlier patch that the diff includes.
    pub base: Option<Pending>,
    /// It applies to the disk.
    pub diff: Diff,
    /// The files that the request itself changes.
    pub touched: Vec<RelPath>,
    /// Without that, `git apply` needs `--index`.
    pub is_checked_out: bool,
    pub findings: Vec<Finding>,
    pub report: Report,
}

impl Answer {
    /// Blocks until the engine is done, and writes nothing.
    pub fn compute(
        engine: &Engine,
        request: Request,
        pending: Option<Pending>,
        progress: &Progress,
    ) -> Result<Self> {
        let pending_text = pending.as_ref().map(|patch| patch.text.as_str());
        let Change { changes, touched, is_cumulative, is_checked_out, findings, report } =
            match engine.run(&request, pending_text, progress)? {
                Outcome::Change(change) => change,
                Outcome::Listing(listing) => return Ok(Self::Listing(listing)),
                Outcome::Logs(answer) => return Ok(Self::Logs(answer)),
            };
        progress.begin("printing the diff", 0);
        let workspace = engine.location().prefix.clone();
        let (diff, base) = (Diff::new(&changes, &workspace), pending.filter(|_| is_cumulative));
        let proposal =
            Proposal { request, workspace, base, diff, touched, is_checked_out, findings, report };
        Ok(Self::Proposal(Box::new(proposal)))
    }
}

#[cfg(test)]
impl Proposal {
    /// A proposal that creates one file, for tests of how findings are shown.
    pub fn with_findings(findings: Vec<Finding>) -> Self {
        use regraft_base::edit::{ChangeSet, FileChange};

        let path = RelPath::root().child("a.js");
        let change = FileChange::Create { path: path.clone(), text: "a\n".into() };
        Self {
            request: Request::Migrate(Default::default()),
            workspace: RelPath::root(),
            base: None,
            diff: Diff::new(&ChangeSet::new(vec![change]), &RelPath::root()),
            touched: vec![path],
            is_checked_out: true,
            findings,
            report: Report::Migrate(Default::default()),
        }
    }
}
