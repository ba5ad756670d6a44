//! Every error that a user can see, each with its cause and its remedy.

use std::io;
use std::path::PathBuf;

pub type Result<T> = std::result::Result<T, Error>;

/// `Display` gives the cause, and [`Error::remedy`] the way out.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot open the folder {}: {source}", .path.display())]
    Workspace { path: PathBuf, source: io::Error },
    #[error("{path} is outside the workspace")]
    OutsideWorkspace { path: String, root: PathBuf, entries: Vec<String> },
    #[error("{path} does not exist in the workspace")]
    NoSuchPath { path: String, entries: Vec<String> },
    #[error("{path} is ignored by git, or belongs to installed dependencies")]
    IgnoredPath { path: String },
    #[error("{path} is not usable: {reason}")]
    BrokenManifest { path: String, reason: String },
    #[error("{text:?} is not a Node.js version that regraft can target")]
    TargetNode { text: String },
    #[error("the result failed verification at {place}: {reason}")]
    Unverified { place: String, reason: String },
    #[error("cannot start worker threads: {0}")]
    Threads(String),
}

impl Error {
    pub fn remedy(&self) -> String {
        match self {
            Self::Workspace { .. } => "Name a folder that exists and that you can read.".into(),
            Self::OutsideWorkspace { root, entries, .. } => format!(
                "Allowed paths are relative to {} and stay inside it: {}.",
                root.display(),
                entries.join(", ")
            ),
            Self::NoSuchPath { entries, .. } => {
                format!("Name a path relative to the workspace, such as: {}.", entries.join(", "))
            }
            Self::IgnoredPath { .. } => "Name a path that holds the project's own sources.".into(),
            Self::BrokenManifest { .. } => "Repair that file, then run again.".into(),
            Self::TargetNode { .. } => {
                "Give MAJOR or MAJOR.MINOR, 14 or later, such as 22 or 20.19.".into()
            }
            Self::Unverified { .. } => {
                "No patch was made. This is a fault in regraft: please report it, and \
                 meanwhile migrate the other folders one by one."
                    .into()
            }
            Self::Threads(_) => "Raise the process or memory limit, then run again.".into(),
        }
    }
}
