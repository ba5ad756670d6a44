//! Why a workspace, or a path or a file in it, cannot be used.

use std::io;
use std::path::PathBuf;

use crate::edit::RelPath;
use crate::error::{Blame, FINAL, UserError};

#[derive(Debug, thiserror::Error)]
pub enum WorkspaceError {
    #[error("cannot open the folder {}: {source}", .path.display())]
    Workspace { path: PathBuf, source: io::Error },
    #[error("{} has over {limit} files and folders", .root.display())]
    TooManyFiles { root: PathBuf, limit: usize },
    #[error("{file} changed while regraft was working on it")]
    ChangedMeanwhile { file: String },
    #[error("{path} is outside the workspace")]
    OutsideWorkspace { path: String, nearest: Option<String>, root: PathBuf, entries: Vec<String> },
    #[error("{path} does not exist in the workspace")]
    NoSuchPath { path: String, nearest: Option<String>, entries: Vec<String> },
    #[error("{path} is ignored by git, or belongs to installed dependencies")]
    IgnoredPath { path: String },
    #[error(
        "the result depends on {}, which the sandbox does not let regraft read{}",
        .path.display(),
        if *.is_new { ", since it was written after regraft started" } else { "" }
    )]
    Denied { path: PathBuf, folder: PathBuf, is_new: bool },
    #[error("{path} may hold credentials, so no tool opens or changes it")]
    Credential { path: String },
    #[error("cannot read {file}: {reason}")]
    Unreadable { file: RelPath, reason: String },
    #[error("{file} is not UTF-8 text")]
    NotText { file: RelPath },
    #[error("{path} already exists")]
    Exists { path: RelPath },
    #[error("{path} cannot be made, since {parent} is not a folder")]
    NoFolder { path: RelPath, parent: String },
}

impl UserError for WorkspaceError {
    fn remedy(&self) -> String {
        match self {
            Self::Workspace { .. } => "Name a folder that exists and that you can read.".into(),
            Self::OutsideWorkspace { path, .. } if let Some(name) = settings_file(path) => format!(
                "{FINAL} Use the project's own {name}, at the top of the workspace, and create it \
                 if there is none. Leave tokens to a person."
            ),
            Self::OutsideWorkspace { root, entries, .. } => format!(
                "{FINAL} Allowed paths are relative to {} and stay inside it: {}.",
                root.display(),
                entries.join(", ")
            ),
            Self::NoSuchPath { entries, .. } => {
                format!("Name a path relative to the workspace, such as: {}.", entries.join(", "))
            }
            Self::IgnoredPath { .. } => {
                format!("{FINAL} Name a path that holds the project's own sources.")
            }
            Self::TooManyFiles { .. } => {
                "Name a folder further down, or have git ignore what is no source.".into()
            }
            Self::ChangedMeanwhile { .. } => {
                "No patch was made. Run again once it stays as it is.".into()
            }
            Self::Denied { folder, .. } => format!(
                "{FINAL} Ask a person to start regraft again with --allow-read {}.",
                shlex::try_quote(&folder.to_string_lossy()).unwrap_or_default()
            ),
            Self::Credential { .. } => format!(
                "{FINAL} Work from the project's sources or a template such as .env.example, and \
                 ask a person for the rest."
            ),
            Self::Unreadable { .. } => "Make it readable, or name another file.".into(),
            Self::NotText { .. } => "Name a text file, or save this one as UTF-8.".into(),
            Self::Exists { .. } => "Give old_text to change it, or name a new file.".into(),
            Self::NoFolder { .. } => "Name a path whose parents are folders, or new.".into(),
        }
    }

    fn is_refusal(&self) -> bool {
        matches!(
            self,
            Self::Denied { .. }
                | Self::TooManyFiles { .. }
                | Self::OutsideWorkspace { .. }
                | Self::IgnoredPath { .. }
                | Self::Credential { .. }
        )
    }

    fn blame(&self) -> Blame {
        match self {
            Self::ChangedMeanwhile { .. } => Blame::Load,
            Self::OutsideWorkspace { path, .. }
            | Self::NoSuchPath { path, .. }
            | Self::IgnoredPath { path, .. }
            | Self::Credential { path, .. } => Blame::Path(path.clone()),
            Self::NoFolder { path, .. } => Blame::Path(path.to_string()),
            _ => Blame::Unknown,
        }
    }

    fn nearest(&self) -> Option<&str> {
        match self {
            Self::OutsideWorkspace { nearest, .. } | Self::NoSuchPath { nearest, .. } => {
                nearest.as_deref()
            }
            _ => None,
        }
    }
}

/// The name of a package manager's settings, which a user has in the home folder and a project can override.
fn settings_file(path: &str) -> Option<&str> {
    path.rsplit('/').next().filter(|name| [".npmrc", ".yarnrc", ".yarnrc.yml"].contains(name))
}
