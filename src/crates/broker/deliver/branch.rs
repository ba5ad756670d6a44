//! Moves local branches.

use regraft_base::error::Result;
use regraft_host::exchange::State;

use super::{Outcome, Uninterrupted};
use crate::git::FastForward;
use crate::record::Delivery;
use crate::{BrokerError, Turn};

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
        let merge = FastForward { branch: target.into(), from: parent.into(), to: commit.into() };
        self.git.fast_forward(&merge, || {
            self.uninterrupted.get_or_init(Uninterrupted::begin);
        })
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
                " It was not merged, since {obstacle}. Once that is dealt with, `git merge --no-overwrite-ignore {}` merges it.",
                delivery.branch
            )
        });
        Ok(Outcome { state: State::Branched, reason: place + &why.unwrap_or_default() })
    }

    /// Makes the patch's own branch, or advances it by a revert.
    pub(super) fn set_branch(&self, commit: &str, delivery: &Delivery) -> Result<()> {
        let lock = self.git.lock()?;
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
        let name = format!("refs/heads/{}", delivery.branch);
        self.git.move_ref(&name, call.arg(&delivery.branch).arg(commit), &lock)
    }
}

fn short(commit: &str) -> &str {
    commit.get(..12).unwrap_or(commit)
}
