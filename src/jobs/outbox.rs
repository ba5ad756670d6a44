//! Gets each patch into the inbox, keeps it there until the broker answers, and knows the answer.

use std::time::{Duration, Instant};

use rustc_hash::{FxHashMap, FxHashSet};

use super::store::{Store, ago};
use super::{JobId, Ledger};
use crate::error::Result;
use crate::error::jobs::JobError;
use crate::exchange::{State, Verdict};
use crate::patch::PatchId;
use crate::proposal::{Digest, PatchFacts, Pending, Product};

/// An older patch is no longer what an agent is working on.
const CURRENT_FOR: Duration = Duration::from_hours(24);
/// A running broker answers a patch of common size well within this.
const VERDICT_TAKES: Duration = Duration::from_secs(3);
const LOOK_EVERY: Duration = Duration::from_millis(50);

#[derive(Debug)]
pub struct PatchRecord {
    pub id: PatchId,
    pub title: String,
    pub supersedes: Option<PatchId>,
    pub(super) made: i64,
    pub(super) is_due: bool,
    /// `None` until the broker has seen the patch.
    pub verdict: Option<Verdict>,
}

impl PatchRecord {
    pub fn state(&self) -> Option<State> {
        self.verdict.as_ref().map(|verdict| verdict.state)
    }

    /// Whether a person has yet to decide on it.
    pub fn is_pending(&self) -> bool {
        matches!(self.state(), None | Some(State::Pending))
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
    /// The copy comes first and the inbox last, so that a crash at any point leaves either a job to
    /// run again, or a patch that is due.
    pub(super) fn deliver(
        &self,
        store: &Store,
        job: &JobId,
        digest: &Digest,
        text: &str,
        is_unread: bool,
    ) -> Result<()> {
        let facts = digest.patch().expect("only a patch is delivered");
        let id = &facts.id;
        let kept = self.admit(store, facts).and_then(|()| self.patches.keep_copy(id, &[text]));
        if let Err(error) = kept {
            return store.end_job(job, Some(&Product::failure(error).digest), is_unread).map(drop);
        }
        let was_known = store.patch(id)?.is_some();
        let is_first = store.atomically(|| {
            let is_first = store.end_job(job, Some(digest), is_unread)?;
            if is_first { store.add_patch(facts).map(|()| true) } else { Ok(false) }
        })?;
        if !is_first {
            return Ok(());
        }
        match self.patches.patch_dir.publish(id, &[text]) {
            Ok(_) => store.mark_delivered(id),
            Err(error) => store.atomically(|| {
                store.replace_digest(job, &Product::failure(error).digest)?;
                if was_known { Ok(()) } else { store.forget_patch(id) }
            }),
        }
    }

    /// A patch that takes the place of a pending one adds nothing to review.
    fn admit(&self, store: &Store, facts: &PatchFacts) -> Result<()> {
        let mut all = store.patches()?;
        all.iter_mut().filter(|it| it.is_pending()).try_for_each(|it| self.refresh(store, it))?;
        let included = PatchRecord::included(&all);
        let tops = all.iter().filter(|it| it.is_pending() && !included.contains(&it.id));
        let others = tops.filter(|it| Some(&it.id) != facts.supersedes.as_ref());
        let is_repeat = all.iter().any(|it| it.id == facts.id && it.is_pending());
        match is_repeat || others.count() < self.limits.pending_patches {
            true => Ok(()),
            false => Err(JobError::TooManyPending(self.limits.pending_patches).into()),
        }
    }

    /// Delivers what is due, and again what has vanished with no verdict.
    pub(super) fn deliver_missing(&self) -> Result<()> {
        let store = self.store();
        let patch_dir = &self.patches.patch_dir;
        for mut patch in store.unjudged_patches()? {
            // In this order, since the broker writes its verdict before it empties the inbox.
            let is_waiting = patch_dir.is_in_inbox(&patch.id);
            self.refresh(&store, &mut patch)?;
            if !patch.is_due && (is_waiting || patch.verdict.is_some()) {
                continue;
            }
            let Ok(copy) = self.patches.read_copy(&patch.id) else {
                tracing::warn!("{} has vanished, and so has its copy", patch.id);
                store.forget_patch(&patch.id)?;
                continue;
            };
            patch_dir.publish(&patch.id, &[copy.text()])?;
            store.mark_delivered(&patch.id)?;
            tracing::info!("delivered {} again", patch.id);
        }
        Ok(())
    }

    fn refresh(&self, store: &Store, patch: &mut PatchRecord) -> Result<()> {
        let patch_dir = &self.patches.patch_dir;
        let is_waiting = patch.is_due || patch_dir.is_in_inbox(&patch.id);
        let Some(verdict) = patch_dir.verdict(&patch.id) else { return Ok(()) };
        // Sent again, such a patch gets a new review, and this verdict is of the last one.
        let is_outdated = is_waiting && matches!(verdict.state, State::Stale | State::Reverted);
        if !is_outdated && patch.verdict.as_ref() != Some(&verdict) {
            store.set_verdict(&verdict)?;
            patch.verdict = Some(verdict);
        }
        Ok(())
    }

    /// What a step that makes a patch builds on. `None` if that patch was merged.
    pub fn base_for_step(&self, id: &str) -> Result<Option<Pending>> {
        match self.patches.pending(id)? {
            Some(base) if base.depth() >= self.limits.stack_depth => {
                Err(JobError::TooDeep { id: id.to_owned(), steps: base.depth() }.into())
            }
            base => Ok(base),
        }
    }

    /// `None` for one that no job made, or that was withdrawn.
    pub fn patch(&self, id: &PatchId) -> Result<Option<PatchRecord>> {
        let store = self.store();
        let Some(mut patch) = store.patch(id)? else { return Ok(None) };
        self.refresh(&store, &mut patch).map(|()| Some(patch))
    }

    /// Like [`Self::patch`], and gives a broker the time to answer a patch that was just made.
    pub fn patch_once_judged(
        &self,
        id: &PatchId,
        deadline: Instant,
    ) -> Result<Option<PatchRecord>> {
        loop {
            let patch = self.patch(id)?;
            let is_soon = |it: &PatchRecord| it.verdict.is_none() && it.made > ago(VERDICT_TAKES);
            let goes_on = patch.as_ref().is_some_and(is_soon)
                && self.patches.patch_dir.has_verdicts_folder()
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
        all.iter_mut().try_for_each(|patch| self.refresh(&store, patch))?;
        Ok(all)
    }

    /// The last patch, while it is still one to build on.
    pub fn current_patch(&self) -> Result<Option<PatchId>> {
        let store = self.store();
        let latest = store.latest_patch()?.filter(|patch| patch.made > ago(CURRENT_FOR));
        let Some(mut patch) = latest else { return Ok(None) };
        self.refresh(&store, &mut patch)?;
        Ok((patch.is_pending() || patch.state() == Some(State::Refused)).then_some(patch.id))
    }

    /// Takes back a patch that the broker has not seen.
    pub fn withdraw(&self, id: &PatchId) -> Result<()> {
        let store = self.store();
        let mut patch = store.patch(id)?.ok_or_else(|| JobError::Unknown { id: id.to_string() })?;
        self.refresh(&store, &mut patch)?;
        if patch.verdict.is_none() && !self.patches.patch_dir.withdraw(id) {
            self.refresh(&store, &mut patch)?;
        }
        match patch.verdict {
            Some(_) => Err(JobError::UnderReview { id: id.to_string() }.into()),
            None => store.forget_patch(id),
        }
    }
}
