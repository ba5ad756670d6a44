//! Reviews as a person sees them, on the page and in a terminal alike.

use std::ops::Range;

use regraft_base::error::Result;
use regraft_base::patch::{CONTEXT_LINES, Patch, PatchId, ReceivedFinding};
use regraft_checks::CheckReport;
use regraft_host::exchange::State;
use serde::Serialize;

use super::decide::require_state;
pub use super::file_diff::FileDiff;
use super::record::{Change, DELIVERED, Review, Size, Warning};
pub use super::store::Event;
use super::validate::CHECKS;
use super::{Approval, Broker};

const MAX_SUBMITTED_BYTES: usize = 256 << 10;

/// A line of the queue. `broker list --json` prints these, so fields are only added.
#[derive(Debug, Serialize)]
pub struct Summary {
    pub id: PatchId,
    /// Tells apart the reviews of a diff that was submitted more than once.
    pub review: i64,
    pub state: State,
    pub code: Option<String>,
    pub reason: String,
    pub title: String,
    pub source: String,
    pub received: String,
    #[serde(flatten)]
    pub size: Size,
    pub warnings: usize,
    /// Whether the project's own checks passed with the patch, and none was worse, if any ran.
    pub check_passed: Option<bool>,
    pub narrowed_to: Option<PatchId>,
    pub commit: Option<String>,
    pub branch: Option<String>,
    pub url: Option<String>,
}

impl From<&Review> for Summary {
    fn from(review: &Review) -> Self {
        let received = jiff::Timestamp::from_second(review.received).unwrap_or_default();
        Self {
            id: review.id.clone(),
            review: review.number,
            state: review.state,
            code: review.code.clone(),
            reason: review.reason.clone(),
            title: review.title.clone(),
            source: review.source.clone(),
            received: received.to_string(),
            size: review.size,
            warnings: review.warnings.len(),
            check_passed: (!review.checks.is_empty()).then(|| review.passes_its_checks()),
            narrowed_to: review.narrowed_to.clone(),
            commit: review.commit().map(str::to_owned),
            branch: review.branch().map(str::to_owned),
            url: review.url().map(str::to_owned),
        }
    }
}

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
    /// This and the next three are the sender's word, and not the broker's.
    pub tool: String,
    pub workspace: String,
    pub report: serde_json::Value,
    pub findings: Vec<ReceivedFinding>,
    /// The patches that its delivery would close.
    pub supersedes: Vec<PatchId>,
    pub files: Vec<File>,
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
}

impl From<&Change> for File {
    fn from(change: &Change) -> Self {
        let Change { added, removed, .. } = *change;
        let old_path = change.old.as_ref().map(|old| old.path.to_string());
        Self {
            path: change.path().to_string(),
            old_path,
            label: change.to_string(),
            added,
            removed,
        }
    }
}

impl Broker {
    /// Those that are open, then at most `closed` others.
    pub fn queue(&self, closed: u32) -> Result<Vec<Summary>> {
        Ok(self.home.open_store()?.queue(closed)?.iter().map(Summary::from).collect())
    }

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
        Ok(Detail {
            summary: Summary::from(&review),
            submitted: submitted.map(|bytes| {
                let diff = Patch::diff_of(&bytes);
                String::from_utf8_lossy(&diff[..diff.len().min(MAX_SUBMITTED_BYTES)]).into_owned()
            }),
            checks: if was_checked && still_holds { CHECKS } else { &[] },
            tool: header.tool,
            workspace: header.workspace,
            report: header.report,
            findings: header.findings,
            supersedes: store.superseded_by(&review)?.into_iter().map(|it| it.id).collect(),
            files: changes.iter().map(File::from).collect(),
            events: store.events(Some(&review.id))?,
            effect: destination.as_ref().map(|destination| format!("{first}{destination}")),
            approval: destination.map(|destination| Approval::of(&review, destination)),
            narrowed_from: replaced.as_ref().map(Summary::from),
            project_checks: review.checks,
            content_hash: review.content_hash,
            warnings: review.warnings,
            next_step: review.next_step,
        })
    }

    /// The patch, if it can be approved. For asking a person before [`Self::approve`].
    pub fn approvable(&self, given: &str) -> Result<Detail> {
        require_state(&self.home.open_store()?.find(given)?, &[State::Pending], "approved")?;
        self.require_deliverable()?;
        self.detail(given)
    }

    /// The patch, if it can be reverted. For asking a person before [`Self::revert`].
    pub fn revertible(&self, given: &str) -> Result<Summary> {
        let review = self.home.open_store()?.find(given)?;
        require_state(&review, DELIVERED, "reverted")?;
        Ok(Summary::from(&review))
    }

    /// Drawn from the stored bytes that a commit is made of, and not from the submitted text.
    pub fn diffs(&self, review: i64, positions: Range<u32>) -> Result<Vec<FileDiff>> {
        let store = self.home.open_store()?;
        let archived = store.diffs_at(&store.review(review)?, positions.clone())?;
        if archived.is_empty() {
            self.diffs_with(review, positions, CONTEXT_LINES)
        } else {
            Ok(archived)
        }
    }

    /// With every line that does not change.
    pub fn whole_diff(&self, review: i64, position: u32) -> Result<Option<FileDiff>> {
        Ok(self.diffs_with(review, position..position.saturating_add(1), u32::MAX)?.pop())
    }

    fn diffs_with(
        &self,
        review: i64,
        positions: Range<u32>,
        context: u32,
    ) -> Result<Vec<FileDiff>> {
        let store = self.home.open_store()?;
        let content = self.content_at(&store, &store.review(review)?, positions)?;
        Ok(content
            .changes
            .iter()
            .map(|change| FileDiff::between(content.texts(change), context))
            .collect())
    }

    /// The audit log, of one patch or of all.
    pub fn events(&self, given: Option<&str>) -> Result<Vec<Event>> {
        let store = self.home.open_store()?;
        let review = given.map(|given| store.find(given)).transpose()?;
        store.events(review.as_ref().map(|review| &review.id))
    }
}
