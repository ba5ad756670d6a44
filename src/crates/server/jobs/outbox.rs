//! Gets each patch into the inbox, and keeps it there until the broker answers.

use regraft_base::error::{Result, UserError};
use regraft_host::exchange::State;

use super::store::Store;
use super::{JobId, Ledger, PatchRecord};
use crate::proposal::{Digest, PatchFacts, Product};

#[derive(Debug, thiserror::Error)]
#[error("the limit of patches that wait for review is reached, at {0}")]
struct TooManyPending(usize);

impl UserError for TooManyPending {
    fn remedy(&self) -> String {
        "No patch was made. Build on a pending patch with on_patch, or stop until a person has \
         reviewed some; job_status {} lists them. The limit is --max-pending."
            .into()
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
    ) -> Result<()> {
        let facts = digest.patch().expect("only a patch is delivered");
        let id = &facts.id;
        let kept = self.admit(store, facts).and_then(|()| self.patches.keep_copy(id, &[text]));
        if let Err(error) = kept {
            return store.end_job(job, Some(&Product::failure(error).digest)).map(drop);
        }
        let earlier = store.patch(id)?;
        let was_known = earlier.is_some();
        // A rejected diff stays rejected, even if the patch directory has lost the verdict.
        let rejection = earlier.and_then(|it| it.verdict).filter(|it| it.state == State::Rejected);
        let is_first = store.atomically(|| {
            let is_first = store.end_job(job, Some(digest))?;
            if is_first {
                store.add_patch(id, &facts.title, facts.supersedes.as_ref())?;
                rejection.iter().try_for_each(|verdict| store.set_verdict(verdict))?;
            }
            Ok(is_first)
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
            false => Err(TooManyPending(self.limits.pending_patches).into()),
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
}
