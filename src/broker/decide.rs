//! A person's decisions. Nothing that reads the inbox calls these.

use std::ops::ControlFlow;

use serde::{Deserialize, Serialize};

use super::deliver::{Resume, commit_message};
use super::record::{Delivery, Destination, Method, Review};
use super::validate::{self, Stop};
use super::view::Summary;
use super::{Broker, Turn};
use crate::error::{BrokerError, Error, Result};
use crate::exchange::State;
use crate::patch::{Patch, PatchId};
use crate::wording::excerpt;

const MAX_REASON_BYTES: usize = 1200;
const RETRIABLE: &[State] = &[State::Stale, State::Refused, State::Rejected];

/// Who did something, for the audit log.
#[derive(Clone, Copy, Debug)]
pub enum Actor {
    Broker,
    Page,
    Terminal,
}

impl Actor {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Broker => "broker",
            Self::Page => "page",
            Self::Terminal => "terminal",
        }
    }
}

/// What a person was shown. It approves that review of those bytes, for that destination, once.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Approval {
    review: i64,
    content_hash: String,
    pub destination: Destination,
}

impl Approval {
    pub(super) fn of(review: &Review, destination: Destination) -> Self {
        Self { review: review.number, content_hash: review.content_hash.clone(), destination }
    }
}

impl Broker {
    /// Where a patch would go if it were approved now.
    pub fn destination(&self) -> Result<Destination> {
        let branch = self.git.checked_out_branch()?;
        Ok(match self.settings.method {
            Method::Merge => Destination::Merge { branch },
            Method::Branch => Destination::Branch,
            Method::Pr => {
                let no_base = || BrokerError::Setting {
                    cause: "a pull request needs a base, and no branch is checked out".into(),
                    remedy: "Check out a branch, or start the broker with --base.",
                };
                let base = self.settings.base.clone().or(branch).ok_or_else(no_base)?;
                Destination::PullRequest {
                    forge_url: self.settings.forge()?.url().to_owned(),
                    base,
                }
            }
        })
    }

    /// Fails if the settings cannot lead to a delivery, which is better known before an approval.
    pub(super) fn require_deliverable(&self) -> Result<()> {
        if self.settings.method == Method::Pr {
            self.settings.forge()?.token()?;
        }
        Ok(())
    }

    /// Returns the review once it is delivered.
    pub fn approve(&self, given: &str, approval: &Approval, actor: Actor) -> Result<Summary> {
        self.require_deliverable()?;
        self.take_turn(|turn| {
            turn.resume_deliveries(Resume::Due)?;
            let mut review = turn.store.find(given)?;
            require_state(&review, &[State::Pending], "approved")?;
            let destination = self.destination()?;
            if *approval != Approval::of(&review, destination.clone()) {
                return Err(BrokerError::NotAsShown(review.id).into());
            }
            turn.git.require_no_operation()?;
            let head = turn.git.snapshot_of_head()?;
            match validate::again(self, &review, &turn.store.content(&review)?, &head) {
                Ok(()) => {}
                Err(Stop::Failed(error)) => return Err(error),
                Err(Stop::Refused(refusal)) => {
                    refusal.apply_to(&mut review);
                    turn.store.update(&review, Actor::Broker)?;
                    return Err(wrong_state(&review, "approved"));
                }
            }
            turn.require_ready_for(&destination, &head.commit)?;
            let message = commit_message(&review, None);
            turn.set_approved(&mut review, destination, head.commit, message)?;
            turn.store.update(&review, actor)?;
            turn.deliver(review)
        })
    }

    pub fn reject(&self, given: &str, reason: &str, actor: Actor) -> Result<Summary> {
        let reason = reason.split_whitespace().collect::<Vec<_>>().join(" ");
        if reason.is_empty() {
            return Err(BrokerError::NoReason.into());
        }
        self.take_turn(|turn| {
            // One that was interrupted may have moved a branch already.
            turn.resume_deliveries(Resume::Due)?;
            let mut review = turn.store.find(given)?;
            // A forge may have opened the pull request, and failed only to say so.
            if review.state == State::Approved
                && matches!(turn.find_pull_request(&review), Ok(Some(_)))
            {
                turn.deliver(review)?;
                review = turn.store.find(given)?;
            }
            require_state(&review, &[State::Pending, State::Approved, State::Stale], "rejected")?;
            let next_step = "Act on the reason. The same diff would get the same answer.";
            review.set_state(State::Rejected, excerpt(&reason, MAX_REASON_BYTES), next_step);
            turn.store.update(&review, actor)?;
            Ok(Summary::from(&review))
        })
    }

    /// Resumes a delivery that failed, or opens a new review of a patch that did not get through.
    pub fn retry(&self, given: &str, actor: Actor) -> Result<Summary> {
        let begun = self.take_turn(|turn| {
            let review = turn.store.find(given)?;
            if review.state == State::Approved {
                return turn.deliver(review).map(ControlFlow::Break);
            }
            require_state(&review, RETRIABLE, "retried")?;
            let bytes = turn
                .store
                .submission(&review)?
                .filter(|it| PatchId::of(Patch::diff_of(it)) == review.id);
            let Some(bytes) = bytes else { return Err(wrong_state(&review, "retried")) };
            let fresh = Review::new(Patch::diff_of(&bytes), review.title, review.source);
            Ok(ControlFlow::Continue((review.id, turn.examine(fresh, bytes))))
        })?;
        let (id, mut examined) = match begun {
            ControlFlow::Break(delivered) => return Ok(delivered),
            ControlFlow::Continue(rest) => rest,
        };
        self.check_if_valid(&mut examined);
        self.take_turn(|turn| {
            // It may have been submitted or retried again during the check.
            require_state(&turn.store.find(id.as_str())?, RETRIABLE, "retried")?;
            let fresh = turn.open_review(examined, None, actor)?;
            require_state(&fresh, &[State::Pending], "reviewed")?;
            Ok(Summary::from(&fresh))
        })
    }
}

impl Turn<'_> {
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

pub(super) fn require_state(review: &Review, states: &[State], action: &'static str) -> Result<()> {
    if states.contains(&review.state) { Ok(()) } else { Err(wrong_state(review, action)) }
}

fn wrong_state(review: &Review, action: &'static str) -> Error {
    let (id, reason) = (review.id.clone(), review.reason.clone());
    BrokerError::WrongState { id, action, state: review.state, reason }.into()
}
