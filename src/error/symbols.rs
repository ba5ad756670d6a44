//! Why a search for references, a rename or a move is not done.

use std::fmt;

use crate::edit::{Position, RelPath};

#[derive(Clone, Debug)]
pub struct Place {
    pub file: RelPath,
    pub position: Position,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.position.line, self.position.column)
    }
}

/// `Display` gives the cause, and [`Refusal::remedy`] the way out.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("{file} is not a JavaScript or TypeScript file")]
    NotSource { file: RelPath },
    #[error("cannot read {file}: {reason}")]
    Unreadable { file: RelPath, reason: String },
    #[error("cannot parse {place}: {reason}")]
    Unparsed { place: Place, reason: String },
    #[error("{file} has no symbol named {name:?}")]
    NoSuchSymbol { file: RelPath, name: String, nearest: Option<String>, known: Vec<String> },
    #[error("{name:?} is not on line {line} of {file}")]
    NotOnLine { file: RelPath, name: String, line: u32, lines: Vec<String> },
    #[error("{name:?} is ambiguous in {file}: {}", .candidates.join(", "))]
    Ambiguous { file: RelPath, name: String, candidates: Vec<String> },
    #[error("{name:?} at {place} is a member, and only type information can tell its uses")]
    Member { name: String, place: Place },

    #[error("{name:?} cannot be the new name: {reason}")]
    BadName { name: String, reason: &'static str },
    #[error("{name:?} at {place} is a global, or is defined outside the project's own sources")]
    DefinedElsewhere { name: String, place: Place },
    #[error("{name:?} would collide with the one at {place}")]
    Collision { name: String, place: Place },
    #[error("the {name:?} at {place} would be captured by {captor}")]
    Capture { name: String, place: Place, captor: String },
    #[error("<{name}> at {place} would be an HTML element, and no longer the component")]
    LowerCaseTag { name: String, place: Place },
    #[error("the JSX at {place} uses {name:?} without naming it")]
    JsxFactory { name: String, place: Place },
    #[error("the `{construct}` at {place} can reach {name:?} by its name at run time")]
    DynamicScope { name: String, construct: &'static str, place: Place },
    #[error("the {name:?} at {place} may be this symbol, since {reason}")]
    Uncertain { name: String, place: Place, reason: String },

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

    #[error("{file} has to change, and is not UTF-8")]
    NotUtf8 { file: RelPath },
    #[error("the change would break {file}: {reason}")]
    WouldBreak { file: RelPath, reason: String },
}

impl Refusal {
    /// Whether the request was sound, and regraft found nothing or declined.
    pub fn is_refusal(&self) -> bool {
        !matches!(
            self,
            Self::NotSource { .. }
                | Self::Unreadable { .. }
                | Self::Unparsed { .. }
                | Self::BadMove { .. }
        )
    }

    pub fn remedy(&self) -> String {
        match self {
            Self::NotSource { .. } => "Name a script that declares or uses the symbol.".into(),
            Self::Unreadable { .. } => "Make it readable, or name another file.".into(),
            Self::Unparsed { .. } => "Repair or simplify that code, then run again.".into(),
            Self::NoSuchSymbol { known, .. } if known.is_empty() => {
                "Name a file that declares or uses it.".into()
            }
            Self::NoSuchSymbol { known, .. } => {
                format!("Give a plain name that the file has, such as: {}.", known.join(", "))
            }
            Self::NotOnLine { lines, .. } => {
                format!("Give a line that has it: {}.", lines.join(", "))
            }
            Self::Ambiguous { .. } => {
                "Give the line of the one that you mean, and if it shares that line, its \
                 NAME:COLUMN."
                    .into()
            }
            Self::Member { name, .. } => format!(
                "Search for the pattern `$X.{name}` and judge each match, or use a language server."
            ),
            Self::BadName { .. } | Self::Collision { .. } | Self::Capture { .. } => {
                "Choose another name, or first rename what is in its way.".into()
            }
            Self::DefinedElsewhere { .. } => {
                "Rename it where it is defined, or give it a local alias here.".into()
            }
            Self::LowerCaseTag { .. } => "Start the new name with a capital letter.".into(),
            Self::JsxFactory { .. } => {
                "Keep the name, or first move the file to JSX's automatic runtime.".into()
            }
            Self::DynamicScope { construct, .. } => {
                format!("Replace the `{construct}` with plain code, then run again.")
            }
            Self::Uncertain { .. } => {
                "Make that place import the symbol itself, or rename with a pattern rewrite.".into()
            }
            Self::BadMove { .. } | Self::Unreachable { .. } => {
                "Give another path inside the workspace as the destination.".into()
            }
            Self::NoScript { to, extension, .. } => {
                format!("Give {to}/ to move it into a folder, or {to}{extension} to rename it.")
            }
            Self::Occupied { .. } => "Choose another destination, or move that one first.".into(),
            Self::Immovable { .. } => "Move that one by hand, then run again.".into(),
            Self::FormatChange { extension, .. } => {
                format!("Give the file the extension .{extension}, or convert it first.")
            }
            Self::NotUtf8 { .. } => "Save it as UTF-8, then run again.".into(),
            Self::WouldBreak { .. } => {
                "No patch was made. Choose another name or path, or change that file first.".into()
            }
        }
    }
}
