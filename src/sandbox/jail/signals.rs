//! Leaves it to the command what Ctrl-C or a SIGTERM does. Were it to end bubblewrap or regraft, the
//! command would be killed with no say.

use std::process::Child;
use std::{fs, thread};

use nix::sys::signal::{SigSet, Signal, kill};
use nix::unistd::Pid;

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
    let child = Pid::from_raw(child.id().cast_signed());
    thread::spawn(move || {
        while let Ok(signal) = endings().wait() {
            // A terminal has sent it to the command itself.
            if terminal == Terminal::Shared && FROM_KEYS.contains(&signal) {
                continue;
            }
            let _ = match (0..generations).try_fold(child, |parent, _| first_child(parent)) {
                Some(command) => kill(command, signal),
                None => kill(child, Signal::SIGKILL),
            };
        }
    });
}

fn first_child(parent: Pid) -> Option<Pid> {
    let children = fs::read_to_string(format!("/proc/{parent}/task/{parent}/children")).ok()?;
    Some(Pid::from_raw(children.split(' ').next()?.parse().ok()?))
}
