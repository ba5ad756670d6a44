//! Moves local branches.

use std::thread;
use std::time::Duration;

use super::Outcome;
use crate::broker::Turn;
use crate::broker::record::Delivery;
use crate::error::{BrokerError, Result};
use crate::exchange::State;

const LOCK_RETRIES: u32 = 10;
const LOCK_WAIT: Duration = Duration::from_millis(300);
/// The flags also undo whatever the user's git settings add to a merge.
const FAST_FORWARD: &[&str] = &[
    "merge",
    "--quiet",
    "--ff-only",
    "--no-overwrite-ignore",
    "--no-autostash",
    "--no-squash",
    "--no-verify-signatures",
];

impl Turn<'_> {
    pub(super) fn merge_or_branch(
        &self,
        target: Option<&str>,
        commit: &str,
        delivery: &Delivery,
    ) -> Result<Outcome> {
        let obstacle = match target {
            None => "no branch is checked out".to_owned(),
            Some(target) => match self.fast_forward(target, commit, &delivery.parent)? {
                Err(obstacle) => obstacle,
                Ok(()) => {
                    let reason = format!("It is on {target}, as {}.", short(commit));
                    return Ok(Outcome { state: State::Merged, reason });
                }
            },
        };
        self.leave_on_branch(commit, delivery, Some(&obstacle))
    }

    /// The inner error says what stands in the way.
    fn fast_forward(
        &self,
        target: &str,
        commit: &str,
        parent: &str,
    ) -> Result<std::result::Result<(), String>> {
        let tip = self.git.tip_of(target)?.unwrap_or_default();
        if tip != parent {
            let is_done = self.git.is_in_history(commit, &tip)?;
            return Ok(if is_done {
                Ok(())
            } else {
                Err(format!("{target} has moved since the approval"))
            });
        }
        if self.git.checked_out_branch()?.as_deref() != Some(target) {
            return Ok(Err(format!("{target} is no longer checked out")));
        }
        let merge = || self.git.call(FAST_FORWARD).arg(commit).holding(&self.lock)?.attempt();
        let mut merged = merge()?;
        // Editors take git's lock for a moment, whenever a file changes.
        for _ in 0..LOCK_RETRIES {
            if merged.as_ref().is_err_and(|complaint| complaint.contains(".lock")) {
                thread::sleep(LOCK_WAIT);
                merged = merge()?;
            }
        }
        Ok(merged.map(drop).map_err(|complaint| format!("git says: {complaint}")))
    }

    pub(super) fn leave_on_branch(
        &self,
        commit: &str,
        delivery: &Delivery,
        obstacle: Option<&str>,
    ) -> Result<Outcome> {
        self.set_branch(commit, delivery)?;
        let place = format!("It is on the branch {}, as {}.", delivery.branch, short(commit));
        let why = obstacle.map(|obstacle| {
            format!(
                " It was not merged, since {obstacle}. `git merge {}` merges it.",
                delivery.branch
            )
        });
        Ok(Outcome { state: State::Branched, reason: place + &why.unwrap_or_default() })
    }

    /// Makes the patch's own branch, or advances it by a revert.
    pub(super) fn set_branch(&self, commit: &str, delivery: &Delivery) -> Result<()> {
        let mut call = self.git.call(&["branch", "--quiet", "--no-track"]);
        match self.git.tip_of(&delivery.branch)? {
            None => {}
            Some(tip) if tip == delivery.parent => call = call.arg("--force"),
            Some(tip) if self.git.is_in_history(commit, &tip)? => return Ok(()),
            Some(_) => {
                let message = format!("{} holds other work", delivery.branch);
                return Err(BrokerError::Git { command: "branch".into(), message }.into());
            }
        }
        call.arg(&delivery.branch).arg(commit).holding(&self.lock)?.run().map(drop)
    }
}

fn short(commit: &str) -> &str {
    commit.get(..12).unwrap_or(commit)
}
