//! A cgroup for one command, below this process's own.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::process::{CommandExt, parent_id};
use std::path::{Path, PathBuf};
use std::process::{self, Child, Command};
use std::thread;
use std::time::Duration;

use super::mounts;

const PREFIX: &str = "regraft-";
const LOOK_EVERY: Duration = Duration::from_millis(10);

pub fn own() -> Option<PathBuf> {
    let memberships = fs::read_to_string("/proc/self/cgroup").ok()?;
    let own = memberships.lines().find_map(|line| line.strip_prefix("0::/"))?;
    let mounts = mounts::all().into_iter().filter(|mount| mount.file_system == "cgroup2");
    mounts.map(|mount| mount.point.join(own)).find(|folder| folder.is_dir())
}

/// Whether this process is in the cgroup that its parent has made.
pub fn is_guarded_by_parent() -> bool {
    own().is_some_and(|folder| folder.ends_with(format!("{PREFIX}{}", parent_id())))
}

/// Dropping it ends all that is in it.
pub struct Cgroup(PathBuf);

impl Cgroup {
    pub fn create(parent: &Path) -> io::Result<Self> {
        for entry in parent.read_dir()?.flatten() {
            // One whose maker was killed. The kernel refuses while it holds a process.
            let name = entry.file_name().to_string_lossy().into_owned();
            if name.strip_prefix(PREFIX).is_some_and(is_gone) {
                let _ = fs::remove_dir(entry.path());
            }
        }
        let path = parent.join(format!("{PREFIX}{}", process::id()));
        fs::create_dir(&path).map(|()| Self(path))
    }

    pub fn open(&self) -> io::Result<File> {
        File::open(&self.0)
    }

    /// The child is in the cgroup before its program starts.
    pub fn spawn(&self, mut command: Command) -> io::Result<Child> {
        let members = File::options().write(true).open(self.0.join("cgroup.procs"))?;
        // SAFETY: between fork and exec this makes one `write`, which neither allocates nor locks.
        unsafe { command.pre_exec(move || (&members).write_all(b"0")) };
        command.spawn()
    }
}

impl Drop for Cgroup {
    fn drop(&mut self) {
        if fs::write(self.0.join("cgroup.kill"), "1").is_ok() {
            while fs::remove_dir(&self.0).is_err_and(|it| it.kind() == io::ErrorKind::ResourceBusy)
            {
                thread::sleep(LOOK_EVERY);
            }
        }
    }
}

fn is_gone(maker: &str) -> bool {
    maker
        .parse()
        .is_ok_and(|pid: u32| pid == process::id() || !Path::new("/proc").join(maker).exists())
}
