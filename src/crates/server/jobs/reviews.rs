//! Where each patch stands with the broker, and with the agent that made it.

use std::iter;
use std::time::{Duration, Instant};

use regraft_base::error::{Blame, Result, UserError};
use regraft_base::patch::PatchId;
use regraft_host::exchange::{State, Verdict};
use rustc_hash::{FxHashMap, FxHashSet};

use super::ledger::LedgerError;
use super::store::{Store, ago};
use super::{JobId, Ledger};
use crate::proposal::{Digest, Pending};

/// An older patch is no longer what an agent is working on.
const CURRENT_FOR: Duration = Duration::from_hours(24);
/// A running broker answers a patch of common size well within this.
const VERDICT_TAKES: Duration = Duration::from_secs(3);
const LOOK_EVERY: Duration = Duration::from_millis(50);

#[derive(Debug, thiserror::Error)]
enum ReviewError {
    #[error("{id} already holds {steps} steps, which is the limit for one review")]
    TooDeep { id: String, steps: usize },
    #[error("{id} cannot be withdrawn, since the broker has it as {}", .state.name())]
    UnderReview { id: String, state: State },
    #[error("{id} was withdrawn")]
    Withdrawn { id: String },
}

impl UserError for ReviewError {
    fn remedy(&self) -> String {
        let remedy = match self {
            Self::TooDeep { .. } => "Stop until a person has reviewed that patch, then go on.",
            Self::UnderReview { state: State::Pending, .. } => {
                "Ask a person to reject it, or build on it with on_patch."
            }
            Self::UnderReview { .. } => "That is decided, and only a person can undo it. Go on.",
            Self::Withdrawn { .. } => "Leave out on_patch, or make that patch again first.",
        };
        remedy.into()
    }

    fn blame(&self) -> Blame {
        match self {
            Self::TooDeep { .. } | Self::Withdrawn { .. } => Blame::choice("on_patch"),
            Self::UnderReview { .. } => Blame::choice("cancel"),
        }
    }
}

#[derive(Debug)]
pub struct PatchRecord {
    pub id: PatchId,
    pub title: String,
    pub supersedes: Option<PatchId>,
    pub(super) made: i64,
    pub(super) is_due: bool,
    pub(super) is_cancelled: bool,
    /// `None` until the broker has seen the patch.
    pub verdict: Option<Verdict>,
}

impl PatchRecord {
    pub fn state(&self) -> Option<State> {
        self.verdict.as_ref().map(|verdict| verdict.state)
    }

    /// Whether a person has yet to decide on it.
    pub fn is_pending(&self) -> bool {
        matches!(self.state(), None | Some(State::Checking | State::Pending))
            && !self.is_withdrawn()
    }

    /// A cancelled patch is back in play if the broker takes it up after all.
    pub fn is_withdrawn(&self) -> bool {
        self.is_cancelled && self.can_be_withdrawn()
    }

    fn can_be_withdrawn(&self) -> bool {
        matches!(self.state(), None | Some(State::Checking | State::Refused | State::Stale))
    }

    fn builds_on(&self, base: &PatchId, all: &[Self]) -> bool {
        let below = |it: &&Self| all.iter().find(|other| it.supersedes.as_ref() == Some(&other.id));
        iter::successors(Some(self), below).take(all.len()).any(|it| it.id == *base)
    }

    /// The patches that a later, pending one includes.
    pub fn included(all: &[Self]) -> FxHashSet<&PatchId> {
        let bases: FxHashMap<_, _> =
            all.iter().filter_map(|it| Some((&it.id, it.supersedes.as_ref()?))).collect();
        let mut included = FxHashSet::default();
        for mut id in all.iter().filter(|it| it.is_pending()).map(|it| &it.id) {
            while let Some(base) = bases.get(id).filter(|base| included.insert(**base)) {
                id = base;
            }
        }
        included
    }
}

impl Ledger {
    pub(super) fn refresh(&self, store: &Store, patch: &mut PatchRecord) -> Result<()> {
        let patch_dir = &self.patches.patch_dir;
        let is_waiting = patch.is_due || patch_dir.is_in_inbox(&patch.id);
        let Some(verdict) = patch_dir.verdict(&patch.id) else { return Ok(()) };
        // Sent again, such a patch gets a new review, and this verdict is of the last one.
        let is_outdated = is_waiting && matches!(verdict.state, State::Stale | State::Reverted);
        if is_outdated || patch.verdict.as_ref() == Some(&verdict) {
            return Ok(());
        }
        if let Some(narrowed) = &verdict.narrowed_to {
            self.adopt(store, narrowed, patch)?;
        }
        // It is no answer yet, and the patch must be delivered again if it vanishes.
        if verdict.state != State::Checking {
            store.set_verdict(&verdict)?;
        }
        patch.verdict = Some(verdict);
        Ok(())
    }

