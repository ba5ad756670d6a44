//! Takes an approved patch to its destination.
//!
//! Each step first looks whether it is done, so a delivery that was cut off simply starts over.

mod branch;
mod message;
mod pull_request;

use regraft_base::error::{Error, Result};
use regraft_base::os::Uninterrupted;
use regraft_host::exchange::State;

pub use self::message::{commit_message, trailer};
use super::confinement::Errand;
use super::record::{Delivery, Destination, Review, now};
use super::view::Summary;
use super::{Actor, Turn};
use crate::BrokerError;

/// Of a failure that may pass by itself. After these, only a person or a restart tries again.
const MAX_FAILURES: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resume {
    /// Those that were cut off, and those whose wait is over.
    Due,
    /// Also those that wait for a person, who may just have restarted the broker for their sake.
    All,
}

/// How a delivery ended.
struct Outcome {
    state: State,
    reason: String,
}

impl Turn<'_> {
    pub(super) fn resume_deliveries(&self, which: Resume) -> Result<()> {
        for review in self.store.in_state(State::Approved)? {
            let retry_at = review.delivery.as_ref().and_then(|delivery| delivery.retry_at);
            if retry_at.map_or(which == Resume::All, |time| time <= now()) {
                match self.deliver(review) {
                    Ok(_) => {}
                    Err(error)
                        if matches!(error.downcast(), Some(BrokerError::Undelivered { .. })) => {}
                    Err(error) => return Err(error),
                }
            }
        }
        Ok(())
    }

    pub(super) fn deliver(&self, mut review: Review) -> Result<Summary> {
        let mut delivery = review.delivery.take().expect("an approval has a delivery");
        if review.reverts.is_none() && self.is_overtaken(&review, &delivery)? {
            review.set_pending();
            self.store.update(&review, Actor::Broker)?;
            return Ok(Summary::from(&review));
        }
        match self.take_steps(&review, &mut delivery) {
            Ok(Outcome { state, reason }) => {
                let next_step = match state {
                    State::Merged => "Go on from the files as they are now.",
                    _ => "The checkout does not have it until a person merges it.",
                };
                review.set_state(state, reason, next_step);
                review.delivery = Some(delivery);
                self.store.atomically(|| {
                    self.store.update(&review, Actor::Broker)?;
                    self.close_others(&review)
                })?;
                Ok(Summary::from(&review))
            }
            Err(error) => {
                delivery.failures += 1;
                delivery.retry_at = retry_time(&error, delivery.failures);
                review.reason = error.in_one_line();
                review.next_step = match delivery.retry_at {
                    Some(_) => "Wait: a running broker tries the delivery again.".into(),
                    None => "Tell a person: the delivery needs their help.".into(),
                };
                review.delivery = Some(delivery);
                self.store.update_as(&review, "delivery_failed", Actor::Broker)?;
                Err(BrokerError::Undelivered { id: review.id, reason: review.reason }.into())
            }
        }
    }

    /// Whether other commits have come since the approval, which the patch is not verified on.
    fn is_overtaken(&self, review: &Review, delivery: &Delivery) -> Result<bool> {
        let Destination::Merge { branch: Some(branch) } = &delivery.destination else {
            return Ok(false);
        };
        let Some(tip) = self.git.tip_of(branch)?.filter(|tip| *tip != delivery.parent) else {
            return Ok(false);
        };
        Ok(!self.git.has_commit_saying(&trailer(review), &format!("{}..{tip}", delivery.parent))?)
    }

    fn take_steps(&self, review: &Review, delivery: &mut Delivery) -> Result<Outcome> {
        let commit = self.commit_for(review, delivery)?;
        match delivery.destination.clone() {
            Destination::Merge { branch } => {
                self.merge_or_branch(branch.as_deref(), &commit, delivery)
            }
            Destination::Branch => self.leave_on_branch(&commit, delivery, None),
            Destination::PullRequest { forge_url, base } => {
                self.set_branch(&commit, delivery)?;
                let url = self.open_pull_request(review, &commit, delivery, (&forge_url, &base))?;
                let reason = format!("It is in the pull request {url}");
                delivery.url = Some(url);
                Ok(Outcome { state: State::PullRequest, reason })
            }
        }
    }

    /// A signature differs each time, so the commit is recorded before anything leads to it.
    fn commit_for(&self, review: &Review, delivery: &mut Delivery) -> Result<String> {
        // Git collects a commit that nothing has led to for two weeks.
        if let Some(recorded) = &delivery.commit
            && let Some(commit) = self.git.resolve(recorded)?
        {
            return Ok(commit);
        }
        let (content, index) = (self.content(review)?, self.broker.home.scratch_file("index"));
        let tree = self.git.tree_with(&content, &delivery.parent, &index)?;
        let commit: String = match (self.git.signs_commits()?, self.broker.helper()) {
            (true, Some(helper)) => {
                helper.ask(&Errand::Sign { tree, delivery: delivery.clone().into() })?
            }
            (signs, _) => self.git.commit_tree(&tree, delivery, signs)?,
        };
        self.git.require_exactly(&content.changes, &delivery.parent, &commit)?;
        delivery.commit = Some(commit.clone());
        self.store.save(&Review { delivery: Some(delivery.clone()), ..review.clone() })?;
        Ok(commit)
    }

    /// Settles the patches that a delivered one reverts or includes.
    fn close_others(&self, delivered: &Review) -> Result<()> {
        if let Some(number) = delivered.reverts {
            let mut original = self.store.review(number)?;
            let reason =
                format!("A person rolled it back with {}. {}", delivered.id, delivered.reason);
            original.set_state(
                State::Reverted,
                reason,
                "Ask what was wrong before you submit it again.",
            );
            self.store.update(&original, Actor::Broker)?;
        }
        for mut included in self.store.superseded_by(delivered)? {
            let reason = format!("{} takes its place, and was delivered.", delivered.id);
            included.set_state(State::Superseded, reason, "Follow that patch instead.");
            self.store.update(&included, Actor::Broker)?;
        }
        Ok(())
    }
}

fn retry_time(error: &Error, failures: u32) -> Option<i64> {
    let BrokerError::Forge { retry_after, .. } = error.downcast()? else { return None };
    if failures > MAX_FAILURES {
        return None;
    }
    let wait = retry_after.as_ref()?.as_secs().max(1 << failures);
    Some(now().saturating_add_unsigned(wait))
}
