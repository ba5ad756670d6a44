//! Joins a running jail's mount namespace, and changes what is mounted there. The user who made a
//! user namespace has every right in it, though the jail's own processes have none.

use std::fs::{self, File};
use std::io;
use std::os::fd::{AsFd, AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use rustix::fs::{CWD, Mode, OFlags, open};
use rustix::mount::{MoveMountFlags, OpenTreeFlags, move_mount, open_tree};
use rustix::thread::{LinkNameSpaceType, move_into_link_name_space};

/// A folder of the jail's, with another mounted over it. Only this can still reach the lower one.
pub struct Covered {
    lower: OwnedFd,
    upper: OwnedFd,
}

/// The kernel lets only a process with one thread do this.
pub fn join_mounts_of(pid: i32) -> io::Result<()> {
    let mounts = File::open(format!("/proc/{pid}/ns/mnt"))?;
    // bubblewrap moves on to a second user namespace, which has no rights over the mounts.
    // SAFETY: this request takes no argument.
    let owner = match unsafe { libc::ioctl(mounts.as_raw_fd(), libc::NS_GET_USERNS) } {
        ..0 => return Err(io::Error::last_os_error()),
        // SAFETY: the descriptor is new, and nothing else has it.
        descriptor => unsafe { File::from_raw_fd(descriptor) },
    };
    if owner.metadata()?.ino() != fs::metadata("/proc/self/ns/user")?.ino() {
        move_into_link_name_space(owner.as_fd(), Some(LinkNameSpaceType::User))?;
    }
    Ok(move_into_link_name_space(mounts.as_fd(), Some(LinkNameSpaceType::Mount))?)
}

/// Holds on to whatever is at `path` without opening it, so that no other file can get its inode.
pub fn pin(path: &Path) -> io::Result<File> {
    Ok(open(path, OFlags::PATH | OFlags::NOFOLLOW | OFlags::CLOEXEC, Mode::empty())?.into())
}

impl Covered {
    pub fn new(folder: &Path, cover: &Path) -> io::Result<Self> {
        let hold = || open(folder, OFlags::PATH | OFlags::DIRECTORY, Mode::empty());
        let lower = hold()?;
        bind((CWD, cover), (&lower, Path::new(".")))?;
        Ok(Self { lower, upper: hold()? })
    }

    /// Mounts an entry of the lower folder on one of the upper.
    pub fn let_through(&self, from: &Path, to: &Path) -> io::Result<()> {
        bind((&self.lower, from), (&self.upper, to))
    }

    /// Mounts an entry of the upper folder on another.
    pub fn repeat(&self, from: &Path, to: &Path) -> io::Result<()> {
        bind((&self.upper, from), (&self.upper, to))
    }
}

/// With all that is mounted below. What was read-only stays so.
fn bind(from: (impl AsFd, &Path), to: (impl AsFd, &Path)) -> io::Result<()> {
    let flags = OpenTreeFlags::OPEN_TREE_CLONE
        | OpenTreeFlags::AT_RECURSIVE
        | OpenTreeFlags::AT_SYMLINK_NOFOLLOW;
    let tree = open_tree(from.0, from.1, flags)?;
    Ok(move_mount(tree, "", to.0, to.1, MoveMountFlags::MOVE_MOUNT_F_EMPTY_PATH)?)
}