    /// Takes a patch that the broker has made in the place of `replaced` for one of the agent's own.
    fn adopt(&self, store: &Store, id: &PatchId, replaced: &PatchRecord) -> Result<()> {
        let (None, Ok(copy)) = (store.patch(id)?, self.patches.read_copy(id)) else {
            return Ok(());
        };
        self.patches.keep_copy(id, &[copy.text()])?;
        store.add_patch(id, &replaced.title, Some(&replaced.id))?;
        self.patches
            .patch_dir
            .verdict(id)
            .iter()
            .try_for_each(|verdict| store.set_verdict(verdict))?;
        store.mark_delivered(id)
    }

    /// What `on_patch` names: a patch, or the job that made one. `None` if it was merged.
    pub fn base(&self, given: &str) -> Result<Option<Pending>> {
        let made = JobId::parse(given).map(|job| self.store().call_and_digest(&job)).transpose()?;
        let digest = made.and_then(|(_, digest)| digest);
        let id = digest.as_ref().and_then(Digest::patch).map(|facts| facts.id.clone());
        let record = id.or_else(|| PatchId::parse(given)).map(|id| self.patch(&id)).transpose()?;
        match record.flatten() {
            Some(it) if it.is_withdrawn() => {
                Err(ReviewError::Withdrawn { id: it.id.to_string() }.into())
            }
            Some(it) => self.patches.pending_with(&it.id, it.verdict),
            // The command line's patches have no record.
            None => {
                self.patches.pending(given).map_err(|error| match self.unknown("on_patch", given) {
                    slip @ LedgerError::Unknown { nearest: Some(_), .. } => slip.into(),
                    _ => error,
                })
            }
        }
    }

    /// Like [`Self::base`], for a step that makes a patch.
    pub fn base_for_step(&self, given: &str) -> Result<Option<Pending>> {
        match self.base(given)? {
            Some(base) if base.depth() >= self.limits.stack_depth => {
                Err(ReviewError::TooDeep { id: base.id.to_string(), steps: base.depth() }.into())
            }
            base => Ok(base),
        }
    }

    /// `None` for one that no job made.
    pub fn patch(&self, id: &PatchId) -> Result<Option<PatchRecord>> {
        let store = self.store();
        let Some(mut patch) = store.patch(id)? else { return Ok(None) };
        self.refresh(&store, &mut patch).map(|()| Some(patch))
    }

    /// Like [`Self::patch`], and gives a broker the time to answer a patch that was just made, or
    /// that it is checking.
    pub fn patch_once_judged(
        &self,
        id: &PatchId,
        deadline: Instant,
    ) -> Result<Option<PatchRecord>> {
        loop {
            let patch = self.patch(id)?;
            let is_soon = |it: &PatchRecord| {
                let is_new = it.verdict.is_none() && it.made > ago(VERDICT_TAKES);
                !it.is_cancelled && (is_new || it.state() == Some(State::Checking))
            };
            let goes_on = patch.as_ref().is_some_and(is_soon)
                && self.patches.patch_dir.has_brokers_mark()
                && Instant::now() < deadline
                && !self.signal.is_stopped();
            if !goes_on {
                return Ok(patch);
            }
            self.signal.sleep(LOOK_EVERY);
        }
    }

    /// The latest first.
    pub fn all_patches(&self) -> Result<Vec<PatchRecord>> {
        let store = self.store();
        let mut all = store.patches()?;
        // The first look may adopt narrowed patches.
        all.iter_mut().try_for_each(|patch| self.refresh(&store, patch))?;
        let adopted = store
            .patches()?
            .into_iter()
            .take_while(|it| all.first().is_none_or(|known| known.id != it.id));
        Ok(adopted.collect::<Vec<_>>().into_iter().chain(all).collect())
    }

    /// The last patch, while it is still one to build on.
    pub fn current_patch(&self) -> Result<Option<PatchId>> {
        let store = self.store();
        let latest = store.latest_patch()?.filter(|patch| patch.made > ago(CURRENT_FOR));
        let Some(mut patch) = latest else { return Ok(None) };
        self.refresh(&store, &mut patch)?;
        let narrowed = patch.verdict.as_ref().and_then(|it| it.narrowed_to.as_ref());
        let patch = narrowed.map(|id| store.patch(id)).transpose()?.flatten().unwrap_or(patch);
        Ok(patch.is_pending().then_some(patch.id))
    }

    /// Takes back a patch that no person has been shown, or gives up one that failed. Returns the
    /// pending patch that still includes it, if there is one.
    pub fn withdraw(&self, id: &PatchId) -> Result<Option<PatchId>> {
        let mut patch = self.patch(id)?.ok_or_else(|| self.unknown("id", id.as_str()))?;
        let store = self.store();
        if patch.can_be_withdrawn() {
            // Before the last look at the verdict: the broker drops a patch whose file has gone.
            self.patches.patch_dir.withdraw(id)?;
            self.refresh(&store, &mut patch)?;
        }
        if !patch.can_be_withdrawn()
            && let Some(state) = patch.state()
        {
            return Err(ReviewError::UnderReview { id: id.to_string(), state }.into());
        }
        store.mark_cancelled(id)?;
        let all = store.patches()?;
        let mut pending = all.iter().filter(|it| it.is_pending());
        Ok(pending.find(|top| top.builds_on(id, &all)).map(|top| top.id.clone()))
    }
}
