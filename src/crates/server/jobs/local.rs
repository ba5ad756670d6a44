//! The default queue: the store itself.
//!
//! A worker holds a file lock while it runs a job. The kernel frees that when the process dies, so
//! whoever gets the lock knows that no open job is running, and there is no lease to wait out.

use std::fs::File;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use regraft_base::error::Result;

use super::worker::{Claim, Queue};
use super::{JobId, Ledger};
use crate::proposal::Product;

/// The queue also polls, since no signal tells of a job that another server adds to the store.
const LOOK_EVERY: Duration = Duration::from_millis(500);

pub struct LocalQueue {
    pub ledger: Arc<Ledger>,
    pub turn: File,
}

impl Queue for LocalQueue {
    fn claim(&mut self) -> Result<Option<Claim>> {
        let _ = self.turn.unlock();
        let mark = self.ledger.signal.mark();
        let next = self.ledger.queued()?.into_iter().next();
        // Where the file system has no locks, a job may run twice, and still ends once.
        let is_taken = || matches!(self.turn.try_lock(), Err(std::fs::TryLockError::WouldBlock));
        let job = match next {
            Some(job) if !is_taken() => job,
            _ => {
                self.ledger.signal.wait(mark, LOOK_EVERY);
                return Ok(None);
            }
        };
        let store = self.ledger.store();
        let Some(task) = store.task(&job.id)? else { return Ok(None) };
        store.count_attempt(&job.id)?;
        Ok(Some(Claim { id: job.id, task, attempt: job.attempts + 1, checkout: None }))
    }

    fn report(&mut self, id: &JobId, activity: &str) -> ControlFlow<()> {
        self.ledger.report(id, activity)
    }

    fn finish(&mut self, id: &JobId, product: Product) -> Result<()> {
        self.ledger.finish(id, product)
    }

    fn give_back(&mut self, _id: &JobId, _reason: Option<&str>) -> Result<()> {
        let _ = self.turn.unlock();
        Ok(())
    }
}
