//! Writes verdicts, so that an agent learns what became of its patch.

use regraft_base::error::Result;
use regraft_base::secrets::mask_output;
use regraft_host::exchange::Verdict;

use super::record::Review;
use super::{Broker, Turn};

/// The reason and a check's output together fit what an agent is shown of a verdict.
const VERDICT_BYTES: usize = 900;
const MIN_GIST_BYTES: usize = 250;

impl Broker {
    /// Temporary folders get cleaned, and an agent may ask about a patch long after.
    pub(super) fn restore_verdicts(&self, closed: u32) -> Result<()> {
        self.take_turn(|turn| {
            let reviews = turn.store.queue(closed)?;
            let mut missing = reviews.iter().filter(|it| self.patch_dir.verdict(&it.id).is_none());
            missing.try_for_each(|review| turn.store.set_verdict_due(review, true))
        })
    }
}

impl Turn<'_> {
    pub(super) fn announce(&self) -> Result<()> {
        // The latest first, so that a verdict never names a patch that has none yet.
        for review in self.store.with_verdict_due()?.into_iter().rev() {
            let sources = self.store.sources_of(&review.id)?;
            self.broker.patch_dir.publish_verdict(&verdict_of(&review), &sources)?;
            self.store.set_verdict_due(&review, false)?;
        }
        Ok(())
    }
}

fn verdict_of(review: &Review) -> Verdict {
    let (mut reason, next_step) = (review.reason.clone(), review.next_step.clone());
    let worst =
        review.checks.iter().filter(|it| !it.after.passed()).min_by_key(|it| it.worse.is_none());
    let room = VERDICT_BYTES.saturating_sub(reason.len()).max(MIN_GIST_BYTES);
    if let Some(gist) =
        worst.filter(|_| review.tells_of_its_checks()).and_then(|it| it.after.gist(room))
    {
        reason = format!("{reason} {gist}");
    }
    // A reason can quote a file, git or a forge.
    let reason = mask_output(&reason).into_owned();
    let mut verdict = Verdict::new(review.id.clone(), review.state, reason, next_step);
    verdict.code = review.code.clone();
    verdict.source = review.source.clone();
    verdict.commit = review.commit().map(str::to_owned);
    verdict.branch = review.branch().map(str::to_owned);
    verdict.url = review.url().map(str::to_owned);
    verdict.narrowed_to = review.narrowed_to.clone();
    verdict
}
