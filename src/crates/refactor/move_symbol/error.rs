//! Why a symbol is not moved.

use regraft_base::edit::{Place, RelPath};
use regraft_base::error::{Blame, UserError};

#[derive(Debug, thiserror::Error)]
pub enum MoveSymbolError {
    #[error("{name:?} at {place} is not declared by a statement of its own at the top of a module")]
    NotTopLevel { name: String, place: Place },
    #[error("{to} cannot take it: {reason}")]
    BadTarget { to: RelPath, reason: &'static str },
    #[error("{name:?} means something else in {to}")]
    Collision { name: String, to: RelPath },
    #[error("{place} assigns {name:?}, which would then be another module's")]
    Assigned { name: String, place: Place },
    #[error("the {name} at {place} would mean something else in another file")]
    OfItsFile { name: String, place: Place },
    #[error("the framework reads {name:?} in this very file")]
    ReadInPlace { name: String },
    #[error("{name:?} would have to be exported, which under `use server` lets anyone call it")]
    ServerAction { name: String },
    #[error("its code runs when the file loads, and may depend on {place} running first")]
    Order { place: Place },
    #[error("the imports would form a new cycle: {}", .files.iter().map(RelPath::as_str).collect::<Vec<_>>().join(" -> "))]
    Cycle { files: Vec<RelPath>, needed: Vec<String> },
}

impl UserError for MoveSymbolError {
    fn remedy(&self) -> String {
        match self {
            Self::NotTopLevel { .. } => "Name a function, a class, a type or a variable at the top level, or first give it such a declaration.".into(),
            Self::BadTarget { .. } => "Give another script, which may be a new one.".into(),
            Self::Collision { .. } => "Rename one of the two first, or give another file.".into(),
            Self::Cycle { needed, .. } if !needed.is_empty() => format!("First move what it uses there: {}.", needed.join(", ")),
            Self::Cycle { .. } => "Give a file that imports none of these, such as a new one.".into(),
            Self::ReadInPlace { .. } => "Leave it where it is.".into(),
            Self::Assigned { .. } | Self::ServerAction { .. } | Self::OfItsFile { .. } | Self::Order { .. } => "Change that code first, or leave the symbol where it is.".into(),
        }
    }

    fn is_refusal(&self) -> bool {
        true
    }

    fn blame(&self) -> Blame {
        match self {
            Self::NotTopLevel { .. } => Blame::choice("symbol"),
            Self::BadTarget { .. } | Self::Collision { .. } => Blame::choice("to"),
            _ => Blame::Unknown,
        }
    }
}
