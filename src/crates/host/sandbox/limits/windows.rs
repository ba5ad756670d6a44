//! On Windows, a command is held only to its time limit. A job object ends all that it has started.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{self, Child, Command, ExitStatus, Stdio};
use std::sync::{Mutex, OnceLock, mpsc};
use std::{io, thread};

use regraft_base::threads::lock;
use win32job::{ExtendedLimitInfo, Job};

use super::{Limit, Watch, patrol};

pub struct Scratch;

impl Scratch {
    pub fn unconfined(_: PathBuf) -> Self {
        Self
    }
}

/// Runs `words` until it ends, or until this process's input does, as when its parent is killed.
pub fn keep_tree(_limits: &str, words: &[OsString]) -> io::Result<ExitStatus> {
    let job = Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())?;
    job.assign_current_process()?;
    // It closes when this process ends, and no sooner.
    job.into_handle();
    thread::spawn(|| {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        process::exit(1);
    });
    Command::new(&words[0]).args(&words[1..]).stdin(Stdio::null()).status()
}

impl Watch {
    /// Waits for `child`, a keeper, to end. Returns the limit that was passed.
    pub fn until_end_of(self, child: &mut Child) -> Option<Limit> {
        let (lifeline, passed) = (Mutex::new(child.stdin.take()), OnceLock::new());
        let stop = |limit| {
            passed.get_or_init(|| limit);
            drop(lock(&lifeline).take());
        };
        thread::scope(|scope| {
            let (_running, ended) = mpsc::channel();
            scope.spawn(|| patrol(ended, || self.timer.passed(), stop));
            let _ = child.wait();
        });
        passed.into_inner()
    }
}
