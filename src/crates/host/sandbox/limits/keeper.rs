//! For a command that has no jail, does what a namespace's first process does in one: adopts the
//! orphans, and takes them all along when it ends.

use std::ffi::OsString;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus, Stdio};
use std::{io, thread};

use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process_group, wait};

use super::{Limits, processes};

/// Runs `words` until it ends, or until this process's input does, as when its parent is killed.
pub fn keep_tree(limits: &str, words: &[OsString]) -> io::Result<ExitStatus> {
    #[cfg(target_os = "linux")]
    rustix::process::set_child_subreaper(Some(getpid()))?;
    serde_json::from_str::<Limits>(limits)?.set_backstops();
    let mut command = Command::new(&words[0]);
    let command = command.args(&words[1..]).stdin(Stdio::null()).process_group(0).spawn()?;
    let command = Pid::from_child(&command);
    let kill_all = move || {
        let _ = kill_process_group(command, Signal::KILL);
        processes::kill_below(getpid());
    };
    thread::spawn(move || {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        kill_all();
    });

    let mut status = None;
    // This fails once no child is left.
    while let Ok(Some((ended, how))) = wait(WaitOptions::empty()) {
        if ended == command {
            status = Some(ExitStatus::from_raw(how.as_raw()));
        }
        if status.is_some() {
            kill_all();
        }
    }
    status.ok_or_else(|| io::Error::other("the command's status was lost"))
}
