//! What the server and the broker share: the patch directory, and the rules for any folder that
//! regraft writes to.
//!
//! Must never know: either side's store.

mod error;
mod folder;
mod patch_dir;
mod verdict;

pub use self::error::FolderError;
pub use folder::{Folder, folder_name, secrets, state_home};
pub use patch_dir::PatchDir;
pub use verdict::{State, Verdict};
