//! Windows. `unix.rs` says what each function is for.
//!
//! Files have no modes here. regraft's folders lie in the user's profile, which is closed to others.

use std::fs::{self, File, Metadata};
use std::io;
pub use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::fs::{FileExt, symlink_dir, symlink_file};
use std::os::windows::io::AsHandle;
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{self, Command, ExitStatus};
use std::time::Duration;

use windows_sys::Win32::Storage::FileSystem::FILE_FLAG_OPEN_REPARSE_POINT;
use windows_sys::Win32::System::Console::SetConsoleCtrlHandler;
use windows_sys::Win32::System::ProcessStatus::{K32GetProcessMemoryInfo, PROCESS_MEMORY_COUNTERS};
use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, GetCurrentProcess};

pub const NO_WAIT: u32 = 0;
pub const NO_FOLLOW: u32 = FILE_FLAG_OPEN_REPARSE_POINT;
pub const SYSTEM_VARIABLES: &[&str] =
    &["ComSpec", "PATHEXT", "SystemDrive", "SystemRoot", "TEMP", "TMP", "USERPROFILE"];

pub fn path_from_bytes(bytes: &[u8]) -> PathBuf {
    String::from_utf8_lossy(bytes).into_owned().into()
}

pub fn device(_: &Metadata) -> u64 {
    0
}

/// A file's number takes an open handle. Git does without it too.
pub fn inode(_: &Metadata) -> u64 {
    0
}

pub fn changed(file: &Metadata) -> Duration {
    super::modified(file)
}

pub fn is_executable(_: &Metadata) -> bool {
    false
}

pub fn create_new(path: &Path, _mode: u32) -> io::Result<File> {
    File::create_new(path)
}

pub fn create_private_folder(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)
}

pub fn reserve_for_owner(_: &Path) -> io::Result<()> {
    Ok(())
}

pub fn is_writable_by_all(_: &Metadata) -> bool {
    false
}

pub fn why_not_private(_: &Metadata) -> Option<&'static str> {
    None
}

pub fn inherit_group(_: &Path, _: &Metadata) {}

/// Each user has a temporary folder of their own.
pub fn user_id() -> u32 {
    0
}

pub fn is_denied_by_sandbox(_: &Path, _: &io::Error) -> bool {
    false
}

/// It takes Developer Mode.
pub fn symlink(target: impl AsRef<Path>, link: impl AsRef<Path>) -> io::Result<()> {
    if link.as_ref().with_file_name(target.as_ref()).is_dir() {
        symlink_dir(target, link)
    } else {
        symlink_file(target, link)
    }
}

/// It moves the file's position, so other reads have to name their offsets too.
pub fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
    file.seek_read(buffer, offset)
}

pub fn stdin_as_file() -> io::Result<File> {
    Ok(io::stdin().as_handle().try_clone_to_owned()?.into())
}

pub fn peak_memory_bytes() -> Option<u64> {
    let mut counters = PROCESS_MEMORY_COUNTERS::default();
    let size = size_of_val(&counters) as u32;
    // SAFETY: `counters` has the size that is given.
    let is_filled = unsafe { K32GetProcessMemoryInfo(GetCurrentProcess(), &mut counters, size) };
    (is_filled != 0).then_some(counters.PeakWorkingSetSize as u64)
}

pub fn address_space_limit() -> Option<u64> {
    None
}

pub fn share_terminal(command: &mut Command, shares: bool) -> &mut Command {
    command.creation_flags(if shares { 0 } else { CREATE_NEW_PROCESS_GROUP })
}

pub fn ending_signal(_: ExitStatus) -> Option<i32> {
    None
}

pub fn become_program(command: &mut Command) -> io::Error {
    match command.status() {
        Ok(status) => process::exit(status.code().unwrap_or(1)),
        Err(error) => error,
    }
}

/// Until it is dropped, Ctrl-C is ignored.
pub struct Uninterrupted(());

impl Uninterrupted {
    pub fn begin() -> Self {
        // SAFETY: with no handler, it only sets a flag.
        unsafe { SetConsoleCtrlHandler(None, 1) };
        Self(())
    }
}

impl Drop for Uninterrupted {
    fn drop(&mut self) {
        // SAFETY: as above.
        unsafe { SetConsoleCtrlHandler(None, 0) };
    }
}
