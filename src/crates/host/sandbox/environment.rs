//! What other people's code is started with, in a jail or without one, and how it ends.

use std::env;
use std::path::Path;
use std::process::{Command, ExitStatus};

use regraft_base::os;

/// What regraft adds to a jail lies here.
pub(super) const OWN_FOLDER: &str = "/.regraft";
/// Test runners and bundlers write to these folders of `node_modules`.
pub const CACHES: &[&str] = &[".cache", ".tmp", ".vite", ".vite-temp"];
const KEPT_VARIABLES: &[&str] = &[
    "COLORTERM",
    "LANG",
    "LC_ALL",
    "LC_CTYPE",
    "LOGNAME",
    "NO_COLOR",
    "PATH",
    "TERM",
    "TZ",
    "USER",
];

/// Leaves the variables that say where programs are and how to print, and none that holds a token.
pub fn scrub_environment(command: &mut Command, home: &Path) {
    let kept = KEPT_VARIABLES
        .iter()
        .chain(os::SYSTEM_VARIABLES)
        .filter_map(|name| Some((name, env::var_os(name)?)));
    command.env_clear().envs(kept).env("HOME", home);
}

/// As a shell reports it.
pub fn exit_code(status: ExitStatus) -> u8 {
    status.code().or(os::ending_signal(status).map(|signal| 128 + signal)).unwrap_or(1) as u8
}
