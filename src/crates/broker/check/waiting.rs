//! Takes the patches that are being checked to their verdicts, one at a time.
//!
//! The checks run between two turns. A crash during them leaves the review as it was, to be
//! checked again.

use std::sync::mpsc::Receiver;
use std::time::Duration;

use regraft_base::error::Result;
use regraft_checks::Halt;
use regraft_host::exchange::State;
use regraft_host::helper::Helper;
use rustc_hash::FxHashSet;

use crate::confinement::Errand;
use crate::inbox::{self, Arrival};
use crate::record::Review;
use crate::validate::{self, Stop};
use crate::watch::log_once;
use crate::{Actor, Broker, Turn};

/// A terminal command may have taken a patch in.
const LOOK_EVERY: Duration = Duration::from_secs(2);

impl Broker {
    /// Never returns.
    pub(crate) fn check_all_that_wait(&self, woken: &Receiver<()>) -> ! {
        let (mut last_failure, mut seen) = (None, FxHashSet::default());
        loop {
            let round = self.check_next(&mut seen);
            if !round.as_ref().is_ok_and(|has_checked| *has_checked) {
                let _ = woken.recv_timeout(LOOK_EVERY);
            }
            // A check that the broker's own end cuts off has not failed.
            if !self.helper().is_some_and(Helper::is_dismissed) {
                log_once(round.map(drop), &mut last_failure);
            }
        }
    }

    /// New patches go first. `seen` has the others that were looked at, each with HEAD at that time.
    fn check_next(&self, seen: &mut FxHashSet<(i64, String)>) -> Result<bool> {
        let store = self.home.open_store()?;
        if let Some(review) = store.in_state(State::Checking)?.first() {
            return self.check(review).map(|()| true);
        }
        let pending = store.in_state(State::Pending)?;
        if pending.is_empty() || self.settings.checking.is_none() {
            return Ok(false);
        }
        let head = self.git.resolve("HEAD")?.unwrap_or_default();
        seen.retain(|(_, commit)| *commit == head);
        let Some(review) = pending.iter().find(|it| seen.insert((it.number, head.clone()))) else {
            return Ok(false);
        };
        self.take_turn(|turn| turn.renew_checks(review.number)).map(|()| true)
    }

    /// Runs the checks of a review in that state, or waits for whoever is running them.
    pub(crate) fn check(&self, review: &Review) -> Result<()> {
        if let Some(helper) = self.helper() {
            return helper.ask(&Errand::Check { review: review.number });
        }
        let _only_one = self.home.wait_for("check.lock")?;
        let due = self.take_turn(|turn| {
            let review = turn.still_checking(review)?;
            review.map(|review| Ok((turn.content(&review)?, review))).transpose()
        })?;
        let Some((content, mut review)) = due else { return Ok(()) };
        let is_wanted = {
            let review = review.clone();
            move || {
                self.take_turn(|turn| turn.still_checking(&review)).map_or(true, |it| it.is_some())
            }
        };
        let mut successor = None;
        match self
            .settings
            .checking
            .as_ref()
            .map(|it| (it, self.try_out(it, &mut review, &content, &is_wanted)))
        {
            None => {
                review.checks.clear();
                review.set_pending()
            }
            Some((checking, Ok(narrowed))) => successor = narrowed.map(|it| (it, checking)),
            Some((_, Err(Halt::Failed(error)))) => {
                Stop::Failed(error).into_refusal().apply_to(&mut review)
            }
            Some((_, Err(Halt::Abandoned | Halt::OutOfTime))) => return Ok(()),
        }
        self.take_turn(|turn| {
            if turn.still_checking(&review)?.is_none() {
                return Ok(());
            }
            let entry = turn.entry_of(&review)?.filter(|entry| entry.holds(&review));
            review.is_in_inbox = false;
            turn.store.atomically(|| {
                if let Some((successor, checking)) = successor {
                    turn.supersede(&mut review, successor, checking)?;
                }
                turn.store.keep_outputs(&review)?;
                turn.store.update(&review, Actor::Broker)
            })?;
            entry.map_or(Ok(()), |entry| turn.answer(&entry, &review))
        })
    }
}

impl Turn<'_> {
    /// Puts a pending patch in line again if its checks are not those of HEAD. One that does not fit
    /// HEAD stays as it is, since that may be only a look at another branch.
    fn renew_checks(&self, number: i64) -> Result<()> {
        let (mut review, head) = (self.store.review(number)?, self.git.snapshot_of_head()?);
        let due = self.broker.checks_due(&review, &self.store.changes(&review)?, &head.commit)?;
        if let Some(plan) =
            due.filter(|plan| review.state == State::Pending && !plan.checks.is_empty())
            && validate::again(self.broker, &review, &self.content(&review)?, &head).is_ok()
        {
            review.base = head.commit;
            review.await_checks(&plan);
            self.store.update(&review, Actor::Broker)?;
        }
        Ok(())
    }

    /// The review as it is stored, unless it has been decided, or its sender has taken it back.
    pub(super) fn still_checking(&self, review: &Review) -> Result<Option<Review>> {
        let stored = self.store.latest(&review.id)?;
        let stored = stored.filter(|it| it.number == review.number && it.state == State::Checking);
        let Some(stored) = stored else { return Ok(None) };
        if stored.is_in_inbox && self.entry_of(&stored)?.is_none() {
            self.broker.patch_dir.end_checking(&stored.id);
            return self.store.forget(&stored).map(|()| None);
        }
        Ok(Some(stored))
    }

    fn entry_of(&self, review: &Review) -> Result<Option<Arrival>> {
        let folder = self.broker.patch_dir.inbox()?;
        let entry = inbox::named(folder.path(), &review.source)
            .map_err(|it| folder.failure(folder.path(), it))?;
        Ok(entry.filter(|_| review.is_in_inbox))
    }
}
