//! What a jail is shown of a folder.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

pub type Entries = BTreeMap<OsString, View>;

/// What a jail sees at some path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum View {
    /// What the machine has there, with all below it, if that is still the one with this `inode`.
    Real {
        inode: u64,
        is_folder: bool,
    },
    /// A folder that the jail has of its own, whatever the machine has there.
    Own,
    Symlink(PathBuf),
    Bytes(Arc<[u8]>),
    /// Bytes that can be run.
    Script(Arc<[u8]>),
    /// This file of the store, which never changes.
    Stored(PathBuf),
    Folder(Entries),
}
