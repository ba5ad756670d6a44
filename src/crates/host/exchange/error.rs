//! Why regraft cannot keep its files in a folder.

use std::io;
use std::path::PathBuf;

use regraft_base::error::UserError;

#[derive(Debug, thiserror::Error)]
pub enum FolderError {
    #[error("{} is inside the repository, which regraft never writes to", .path.display())]
    InsideRepository { path: PathBuf, repository: PathBuf, flag: &'static str },
    #[error("{} is not private: {reason}", .path.display())]
    NotPrivate { path: PathBuf, reason: &'static str, flag: &'static str },
    #[error("cannot use {}: {source}", .path.display())]
    Storage { path: PathBuf, source: io::Error, flag: &'static str },
    #[error("there is no home folder for the state directory")]
    NoStateDir,
}

impl UserError for FolderError {
    fn remedy(&self) -> String {
        match self {
            Self::InsideRepository { repository, flag, .. } => {
                format!("Give {flag} a folder outside {}.", repository.display())
            }
            Self::NotPrivate { flag, .. } => {
                format!("Remove it so that it is made afresh, or give {flag} another folder.")
            }
            Self::Storage { flag, .. } => {
                format!("Check its permissions and the free space, or give {flag} another folder.")
            }
            Self::NoStateDir => "Pass --state-dir, or set REGRAFT_STATE_DIR.".into(),
        }
    }

    fn is_refusal(&self) -> bool {
        matches!(self, Self::InsideRepository { .. } | Self::NotPrivate { .. })
    }
}
