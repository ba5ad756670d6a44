//! Reviews as a person sees them, on the page and in a terminal alike.

mod lines;
mod queue;

use regraft_base::error::Result;
use regraft_base::patch::{Patch, PatchId, ReceivedFinding, ReceivedHeader};
use regraft_checks::CheckReport;
use regraft_host::exchange::State;
use serde::Serialize;
use sha2::{Digest, Sha256};

pub use self::lines::{Extent, MarkedDiff};
pub use self::queue::Summary;
use super::check::FLAGS_OWNER;
use super::decide::require_state;
pub use super::grouping::{Group, LOOSE};
use super::record::{Change, DELIVERED, Warning};
pub use super::store::Event;
use super::validate::CHECKS;
use super::{Approval, Broker};

const MAX_SUBMITTED_BYTES: usize = 256 << 10;

#[derive(Debug, Serialize)]
pub struct Detail {
    pub summary: Summary,
    pub content_hash: String,
    /// What the agent is told to do.
    pub next_step: String,
    /// The start of the text that was submitted, for a patch that has no files to show.
    pub submitted: Option<String>,
    pub warnings: Vec<Warning>,
    /// Empty unless the patch passed them.
    pub checks: &'static [&'static str],
    pub project_checks: Vec<CheckReport>,
    /// The patch that the broker has narrowed to this one.
    pub narrowed_from: Option<Summary>,
    /// Sentences for which an approval has to be confirmed.
    pub cautions: Vec<String>,
    /// This and the next two are the sender's word, and not the broker's.
    pub steps: Vec<Step>,
    pub workspace: String,
    pub findings: Vec<ReceivedFinding>,
    /// The patches that its delivery would close.
    pub supersedes: Vec<PatchId>,
    pub files: Vec<File>,
    pub groups: Vec<Group>,
    /// The positions of the files with a change that fits no group, settings first.
    pub loose: Vec<u32>,
    pub events: Vec<Event>,
    /// Set while it is pending.
    pub approval: Option<Approval>,
    /// Completes "Approving will ...".
    pub effect: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct File {
    pub path: String,
    /// Findings go by this one.
    pub old_path: Option<String>,
    /// The path, and whatever happens to the file besides its lines.
    pub label: String,
    pub added: usize,
    pub removed: usize,
    /// How many of those are in no group.
    pub loose: usize,
    pub is_settings: bool,
    /// The same in any patch that makes the same change.
    pub version: String,
}

/// One of the refactorings that a patch is made of.
#[derive(Debug, Serialize)]
pub struct Step {
    pub tool: String,
    pub report: serde_json::Value,
}

impl File {
    fn new(change: &Change, loose: usize) -> Self {
        let Change { added, removed, .. } = *change;
        let label = change.to_string();
        let hash = change
            .sides()
            .fold(Sha256::new_with_prefix(&label), |hash, it| hash.chain_update(&it.blob));
        Self {
            path: change.path().to_string(),
            old_path: change.old.as_ref().map(|old| old.path.to_string()),
            label,
            added,
            removed,
            loose,
            is_settings: change.is_to_settings(),
            version: format!("{:.20x}", hash.finalize()),
        }
    }
}

fn steps(header: &ReceivedHeader) -> Vec<Step> {
    let earlier = header.earlier_steps.iter().map(|it| (&it.tool, &it.report));
    let all = earlier.chain([(&header.tool, &header.report)]);
    all.map(|(tool, report)| Step { tool: tool.clone(), report: report.clone() }).collect()
}

impl Broker {
    pub fn detail(&self, given: &str) -> Result<Detail> {
        let store = self.home.open_store()?;
        let review = store.find(given)?;
        let header = store.header(&review)?.unwrap_or_default();
        let destination =
            (review.state == State::Pending).then(|| self.destination()).transpose()?;
        let head = self.git.resolve("HEAD")?.unwrap_or_default();
        let changes = store.changes(&review)?;
        let has_checks_due =
            destination.is_some() && self.has_checks_due(&review, &changes, &head)?;
        let first = if has_checks_due { "run the checks on HEAD, then " } else { "" };
        let replaced = review.supersedes.as_ref().map(|id| store.latest(id)).transpose()?.flatten();
        let replaced = replaced.filter(|it| it.narrowed_to.as_ref() == Some(&review.id));
        let was_checked = !review.content_hash.is_empty() && review.reverts.is_none();
        let submitted =
            if review.content_hash.is_empty() { store.submission(&review)? } else { None };
        let still_holds = !matches!(review.state, State::Stale | State::Refused);
        let grouping = store.grouping(&review)?;
        let about_others =
            if review.is_undecided() { store.cautions(&review)? } else { Vec::new() };
        let worse =
            review.checks.iter().filter(|it| it.worse.is_some() && review.state == State::Pending);
        let cautions =
            about_others.iter().cloned().chain(worse.map(|it| it.outcome(FLAGS_OWNER))).collect();
        Ok(Detail {
            summary: self.summaries(&store, std::slice::from_ref(&review))?.remove(0),
            submitted: submitted.map(|bytes| {
                let diff = Patch::diff_of(&bytes);
                String::from_utf8_lossy(&diff[..diff.len().min(MAX_SUBMITTED_BYTES)]).into_owned()
            }),
            checks: if was_checked && still_holds { CHECKS } else { &[] },
            steps: steps(&header),
            workspace: header.workspace,
            findings: header.findings,
            supersedes: store.superseded_by(&review)?.into_iter().map(|it| it.id).collect(),
            files: (0..)
                .zip(&changes)
                .map(|(at, it)| File::new(it, grouping.loose_lines(at)))
                .collect(),
            groups: grouping.groups,
            loose: grouping.loose,
            events: store.events(Some(&review.id))?,
            effect: destination.as_ref().map(|destination| format!("{first}{destination}")),
            approval: destination
                .map(|destination| Approval::of(&review, destination, about_others)),
            cautions,
            narrowed_from: replaced.as_ref().map(Summary::from),
            project_checks: review.checks,
            content_hash: review.content_hash,
            warnings: review.warnings,
            next_step: review.next_step,
        })
    }

    /// The patch, if it can be approved. For asking a person before [`Self::approve`]. It runs the
    /// checks that the patch waits for, or waits for whoever is running them.
    pub fn approvable(&self, given: &str) -> Result<Detail> {
        self.require_deliverable()?;
        loop {
            let review = self.home.open_store()?.find(given)?;
            require_state(&review, &[State::Checking, State::Pending], "approved")?;
            if review.state == State::Checking {
                self.check(&review)?;
            } else if let detail @ Detail { approval: Some(_), .. } = self.detail(given)? {
                return Ok(detail);
            }
        }
    }

    /// The patch, if it can be reverted. For asking a person before [`Self::revert`].
    pub fn revertible(&self, given: &str) -> Result<Summary> {
        let review = self.home.open_store()?.find(given)?;
        require_state(&review, DELIVERED, "reverted")?;
        Ok(Summary::from(&review))
    }

    /// The audit log, of one patch or of all.
    pub fn events(&self, given: Option<&str>) -> Result<Vec<Event>> {
        let store = self.home.open_store()?;
        let review = given.map(|given| store.find(given)).transpose()?;
        store.events(review.as_ref().map(|review| &review.id))
    }
}
