//! Watches a tree of processes on Unix. Without `/proc`, that is only its time and its files.

use std::process::Child;
use std::sync::{Mutex, OnceLock, mpsc};
use std::thread;

use regraft_base::threads::lock;
use rustix::io::retry_on_intr;
use rustix::process::{Pid, Resource, Rlimit, WaitId, WaitIdOptions, getrlimit, setrlimit, waitid};

use super::{Limit, Limits, Watch, patrol, processes};

impl Limits {
    /// For the process that starts the command, which inherits this.
    pub(in crate::sandbox) fn set_backstops(&self) {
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
