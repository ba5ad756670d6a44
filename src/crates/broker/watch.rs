//! The running broker's background work.

use std::sync::mpsc::{self, SyncSender};
use std::time::{Duration, Instant};

use notify::{EventKind, RecursiveMode, Watcher};
use regraft_base::error::{Error, Result};
use regraft_base::threads::lock;

use super::Broker;
use super::claim::claim_inbox;
use super::deliver::Resume;
use super::intake::Checks;

/// A network share sends no events, and nothing tells of a change to the repository.
const RESCAN: Duration = Duration::from_secs(3);
/// The search for stale patches takes at most one part in this many of the time.
const STALE_CHECK_SHARE: u32 = 20;
const VERDICTS_TO_RESTORE: u32 = 1000;

/// Not while the same failure repeats.
pub fn log_once(round: Result<()>, last_failure: &mut Option<String>) {
    let failure = round.err().map(|error| error.in_one_line());
    if let Some(new) = &failure
        && failure != *last_failure
    {
        tracing::error!("{new}");
    }
    *last_failure = failure;
}

impl Broker {
    /// Returns only if the broker cannot go on. Every step is safe to interrupt, so the process can
    /// end at any time.
    pub(super) fn watch(&self, wake_checks: &SyncSender<()>) -> Error {
        let (wake, woken) = mpsc::sync_channel(1);
        let mut watcher = self.watch_inbox(wake.clone());
        let mut last_failure = None;
        let mut resume = Resume::All;
        let mut next_stale_check = Instant::now();
        loop {
            if let Err(error) = self.require_intact() {
                return error;
            }
            let round = self.round(resume, &mut next_stale_check);
            let _ = wake_checks.try_send(());
            log_once(round, &mut last_failure);
            resume = Resume::Due;
            if woken.recv_timeout(RESCAN).is_err() && !self.patch_dir.has_brokers_mark() {
                // The directory was cleaned away, and the watch with it.
                drop(watcher);
                watcher = self.watch_inbox(wake.clone());
            }
        }
    }

    fn round(&self, resume: Resume, next_stale_check: &mut Instant) -> Result<()> {
        self.take_turn(|turn| turn.resume_deliveries(resume))?;
        if resume == Resume::All || !self.patch_dir.has_brokers_mark() {
            *lock(&self.claim_on_inbox) = claim_inbox(&self.patch_dir, self.home.path())?;
            self.restore_verdicts(VERDICTS_TO_RESTORE)?;
            self.patch_dir.leave_brokers_mark()?;
        }
        self.take_in(Checks::BeforeItsVerdict)?;
        let start = Instant::now();
        if start >= *next_stale_check {
            self.update_staleness()?;
            *next_stale_check = start + start.elapsed() * STALE_CHECK_SHARE;
        }
        Ok(())
    }

    /// `None` if events cannot be had, in which case the rescans have to do.
    fn watch_inbox(&self, wake: SyncSender<()>) -> Option<impl Watcher + use<>> {
        let on_event = move |event: notify::Result<notify::Event>| {
            // Our own reading of the inbox is an event too.
            if event.is_ok_and(|it| matches!(it.kind, EventKind::Create(_) | EventKind::Modify(_)))
            {
                let _ = wake.try_send(());
            }
        };
        let mut watcher = notify::recommended_watcher(on_event).ok()?;
        watcher.watch(self.patch_dir.inbox().ok()?.path(), RecursiveMode::NonRecursive).ok()?;
        Some(watcher)
    }
}
