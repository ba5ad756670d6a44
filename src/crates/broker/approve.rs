//! An approval. It counts only for the commit that the patch has been verified and checked on.

use regraft_base::error::Result;
use regraft_host::exchange::State;
use serde::{Deserialize, Serialize};

use super::decide::{require_state, wrong_state};
use super::deliver::{Resume, commit_message};
use super::record::{Delivery, Destination, Review};
use super::store::Store;
use super::validate::{self, Stop};
use super::view::Summary;
use super::{Actor, Broker, Turn};
use crate::BrokerError;

/// How often one approval runs the check, if HEAD keeps moving while it does.
const MAX_CHECKS: u32 = 3;

/// What a person was shown. It approves that review of those bytes, for that destination, once.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Approval {
    review: i64,
    content_hash: String,
    destination: Destination,
    /// The worst that the person knew of, or had to expect.
    checks: Standing,
    /// Those of [`Store::cautions`].
    cautions: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
enum Standing {
    Pass,
    /// Also if none has run.
    FailAsBefore,
    Worse,
}

impl Standing {
    fn of(review: &Review) -> Self {
        if review.checks.iter().any(|it| it.worse.is_some()) {
            Self::Worse
        } else if review.checks.is_empty() || !review.passes_its_checks() {
            Self::FailAsBefore
        } else {
            Self::Pass
        }
    }
}

impl Approval {
    pub(super) fn of(review: &Review, destination: Destination, cautions: Vec<String>) -> Self {
        Self {
            review: review.number,
            content_hash: review.content_hash.clone(),
            destination,
            checks: Standing::of(review),
            cautions,
        }
    }

    fn require_to_cover(
        &self,
        review: &Review,
        destination: &Destination,
        cautions: &[String],
    ) -> Result<()> {
        let is_same = (self.review, &self.content_hash, &self.destination)
            == (review.number, &review.content_hash, destination);
        let id = review.id.clone();
        if !is_same || cautions.iter().any(|it| !self.cautions.contains(it)) {
            return Err(BrokerError::NotAsShown(id).into());
        }
        if !review.checks.is_empty() && Standing::of(review) > self.checks {
            return Err(BrokerError::CheckNowFails { id, outcome: review.outcome() }.into());
        }
        Ok(())
    }
}

impl Store {
    /// Sentences about other patches, for which a person may be approving the wrong one.
    pub(super) fn cautions(&self, review: &Review) -> Result<Vec<String>> {
        let replaced = self.replacements()?.remove(&review.id).map(|later| {
            format!(
                "Replaced by {later}, which includes it. Approving this one makes that one stale."
            )
        });
        let rejected =
            self.included_in(review)?.into_iter().filter(|it| it.state == State::Rejected);
        let rejected =
            rejected.map(|it| format!("It includes {}, which was rejected: {}", it.id, it.reason));
        Ok(replaced.into_iter().chain(rejected).collect())
    }
}

enum Attempt {
    Delivered(Box<Summary>),
    /// It is verified on HEAD, which is now its base.
    NeedsCheck(Box<Review>),
}

impl Broker {
    /// Returns the review once it is delivered.
    pub fn approve(&self, given: &str, approval: &Approval, actor: Actor) -> Result<Summary> {
        self.require_deliverable()?;
        for _ in 0..=MAX_CHECKS {
            match self.take_turn(|turn| turn.approve(given, approval, actor))? {
                Attempt::Delivered(summary) => return Ok(*summary),
                Attempt::NeedsCheck(review) => self.check(&review)?,
            }
        }
        Err(BrokerError::HeadKeepsMoving(self.home.open_store()?.find(given)?.id).into())
    }
}

impl Turn<'_> {
    fn approve(&self, given: &str, approval: &Approval, actor: Actor) -> Result<Attempt> {
        self.resume_deliveries(Resume::Due)?;
        let mut review = self.store.find(given)?;
        if review.state == State::Checking {
            return Ok(Attempt::NeedsCheck(review.into()));
        }
        require_state(&review, &[State::Pending], "approved")?;
        let destination = self.broker.destination()?;
        approval.require_to_cover(&review, &destination, &self.store.cautions(&review)?)?;
        self.git.require_no_operation()?;
        let (head, content) = (self.git.snapshot_of_head()?, self.content(&review)?);
        match validate::again(self.broker, &review, &content, &head) {
            Ok(()) => {}
            Err(Stop::Failed(error)) => return Err(error),
            Err(Stop::Refused(refusal)) => {
                refusal.apply_to(&mut review);
                self.store.update(&review, Actor::Broker)?;
                return Err(wrong_state(&review, "approved"));
            }
        }
        self.require_ready_for(&destination, &head.commit)?;
        let due = self.broker.checks_due(&review, &content.changes, &head.commit)?;
        if let Some(plan) = due.filter(|plan| !plan.checks.is_empty()) {
            review.base = head.commit;
            review.await_checks(&plan);
            self.store.update(&review, Actor::Broker)?;
            return Ok(Attempt::NeedsCheck(review.into()));
        }
        let message = commit_message(&review, None);
        self.set_approved(&mut review, destination, head.commit, message)?;
        self.store.update(&review, actor)?;
        Ok(Attempt::Delivered(self.deliver(review)?.into()))
    }

    /// The caller stores it.
    pub(super) fn set_approved(
        &self,
        review: &mut Review,
        destination: Destination,
        parent: String,
        message: String,
    ) -> Result<()> {
        let reason =
            format!("A person approved it (content {}), to {destination}.", review.content_hash);
        review.set_state(State::Approved, reason, "Wait for its delivery.");
        review.delivery = Some(Delivery {
            destination,
            parent,
            signature: self.git.signature()?,
            message,
            branch: self.free_branch_name(review)?,
            commit: None,
            url: None,
            failures: 0,
            retry_at: Some(0),
        });
        Ok(())
    }

    /// A patch that is delivered again gets a new name, since the forge may still have the first.
    fn free_branch_name(&self, review: &Review) -> Result<String> {
        // A branch named `regraft` rules out a folder of that name.
        let separator = if self.git.tip_of("regraft")?.is_some() { '-' } else { '/' };
        let mut name = format!("regraft{separator}{}", review.id);
        let was_approved = self
            .store
            .events(Some(&review.id))?
            .iter()
            .any(|it| it.event == State::Approved.name());
        if was_approved || self.git.tip_of(&name)?.is_some() {
            name.push_str(&format!("-{}", review.number));
        }
        Ok(name)
    }
}
