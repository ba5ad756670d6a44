//! Waits for what another process does in its own time.

use std::fmt::Debug;
use std::thread;
use std::time::{Duration, Instant};

/// Only ends a test that would hang.
const PATIENCE: Duration = Duration::from_secs(120);

/// Looks until it sees something that `is_awaited`, and returns that.
#[track_caller]
pub fn watch_until<T: Debug>(
    what: &str,
    mut look: impl FnMut() -> T,
    is_awaited: impl Fn(&T) -> bool,
) -> T {
    let start = Instant::now();
    loop {
        let seen = look();
        if is_awaited(&seen) {
            return seen;
        }
        assert!(start.elapsed() < PATIENCE, "gave up waiting until {what}. Last seen: {seen:#?}");
        thread::sleep(Duration::from_millis(20));
    }
}

/// For what is there or not. Where a wrong value can be seen, [`watch_until`] reports it.
#[track_caller]
pub fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let mut found = None;
    let is_found = || {
        found = look();
        found.is_some()
    };
    watch_until(what, is_found, |is_found| *is_found);
    found.expect("it was awaited")
}
