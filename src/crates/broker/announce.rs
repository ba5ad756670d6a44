//! Writes verdicts, so that an agent learns what became of its patch.

use regraft_base::error::Result;
use regraft_base::secrets::mask_output;
use regraft_host::exchange::Verdict;

use super::record::Review;
use super::{Broker, CheckReport, Turn};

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
        for review in self.store.with_verdict_due()? {
            let sources = self.store.sources_of(&review.id)?;
            self.broker.patch_dir.publish_verdict(&verdict_of(&review), &sources)?;
            self.store.set_verdict_due(&review, false)?;
        }
        Ok(())
    }
}

fn verdict_of(review: &Review) -> Verdict {
    let (mut reason, next_step) = (review.reason.clone(), review.next_step.clone());
    let check = review.check.as_ref().filter(|check| reason.ends_with(&check.outcome()));
    if let Some(output) = check.and_then(CheckReport::last_words) {
        reason = format!("{reason} Its output ends:\n{output}");
    }
    // A reason can quote a file, git or a forge.
    let reason = mask_output(&reason).into_owned();
    let mut verdict = Verdict::new(review.id.clone(), review.state, reason, next_step);
    verdict.code = review.code.clone();
    verdict.source = review.source.clone();
    verdict.commit = review.commit().map(str::to_owned);
    verdict.branch = review.branch().map(str::to_owned);
    verdict.url = review.url().map(str::to_owned);
    verdict
}
