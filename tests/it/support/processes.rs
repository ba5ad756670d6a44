//! Looks at other processes.

use std::fs;

use rustix::process::Pid;

/// Those that its main thread has started.
pub fn children_of(parent: Pid) -> Vec<Pid> {
    let listed = fs::read_to_string(format!("/proc/{parent}/task/{parent}/children")).unwrap();
    listed.split_whitespace().map(|it| Pid::from_raw(it.parse().unwrap()).unwrap()).collect()
}

pub fn has_ended(process: Pid) -> bool {
    fs::read_to_string(format!("/proc/{process}/status")).map_or(true, |it| it.contains("zombie"))
}
