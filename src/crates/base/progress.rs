//! How far a long run has come, for another thread to display.

use std::fmt;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

#[derive(Debug, Default)]
pub struct Progress {
    stage: Mutex<(&'static str, usize)>,
    done: AtomicUsize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Snapshot {
    pub stage: &'static str,
    pub done: usize,
    pub total: usize,
}

impl fmt::Display for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self { stage: "", .. } => f.write_str("starting"),
            Self { stage, total: 0, .. } => f.write_str(stage),
            Self { stage, done, total } => write!(f, "{stage}, {done} of {total}"),
        }
    }
}

impl Progress {
    pub fn begin(&self, stage: &'static str, total: usize) {
        self.done.store(0, Ordering::Relaxed);
        *self.stage.lock().unwrap_or_else(|poisoned| poisoned.into_inner()) = (stage, total);
    }

    pub fn advance(&self) {
        self.done.fetch_add(1, Ordering::Relaxed);
    }

    pub fn reach(&self, done: usize) {
        self.done.store(done, Ordering::Relaxed);
    }

    pub fn snapshot(&self) -> Snapshot {
        let (stage, total) = *self.stage.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        Snapshot { stage, done: self.done.load(Ordering::Relaxed).min(total), total }
    }
}
