//! What regraft's own processes need of the machine.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use regraft_base::real_path::resolve;

pub const FILES: &[&str] = &["/dev/urandom", "/etc/ld.so.cache"];

/// For the times of a log that have no offset.
pub const TIME_ZONES: &[&str] = &["/etc/localtime", "/usr/share/zoneinfo"];

pub const NAME_LOOKUP: &[&str] = &[
    "/etc/gai.conf",
    "/etc/host.conf",
    "/etc/hosts",
    "/etc/nsswitch.conf",
    "/etc/resolv.conf",
    "/run/systemd/resolve",
];

/// SQLite prefers `/var/tmp`.
pub fn temporary_folders() -> [PathBuf; 3] {
    [env::temp_dir(), "/tmp".into(), "/var/tmp".into()].map(|folder| resolve(&folder))
}

pub fn is_temporary(path: &Path) -> bool {
    temporary_folders().iter().any(|folder| path.starts_with(folder))
}

/// The running program, and the folders of its loader and libraries. A right to those files
/// themselves would not outlast the system's next upgrade.
pub fn program() -> BTreeSet<PathBuf> {
    let maps = fs::read_to_string("/proc/self/maps").unwrap_or_default();
    let mapped = maps.lines().filter_map(|line| Some(Path::new(&line[line.find('/')?..])));
    let is_library = |file: &&Path| {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        name.ends_with(".so") || name.contains(".so.")
    };
    let folders = mapped.filter(is_library).filter_map(Path::parent);
    folders.chain([Path::new("/proc/self/exe")]).map(Path::to_owned).collect()
}
