//! A person's decisions, besides an approval. Nothing that reads the inbox calls these.

use std::ops::ControlFlow;

use regraft_base::error::{Error, Result};
use regraft_base::patch::{Patch, PatchId};
use regraft_base::wording::printable;
use regraft_host::exchange::State;

use super::deliver::Resume;
use super::forge::{Forge, web_address};
use super::record::{Destination, Method, Review};
use super::view::Summary;
use super::{Approval, Broker};
use crate::BrokerError;

const MAX_REASON_CHARACTERS: usize = 10_000;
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
                Destination::PullRequest { forge_url: self.forge()?.url().to_owned(), base }
            }
        })
    }

    pub(super) fn forge(&self) -> Result<Forge> {
        if let Some(url) = &self.settings.forge_url {
            return self.settings.forge_at(url);
        }
        let base = self.settings.base.clone().or(self.git.checked_out_branch()?);
        let urls = self.git.remote_urls(base.as_deref())?;
        let url = urls.iter().find_map(|it| web_address(it)).ok_or_else(|| BrokerError::Setting {
            cause: "a pull request needs the repository's address on the forge, and no remote gives it".into(),
            remedy: "Start the broker with --forge-url, such as https://github.com/OWNER/NAME.",
        })?;
        self.settings.forge_at(&url)
    }

    /// Fails if the settings cannot lead to a delivery, which is better known before an approval.
    pub(super) fn require_deliverable(&self) -> Result<()> {
        if self.settings.method == Method::Pr {
            self.forge()?.token()?;
        }
        Ok(())
    }

    pub fn reject(&self, given: &str, reason: &str, actor: Actor) -> Result<Summary> {
        let lines: Vec<_> = reason.trim().lines().map(|line| printable(line.trim_end())).collect();
        let reason = lines.join("\n");
        if reason.chars().count() > MAX_REASON_CHARACTERS {
            return Err(BrokerError::LongReason(MAX_REASON_CHARACTERS).into());
        }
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
            require_state(
                &review,
                &[State::Checking, State::Pending, State::Approved, State::Stale],
                "rejected",
            )?;
            let next_step = "Act on the reason. The same diff would get the same answer.";
            review.set_state(State::Rejected, reason, next_step);
            turn.store.update(&review, actor)?;
            Ok(Summary::from(&review))
        })
    }

    /// Resumes a delivery that failed, or opens a new review of a patch that did not get through.
    pub fn retry(&self, given: &str, actor: Actor) -> Result<Summary> {
        let begun = self.take_turn(|turn| {
            let review = turn.store.find(given)?;
            if review.state == State::Approved {
                let destination = review.delivery.as_ref().map(|it| it.destination.clone());
                let cautions = turn.store.cautions(&review)?;
                let approval = destination.map(|it| Approval::of(&review, it, cautions));
                return Ok(ControlFlow::Break((turn.deliver(review)?, approval)));
            }
            require_state(&review, RETRIABLE, "retried")?;
            let bytes = turn
                .store
                .submission(&review)?
                .filter(|it| PatchId::of(Patch::diff_of(it)) == review.id);
            let Some(bytes) = bytes else { return Err(wrong_state(&review, "retried")) };
            let fresh =
                Review::new(Patch::diff_of(&bytes), review.title.clone(), review.source.clone());
            let mut examined = turn.examine(fresh, bytes);
            // The review that it has comes back by itself, and a new one would not.
            if (review.state, examined.review.state) == (State::Stale, State::Stale)
                && !review.content_hash.is_empty()
            {
                return Err(wrong_state(&examined.review, "reviewed"));
            }
            self.schedule_checks(&mut examined);
            // Whatever made a check fail without the patch may be what the person has mended.
            turn.store.forget_baselines()?;
            turn.open_review(examined, None, actor).map(ControlFlow::Continue)
        })?;
        let fresh = match begun {
            // Later commits have overtaken it, so the same approval is tried on those.
            ControlFlow::Break((summary, Some(approval))) if summary.state == State::Pending => {
                return self.approve(summary.id.as_str(), &approval, actor);
            }
            ControlFlow::Break((delivered, _)) => return Ok(delivered),
            ControlFlow::Continue(rest) => rest,
        };
        if fresh.state == State::Checking {
            self.check(&fresh)?;
        }
        let store = self.home.open_store()?;
        let fresh = store.review(fresh.number)?;
        let fresh =
            fresh.narrowed_to.as_ref().map_or(Ok(fresh.clone()), |id| store.find(id.as_str()))?;
        require_state(&fresh, &[State::Pending], "reviewed")?;
        Ok(Summary::from(&fresh))
    }
}

pub(super) fn require_state(review: &Review, states: &[State], action: &'static str) -> Result<()> {
    if states.contains(&review.state) { Ok(()) } else { Err(wrong_state(review, action)) }
}

pub(super) fn wrong_state(review: &Review, action: &'static str) -> Error {
    let (id, reason) = (review.id.clone(), review.reason.clone());
    BrokerError::WrongState { id, action, state: review.state, reason }.into()
}
