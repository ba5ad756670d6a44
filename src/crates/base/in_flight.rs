//! The files that this process is working on, so that a crash can be pinned on one of them.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;
use std::time::{Duration, Instant};

use crate::threads::lock;

const MAX_OWN_BYTES: usize = 200;

static IS_TRACKED: AtomicBool = AtomicBool::new(false);
/// The oldest first.
static FILES: Mutex<Vec<(Arc<str>, Instant)>> = Mutex::new(Vec::new());

thread_local! {
    /// The end of this thread's file's path, and its length. It needs no lock and no allocation.
    static OWN: Cell<([u8; MAX_OWN_BYTES], usize)> = const { Cell::new(([0; _], 0)) };
}

/// For a signal handler. The bytes are printable ASCII.
pub fn with_own_file(use_path: impl FnOnce(&[u8])) {
    let (mut path, length) = OWN.get();
    path.iter_mut().filter(|byte| !matches!(byte, b' '..=b'~')).for_each(|byte| *byte = b'?');
    if length > 0 {
        use_path(&path[..length]);
    }
}

/// Until this is called, [`enter`] takes no lock.
pub fn track() {
    IS_TRACKED.store(true, Ordering::Relaxed);
}

#[must_use = "the file counts as done once this is dropped"]
pub struct Entered(Option<Arc<str>>);

pub fn enter(path: &str) -> Entered {
    let mut own = [0; MAX_OWN_BYTES];
    let end = &path.as_bytes()[path.len().saturating_sub(MAX_OWN_BYTES)..];
    own[..end.len()].copy_from_slice(end);
    OWN.set((own, end.len()));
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
        OWN.set(([0; _], 0));
        // A panic leaves its file on the list, to be named.
        if let Some(own) = self.0.take()
            && !thread::panicking()
        {
            files().retain(|(path, _)| !Arc::ptr_eq(path, &own));
        }
    }
}

fn files() -> MutexGuard<'static, Vec<(Arc<str>, Instant)>> {
    lock(&FILES)
}
