//! File locks that a child process can carry on.

use std::fs::File;
use std::io;
use std::path::Path;
use std::process::Stdio;

/// Released when the last process that has it open ends, however that happens.
pub struct Lock(pub(super) File);

impl Lock {
    pub fn open_file(path: &Path) -> io::Result<File> {
        File::options().read(true).write(true).create(true).truncate(false).open(path)
    }

    pub fn wait(path: &Path) -> io::Result<Self> {
        let file = Self::open_file(path)?;
        file.lock().map(|()| Self(file))
    }

    /// A child with this as its stdin keeps the lock, should the broker die before it. Not on Windows.
    pub fn for_child(&self) -> io::Result<Stdio> {
        self.0.try_clone().map(Stdio::from)
    }

    /// The child's side of [`Self::for_child`].
    pub fn from_parent() -> io::Result<Self> {
        regraft_base::os::stdin_as_file().map(Self)
    }
}
