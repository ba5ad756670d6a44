//! Why the symbol that was asked for cannot be told.

use regraft_base::edit::{Place, RelPath};
use regraft_base::error::{Blame, UserError};

#[derive(Debug, thiserror::Error)]
pub enum SymbolError {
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
    #[error("{name:?} at {place} is a global, or is defined outside the project's own sources")]
    DefinedElsewhere { name: String, place: Place },
}

impl UserError for SymbolError {
    fn remedy(&self) -> String {
        match self {
            Self::NotSource { .. } => "Name one JavaScript or TypeScript file.".into(),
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
            Self::Member { name, .. } => {
                format!("Name it as Class.{name}, in the file that declares it.")
            }
            Self::DefinedElsewhere { .. } => {
                "Rename it where it is defined, or give it a local alias here.".into()
            }
        }
    }

    fn is_refusal(&self) -> bool {
        matches!(
            self,
            Self::NoSuchSymbol { .. }
                | Self::NotOnLine { .. }
                | Self::Ambiguous { .. }
                | Self::Member { .. }
                | Self::DefinedElsewhere { .. }
        )
    }

    fn blame(&self) -> Blame {
        match self {
            Self::NotSource { file } => Blame::Path(file.to_string()),
            Self::NoSuchSymbol { .. } | Self::Member { .. } => Blame::choice("symbol"),
            Self::NotOnLine { .. } | Self::Ambiguous { .. } => Blame::choice("line"),
            _ => Blame::Unknown,
        }
    }

    fn nearest(&self) -> Option<&str> {
        match self {
            Self::NoSuchSymbol { nearest, .. } => nearest.as_deref(),
            _ => None,
        }
    }
}
