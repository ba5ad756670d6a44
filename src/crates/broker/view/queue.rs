//! The list of patches.

use regraft_base::error::Result;
use regraft_base::patch::PatchId;
use regraft_host::exchange::State;
use serde::Serialize;

use crate::Broker;
use crate::record::{Review, Size};
use crate::store::Store;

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
    /// Those results are for an earlier commit.
    pub check_is_outdated: bool,
    pub narrowed_to: Option<PatchId>,
    /// An open patch that includes this one.
    pub replaced_by: Option<PatchId>,
    pub is_revert: bool,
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
            check_is_outdated: false,
            replaced_by: None,
            is_revert: review.reverts.is_some(),
            narrowed_to: review.narrowed_to.clone(),
            commit: review.commit().map(str::to_owned),
            branch: review.branch().map(str::to_owned),
            url: review.url().map(str::to_owned),
        }
    }
}

impl Broker {
    /// Those that are open, then at most `closed` others.
    pub fn queue(&self, closed: u32) -> Result<Vec<Summary>> {
        let store = self.home.open_store()?;
        self.summaries(&store, &store.queue(closed)?)
    }

    pub fn closed_count(&self) -> Result<u32> {
        self.home.open_store()?.closed_count()
    }

    /// With all that depends on other patches and on HEAD.
    pub(super) fn summaries(&self, store: &Store, reviews: &[Review]) -> Result<Vec<Summary>> {
        let replacements = store.replacements()?;
        let has_checks = reviews.iter().any(|it| !it.checks.is_empty());
        let head =
            if has_checks { self.git.resolve("HEAD")?.unwrap_or_default() } else { String::new() };
        let summary = |review: &Review| Summary {
            check_is_outdated: review.has_outdated_checks(&head),
            replaced_by: replacements.get(&review.id).filter(|_| review.is_undecided()).cloned(),
            ..review.into()
        };
        Ok(reviews.iter().map(summary).collect())
    }
}
