//! Holds a command, with all that it starts, to limits on memory, processes and scratch space.
//!
//! Only a cgroup could have the kernel do that, and an ordinary user may have none. `RLIMIT_AS`
//! would not do either: V8 reserves gigabytes that it never touches. So a [`Watch`] outside
//! measures the whole tree, and the kernel only bounds what can happen between two looks.

mod keeper;
mod processes;
mod scratch;

use std::num::NonZero;
use std::process::Child;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};
use std::{fmt, thread};

use regraft_base::threads::lock;
use rustix::io::retry_on_intr;
use rustix::process::{Pid, Resource, Rlimit, WaitId, WaitIdOptions, getrlimit, setrlimit, waitid};
use serde::{Deserialize, Serialize};

pub use self::keeper::{KEEPER_COMMAND, keep_tree};
pub use self::scratch::{Scratch, size_of_folder};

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
        let default = Self::for_machine(cores, processes::memory_of_machine());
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

    /// For the process that starts the command, which inherits this.
    pub(super) fn set_backstops(&self) {
        // Short of memory, the kernel ends this tree before any of the user's programs.
        let _ = std::fs::write("/proc/self/oom_score_adj", "1000");
        // Outside a user namespace, the user's other processes count towards this.
        if let Some(running) = processes::count_on_machine() {
            let most = self.processes.saturating_mul(2).saturating_add(running);
            let most = Some(most.min(getrlimit(Resource::Nproc).current.unwrap_or(most)));
            let _ = setrlimit(Resource::Nproc, Rlimit { current: most, maximum: most });
        }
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

impl Watch {
    /// Waits for `child` to end, and leaves it to be reaped. Returns the limit that was passed.
    ///
    /// Then all below `child` has been killed. It must be one that ends with its own child.
    pub fn until_end_of(mut self, child: &mut Child) -> Option<Limit> {
        let root = Pid::from_child(child);
        let (limits, timer, passed) = (self.limits, self.timer, OnceLock::new());
        let lifeline = Mutex::new(child.stdin.take());
        let stop = |limit| {
            passed.get_or_init(|| limit);
            // This tells a keeper, which also works where there is no `/proc`.
            drop(lock(&lifeline).take());
            processes::kill_below(root);
        };
        let mut scratch_passed = || {
            let bytes = limits.scratch_bytes;
            (self.scratch.used_by(root) > bytes).then_some(Limit::Scratch { bytes })
        };
        let others_passed = || timer.passed().or_else(|| processes::limit_passed(root, &limits));
        thread::scope(|scope| {
            // Walking a large folder must not hold up the look at memory.
            let [(_running, ended), (_also_running, also_ended)] =
                [(); 2].map(|()| mpsc::channel());
            scope.spawn(|| patrol(ended, &mut scratch_passed, stop));
            scope.spawn(|| {
                processes::favour_this_thread();
                patrol(also_ended, others_passed, stop)
            });
            let without_reaping = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
            let _ = retry_on_intr(|| waitid(WaitId::Pid(root), without_reaping));
        });
        // A command that fills its space may fail by itself before the next look.
        passed.into_inner().or_else(scratch_passed)
    }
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
