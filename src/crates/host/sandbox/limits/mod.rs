//! Holds a command, with all that it starts, to limits on memory, processes and scratch space.
//!
//! Only a cgroup could have the kernel do that, and an ordinary user may have none. `RLIMIT_AS`
//! would not do either: V8 reserves gigabytes that it never touches. So a [`Watch`] outside
//! measures the whole tree, and the kernel only bounds what can happen between two looks.

#[cfg(unix)]
mod keeper;
#[cfg(unix)]
mod processes;
#[cfg(unix)]
mod scratch;
#[cfg(unix)]
mod watch;
#[cfg(windows)]
mod windows;

use std::num::NonZero;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use std::{fmt, thread};

use regraft_base::threads::lock;
use serde::{Deserialize, Serialize};

#[cfg(target_os = "linux")]
pub use self::scratch::size_of_folder;
#[cfg(windows)]
pub use self::windows::{Scratch, keep_tree};
#[cfg(unix)]
pub use self::{keeper::keep_tree, scratch::Scratch};

/// The hidden command that leads to [`keep_tree`].
pub const KEEPER_COMMAND: &str = "keep-tree";
const GIB: u64 = 1 << 30;
const LOOK_EVERY: Duration = Duration::from_millis(25);
/// Measuring takes at most one part in this many of a core.
const MEASURING_SHARE: u32 = 5;

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct Limits {
    pub memory_bytes: u64,
    /// Threads count too, as they do for the kernel.
    pub processes: u64,
    pub scratch_bytes: u64,
}

/// One that was passed. It is stored with a check's report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Limit {
    Time { seconds: u64 },
    Memory { bytes: u64 },
    Processes { count: u64 },
    Scratch { bytes: u64 },
}

impl Limits {
    /// This machine's defaults for those that were not chosen.
    pub fn chosen(
        memory_mib: Option<NonZero<u64>>,
        processes: Option<NonZero<u64>>,
        scratch_mib: Option<NonZero<u64>>,
    ) -> Self {
        let cores = thread::available_parallelism().map_or(1, |cores| cores.get() as u64);
        #[cfg(unix)]
        let memory = processes::memory_of_machine();
        #[cfg(windows)]
        let memory = None;
        let default = Self::for_machine(cores, memory);
        let bytes = |mib: NonZero<u64>| mib.get().saturating_mul(1 << 20);
        Self {
            memory_bytes: memory_mib.map_or(default.memory_bytes, bytes),
            processes: processes.map_or(default.processes, NonZero::get),
            scratch_bytes: scratch_mib.map_or(default.scratch_bytes, bytes),
        }
    }

    /// Test runners start a worker for each core.
    fn for_machine(cores: u64, memory: Option<u64>) -> Self {
        let workers = cores.max(4);
        let memory_bytes = (workers * GIB).min(memory.unwrap_or(u64::MAX) / 2);
        Self { memory_bytes, processes: workers * 256, scratch_bytes: memory_bytes / 2 }
    }
}

impl Limit {
    /// The end of the name of the flag that raises it.
    pub fn flag(self) -> &'static str {
        match self {
            Self::Time { .. } => "time-limit",
            Self::Memory { .. } => "memory-limit",
            Self::Processes { .. } => "process-limit",
            Self::Scratch { .. } => "scratch-limit",
        }
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Time { seconds } => write!(f, "{seconds} s"),
            Self::Memory { bytes } => write!(f, "{} MiB of memory", bytes >> 20),
            Self::Processes { count } => write!(f, "{count} processes and threads"),
            Self::Scratch { bytes } => write!(f, "{} MiB of scratch space", bytes >> 20),
        }
    }
}

/// A time limit that another thread may start afresh, for the next of several commands.
#[derive(Clone, Default)]
pub struct Timer(Arc<Mutex<Option<(Instant, Duration)>>>);

impl Timer {
    pub fn start(&self, limit: Duration) {
        *lock(&self.0) = Some((Instant::now(), limit));
    }

    fn passed(&self) -> Option<Limit> {
        let (start, limit) = (*lock(&self.0))?;
        (start.elapsed() > limit).then_some(Limit::Time { seconds: limit.as_secs() })
    }
}

pub struct Watch {
    pub limits: Limits,
    pub timer: Timer,
    pub scratch: Scratch,
}

/// Looks again and again, until the sender of `ended` is dropped.
fn patrol(ended: Receiver<()>, mut look: impl FnMut() -> Option<Limit>, stop: impl Fn(Limit)) {
    let mut pause = LOOK_EVERY;
    while ended.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
        let start = Instant::now();
        if let Some(limit) = look() {
            stop(limit);
        }
        pause = (start.elapsed() * MEASURING_SHARE).clamp(LOOK_EVERY, Duration::from_secs(1));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_defaults_grow_with_the_cores_and_leave_the_machine_room() {
        for (cores, gib, expected) in
            [(2, 24, (4, 1024, 2)), (16, 64, (16, 4096, 8)), (8, 4, (2, 2048, 1))]
        {
            let it = Limits::for_machine(cores, Some(gib * GIB));
            assert_eq!((it.memory_bytes / GIB, it.processes, it.scratch_bytes / GIB), expected);
        }
    }
}
