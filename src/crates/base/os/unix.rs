//! Linux and macOS.

use std::ffi::OsStr;
use std::fs::{self, DirBuilder, File, Metadata, OpenOptions, Permissions};
use std::io::{self, ErrorKind};
use std::os::fd::AsFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, FileExt, MetadataExt, PermissionsExt, lchown};
pub use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::time::Duration;

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::signal::{SigSet, SigmaskHow, Signal};
use rustix::fs::{Access, OFlags, access};
use rustix::io::Errno;
use rustix::process::{Resource, geteuid, getpgrp, getrlimit};

/// For `custom_flags`: a FIFO or a terminal in a file's place does not hold up the call.
pub const NO_WAIT: i32 = OFlags::NONBLOCK.union(OFlags::NOCTTY).bits() as i32;
pub const NO_FOLLOW: i32 = OFlags::NOFOLLOW.bits() as i32;
/// The variables that even a child with no secrets needs.
pub const SYSTEM_VARIABLES: &[&str] = &[];

/// A path as git prints it.
pub fn path_from_bytes(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes).into()
}

pub fn device(file: &Metadata) -> u64 {
    file.dev()
}

/// Stays the same through a rename.
pub fn inode(file: &Metadata) -> u64 {
    file.ino()
}

/// When anything about the file last changed, since 1970. No program can set it.
pub fn changed(file: &Metadata) -> Duration {
    Duration::new(file.ctime().max(0).unsigned_abs(), file.ctime_nsec() as u32)
}

pub fn is_executable(file: &Metadata) -> bool {
    file.mode() & 0o100 != 0
}

/// For a file that must not exist yet.
pub fn create_new(path: &Path, mode: u32) -> io::Result<File> {
    OpenOptions::new().write(true).create_new(true).mode(mode).open(path)
}

/// Makes whatever is missing of the path, for this user alone.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// Gives its owner every right, and others none.
pub fn reserve_for_owner(folder: &Path) -> io::Result<()> {
    fs::set_permissions(folder, Permissions::from_mode(0o700))
}

pub fn is_writable_by_all(file: &Metadata) -> bool {
    file.mode() & 0o002 != 0
}

pub fn why_not_private(file: &Metadata) -> Option<&'static str> {
    if file.uid() != user_id() {
        Some("it belongs to another user")
    } else {
        (file.mode() & 0o077 != 0).then_some("its mode lets other users in")
    }
}

/// As if `file` were made in `folder`. Only a member of that group may do this.
pub fn inherit_group(file: &Path, folder: &Metadata) {
    const SETS_GROUP: u32 = 0o2000;
    if folder.mode() & SETS_GROUP != 0 {
        let _ = lchown(file, None, Some(folder.gid()));
    }
}

pub fn user_id() -> u32 {
    geteuid().as_raw()
}

/// Seatbelt has an error of its own. Landlock has not, but `access` goes by a file's mode alone.
pub fn is_denied_by_sandbox(path: &Path, error: &io::Error) -> bool {
    if cfg!(target_os = "macos") {
        return Errno::from_io_error(error) == Some(Errno::PERM);
    }
    error.kind() == ErrorKind::PermissionDenied && access(path, Access::READ_OK).is_ok()
}

pub fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
    file.read_at(buffer, offset)
}

/// Without the standard library's buffer.
pub fn stdin_as_file() -> io::Result<File> {
    Ok(io::stdin().as_fd().try_clone_to_owned()?.into())
}

pub fn peak_memory_bytes() -> Option<u64> {
    let unit = if cfg!(target_os = "macos") { 1 } else { 1024 };
    Some(getrusage(UsageWho::RUSAGE_SELF).ok()?.max_rss().unsigned_abs() * unit)
}

pub fn address_space_limit() -> Option<u64> {
    getrlimit(Resource::As).current
}

/// Whether the child hears the terminal's Ctrl-C, and can read from it.
pub fn share_terminal(command: &mut Command, shares: bool) -> &mut Command {
    command.process_group(if shares { getpgrp().as_raw_pid() } else { 0 })
}

pub fn ending_signal(status: ExitStatus) -> Option<i32> {
    status.signal()
}

/// Has the program take this process's place, and returns only if it cannot.
pub fn become_program(command: &mut Command) -> io::Error {
    command.exec()
}

/// Until it is dropped, signals that would end the process wait. Children inherit that.
pub struct Uninterrupted {
    before: Option<SigSet>,
}

impl Uninterrupted {
    pub fn begin() -> Self {
        let ending = [Signal::SIGHUP, Signal::SIGINT, Signal::SIGQUIT, Signal::SIGTERM];
        Self { before: SigSet::from_iter(ending).thread_swap_mask(SigmaskHow::SIG_BLOCK).ok() }
    }
}

impl Drop for Uninterrupted {
    fn drop(&mut self) {
        let _ = self.before.map(|mask| mask.thread_set_mask());
    }
}
