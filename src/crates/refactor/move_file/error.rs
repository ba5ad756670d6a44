//! Why a file is not moved.

use regraft_base::edit::{Place, RelPath};
use regraft_base::error::{Blame, UserError};

#[derive(Debug, thiserror::Error)]
pub enum MoveError {
    #[error("cannot move {from} to {to}: {reason}")]
    BadMove { from: String, to: String, reason: &'static str },
    #[error("{from} would be no script as {to}")]
    NoScript { from: RelPath, to: RelPath, extension: String },
    #[error("{path} already exists")]
    Occupied { path: RelPath },
    #[error("a patch cannot move {path}: {reason}")]
    Immovable { path: RelPath, reason: &'static str },
    #[error("{from} is {format}, which Node would not take {to} for")]
    FormatChange { from: RelPath, to: RelPath, format: &'static str, extension: &'static str },
    #[error("no specifier at {place} would lead to {target}")]
    Unreachable { place: Place, target: RelPath },
    #[error("{file} would have the same tag as {rival}")]
    Namesake { file: RelPath, rival: RelPath },
    #[error("{place} finds {file} by its path, and would not in the new place")]
    Unregistered { place: Place, file: RelPath },
    #[error("{finder} finds {from} by its place, and would not take {to} for it")]
    FoundByPlace { from: RelPath, to: RelPath, finder: &'static str },
    #[error("{file} uses the route's parameter {name:?}, which the new path lacks")]
    LosesParameter { file: RelPath, name: String },
    #[error("{page} would {change} the layout {layout}, which changes what it does")]
    OtherLayout { page: RelPath, change: &'static str, layout: RelPath },
    #[error("{page} and {rival} would have the same URL")]
    SameAddress { page: RelPath, rival: RelPath },
    #[error("{file} would be for the server only, and {page} needs it in the browser")]
    ServerOnly { file: RelPath, page: RelPath },
}

impl UserError for MoveError {
    fn remedy(&self) -> String {
        match self {
            Self::BadMove { .. } | Self::Unreachable { .. } => {
                "Give another path inside the workspace as the destination.".into()
            }
            Self::NoScript { to, extension, .. } => {
                format!("Give {to}/ to move it into a folder, or {to}{extension} to rename it.")
            }
            Self::Unregistered { .. } => {
                "Keep it in a `components` folder, or first import its file where it is used."
                    .into()
            }
            Self::Occupied { .. } | Self::Namesake { .. } | Self::SameAddress { .. } => {
                "Choose another destination, or move that one first.".into()
            }
            Self::FoundByPlace { finder, .. } => {
                format!("Choose a place where {finder} looks for it, or move only its code.")
            }
            Self::LosesParameter { name, .. } => {
                format!("Keep the parameter {name:?} in the destination.")
            }
            Self::ServerOnly { .. } => {
                "Keep it out of `lib/server`, with no `.server` in its name.".into()
            }
            Self::OtherLayout { .. } => {
                "Choose a place with the same layouts, or move it by hand if that change is meant."
                    .into()
            }
            Self::Immovable { .. } => "Move that one by hand, then run again.".into(),
            Self::FormatChange { extension, .. } => {
                format!("Give the file the extension .{extension}, or convert it first.")
            }
        }
    }

    fn is_refusal(&self) -> bool {
        matches!(
            self,
            Self::NoScript { .. }
                | Self::Occupied { .. }
                | Self::Immovable { .. }
                | Self::FormatChange { .. }
                | Self::Unreachable { .. }
                | Self::Unregistered { .. }
                | Self::Namesake { .. }
                | Self::FoundByPlace { .. }
                | Self::LosesParameter { .. }
                | Self::OtherLayout { .. }
                | Self::SameAddress { .. }
                | Self::ServerOnly { .. }
        )
    }

    fn blame(&self) -> Blame {
        match self {
            Self::BadMove { .. }
            | Self::NoScript { .. }
            | Self::Occupied { .. }
            | Self::FormatChange { .. } => Blame::choice("to"),
            _ => Blame::Unknown,
        }
    }
}
