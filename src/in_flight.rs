//! The files that this process is working on, so that a crash can be pinned on one of them.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;
use std::time::{Duration, Instant};

use crate::threads::lock;

static IS_TRACKED: AtomicBool = AtomicBool::new(false);
/// The oldest first.
static FILES: Mutex<Vec<(Arc<str>, Instant)>> = Mutex::new(Vec::new());

/// Until this is called, [`enter`] costs nothing.
pub fn track() {
    IS_TRACKED.store(true, Ordering::Relaxed);
}

#[must_use = "the file counts as done once this is dropped"]
pub struct Entered(Option<Arc<str>>);

pub fn enter(path: &str) -> Entered {
    let path = IS_TRACKED.load(Ordering::Relaxed).then(|| Arc::<str>::from(path));
    if let Some(path) = &path {
        files().push((path.clone(), Instant::now()));
    }
    Entered(path)
}

/// Those that have taken `long` or more.
pub fn slow(long: Duration) -> Vec<String> {
    let files = files();
    let slow = files.iter().filter(|(_, since)| since.elapsed() >= long);
    slow.map(|(path, _)| path.to_string()).collect()
}

/// The slow ones, or else all.
pub fn suspects(long: Duration) -> Vec<String> {
    Some(slow(long)).filter(|slow| !slow.is_empty()).unwrap_or_else(|| slow(Duration::ZERO))
}

impl Drop for Entered {
    fn drop(&mut self) {
        // A panic leaves its file on the list, to be named.
        if let Some(own) = self.0.take().filter(|_| !thread::panicking()) {
            files().retain(|(path, _)| !Arc::ptr_eq(path, &own));
        }
    }
}

fn files() -> MutexGuard<'static, Vec<(Arc<str>, Instant)>> {
    lock(&FILES)
}
