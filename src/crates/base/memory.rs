//! A limit on the resident memory of one of this program's own children. The child watches it
//! itself: the kernel's limits go by address space, of which the parsers' stacks reserve gigabytes.

use std::process::{self, Command};
use std::time::Duration;
use std::{env, io, thread};

use crate::in_flight;
use crate::os;
use crate::wording::printable;

pub const DEFAULT_MEBIBYTES: u64 = 4096;
pub const CHECK_EVERY: Duration = Duration::from_millis(20);
const LIMIT_VARIABLE: &str = "REGRAFT_CHILD_MEBIBYTES";

/// Once this process is past the limit, the files that may be the cause.
pub fn excess(mebibytes: u64) -> Option<Vec<String>> {
    let peak_bytes = os::peak_memory_bytes()?;
    // A file that is read in a moment is not the cause.
    (peak_bytes >> 20 > mebibytes).then(|| in_flight::slow(CHECK_EVERY))
}

/// For a child with no heartbeat of its own. Past the limit it fails, and says why on stderr.
pub fn limit(command: &mut Command, mebibytes: u64) {
    command.env(LIMIT_VARIABLE, mebibytes.to_string());
}

/// The child's side of [`limit`]. It starts a thread, and so has to follow any confinement.
pub fn keep_within_limit() -> io::Result<()> {
    let Some(mebibytes) = env::var(LIMIT_VARIABLE).ok().and_then(|text| text.parse().ok()) else {
        return Ok(());
    };
    in_flight::track();
    let watch = move || {
        loop {
            if let Some(files) = excess(mebibytes) {
                let on = if files.is_empty() { "" } else { " on " };
                let files = files.join(" or ");
                eprintln!("it passed its memory limit of {mebibytes} MiB{on}{}", printable(&files));
                process::exit(1);
            }
            thread::sleep(CHECK_EVERY);
        }
    };
    thread::Builder::new().spawn(watch).map(drop)
}
