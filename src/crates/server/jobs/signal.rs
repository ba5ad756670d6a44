//! Wakes the threads that wait for jobs to change, and tells them when to stop.

use std::sync::{Condvar, Mutex};
use std::time::Duration;

use regraft_base::threads::lock;

#[derive(Debug, Default)]
pub struct Signal {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Debug, Default)]
struct State {
    changes: u64,
    is_stopped: bool,
}

/// Taken before a look at the jobs, so that no change between the look and the wait is missed.
#[derive(Clone, Copy, Debug)]
pub struct Mark(u64);

impl Signal {
    pub fn mark(&self) -> Mark {
        Mark(lock(&self.state).changes)
    }

    pub fn raise(&self) {
        lock(&self.state).changes += 1;
        self.changed.notify_all();
    }

    pub fn stop(&self) {
        lock(&self.state).is_stopped = true;
        self.changed.notify_all();
    }

    pub fn is_stopped(&self) -> bool {
        lock(&self.state).is_stopped
    }

    /// Until a change since `mark`, a stop, or the end of `limit`.
    pub fn wait(&self, mark: Mark, limit: Duration) {
        self.wait_while(limit, |state| state.changes == mark.0);
    }

    /// Until a stop, or the end of `limit`.
    pub fn sleep(&self, limit: Duration) {
        self.wait_while(limit, |_| true);
    }

    fn wait_while(&self, limit: Duration, holds: impl Fn(&State) -> bool) {
        let goes_on = |state: &mut State| !state.is_stopped && holds(state);
        drop(self.changed.wait_timeout_while(lock(&self.state), limit, goes_on));
    }
}
