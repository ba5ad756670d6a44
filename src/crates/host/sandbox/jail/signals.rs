//! Leaves it to the command what Ctrl-C or a SIGTERM does. Were it to end bubblewrap or regraft, the
//! command would be killed with no say.

use std::process::Child;
use std::{fs, thread};

use nix::sys::signal::{SigSet, Signal, kill};
use rustix::process::Pid;

use super::Terminal;

const FROM_KEYS: [Signal; 2] = [Signal::SIGINT, Signal::SIGQUIT];

fn endings() -> SigSet {
    FROM_KEYS.into_iter().chain([Signal::SIGTERM, Signal::SIGHUP]).collect()
}

/// Holds them back from this thread, and from the threads and programs that it starts.
pub fn hold() {
    endings().thread_block().expect("the set is valid");
}

pub(super) fn release() {
    endings().thread_unblock().expect("the set is valid");
}

/// After [`hold`]. The command is `generations` below `child`.
pub fn forward(child: &Child, generations: usize, terminal: Terminal) {
    let child = Pid::from_child(child);
    thread::spawn(move || {
        while let Ok(signal) = endings().wait() {
            // A terminal has sent it to the command itself.
            if terminal == Terminal::Shared && FROM_KEYS.contains(&signal) {
                continue;
            }
            let (target, signal) = match descendant(child, generations) {
                Some(command) => (command, signal),
                None => (child, Signal::SIGKILL),
            };
            let _ = kill(nix::unistd::Pid::from_raw(target.as_raw_pid()), signal);
        }
    });
}

/// By the first child of each.
pub(super) fn descendant(ancestor: Pid, generations: usize) -> Option<Pid> {
    (0..generations).try_fold(ancestor, |parent, _| {
        let children = fs::read_to_string(format!("/proc/{parent}/task/{parent}/children")).ok()?;
        Pid::from_raw(children.split(' ').next()?.parse().ok()?)
    })
}
