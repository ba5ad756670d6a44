//! A finished request as every front end presents it: a diff and an account of it, or a list.
//!
//! Must never know: transports, terminals.

mod digest;
mod groups;
mod header;
mod patches;
mod pending;
mod shown_hunks;
mod state_dir;
mod summary;

use regraft_base::edit::{ChangeSet, Finding, RelPath};
use regraft_base::error::Result;
use regraft_base::patch::Diff;
use regraft_base::progress::Progress;
use regraft_logs as logs;

pub use self::digest::{ChangeDigest, Digest, ListDigest, Made, PatchFacts, Product};
pub use self::groups::FindingGroup;
pub use self::patches::{KEPT_FOR as PATCHES_KEPT_FOR, Patches, Published};
pub use self::pending::Pending;
pub use self::state_dir::StateDir;
pub use self::summary::not_seen;
use crate::engine::{Change, Engine, Listing, Outcome, Report};
use crate::toolkit::Request;

#[derive(Debug)]
pub enum Answer {
    Proposal(Box<Proposal>),
    Listing(Box<dyn Listing>),
    Logs(logs::Answer),
}

#[derive(Debug)]
pub struct Proposal {
    pub request: Request,
    /// Relative to the repository. Every path but those in the diff's text goes by this folder.
    pub workspace: RelPath,
    /// The earlier patch that the diff includes.
    pub base: Option<Pending>,
    /// What the request itself does to the tree that `base` leaves. Empty without one.
    pub last_step: ChangeSet,
    /// It applies to the disk.
    pub diff: Diff,
    /// The files that the request itself changes.
    pub touched: Vec<RelPath>,
    /// If a sparse checkout leaves out a file of the diff, `git apply` needs `--index`.
    pub is_checked_out: bool,
    /// The commands of the project's own checks.
    pub checks: Vec<String>,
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
        let Change { diff, touched, last_step, is_checked_out, checks, findings, report } =
            match engine.run(&request.work, pending_text, progress)? {
                Outcome::Change(change) => *change,
                Outcome::Listing(listing) => return Ok(Self::Listing(listing)),
                Outcome::Logs(answer) => return Ok(Self::Logs(answer)),
            };
        let workspace = engine.location().prefix.clone();
        let (base, last_step) =
            (pending.filter(|_| last_step.is_some()), last_step.unwrap_or_default());
        let proposal = Proposal {
            request,
            workspace,
            base,
            last_step,
            diff,
            touched,
            is_checked_out,
            checks,
            findings,
            report,
        };
        Ok(Self::Proposal(Box::new(proposal)))
    }
}

#[cfg(test)]
impl Proposal {
    /// A proposal that creates one file, for tests of how findings are shown.
    pub fn with_findings(findings: Vec<Finding>) -> Self {
        use regraft_base::edit::FileChange;

        use crate::engine::Work;

        let path = RelPath::root().child("a.js");
        let change = FileChange::Create { path: path.clone(), text: "a\n".into() };
        let options = regraft_refactor::esm::Options::default();
        let report = Report::new(&options, &Default::default(), 1);
        Self {
            request: Request { tool: "ast_migrate_cjs_to_esm", work: Work::refactoring(options) },
            workspace: RelPath::root(),
            base: None,
            last_step: ChangeSet::default(),
            diff: Diff::new(&ChangeSet::new(vec![change]), &RelPath::root()),
            touched: vec![path],
            is_checked_out: true,
            checks: Vec::new(),
            findings,
            report,
        }
    }
}
