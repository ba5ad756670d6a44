//! A BPF LSM program, attached to a cgroup that holds one command and all that it starts.
//!
//! Must never know: how else that command is confined.

mod audit;
mod cgroup;
mod deny_list;
mod guard;
mod mounts;

use std::fs;
use std::path::{Path, PathBuf};

pub use self::audit::AuditLog;
pub use self::cgroup::is_guarded_by_parent;
pub use self::deny_list::DenyList;
pub use self::guard::Guard;

/// This process's cgroup, or what is lacking.
pub fn prerequisites() -> Result<PathBuf, String> {
    if !rustix::process::geteuid().is_root() {
        return Err("this user is not root".into());
    }
    if !Path::new("/sys/kernel/btf/vmlinux").exists() {
        return Err("the kernel has no BTF".into());
    }
    // Without it, the program would load and attach, and never be asked.
    let modules = fs::read_to_string("/sys/kernel/security/lsm")
        .map_err(|error| format!("/sys/kernel/security/lsm cannot be read: {error}"))?;
    if !modules.trim().split(',').any(|name| name == "bpf") {
        return Err("the kernel's lsm= setting leaves out `bpf`".into());
    }
    cgroup::own().ok_or_else(|| "this process is in no cgroup v2".into())
}
