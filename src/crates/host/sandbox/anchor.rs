//! Notices when a folder is no longer the one that a right was given to. Rights stay with the
//! folder itself, and a confined process cannot get them for a new one at the same path.

use std::fs::{File, Metadata};
use std::path::PathBuf;

use regraft_base::error::Result;
use regraft_base::os::{self, OpenOptionsExt};

use crate::sandbox::SandboxError;

/// The folders are kept open, so that no new one can get the same inode number.
#[derive(Debug)]
pub struct Anchors(Vec<(PathBuf, Option<File>)>);

impl Anchors {
    pub fn hold(folders: impl IntoIterator<Item = PathBuf>) -> Self {
        let hold = |path: PathBuf| {
            // It opens a folder without the right to list it.
            #[cfg(target_os = "linux")]
            let handle_only = libc::O_PATH;
            #[cfg(not(target_os = "linux"))]
            let handle_only = 0;
            let held = File::options().read(true).custom_flags(handle_only).open(&path).ok();
            (path, held)
        };
        Self(folders.into_iter().map(hold).collect())
    }

    pub fn require_in_place(&self) -> Result<()> {
        let identity = |metadata: Metadata| (os::device(&metadata), os::inode(&metadata));
        let replaced = self.0.iter().find(|(path, held)| {
            let before = held.as_ref().and_then(|held| held.metadata().ok());
            path.metadata().ok().map(identity) != before.map(identity)
        });
        replaced.map_or(Ok(()), |(path, _)| Err(SandboxError::Replaced(path.clone()).into()))
    }
}
