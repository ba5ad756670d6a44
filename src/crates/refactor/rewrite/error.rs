//! Why a rewrite is not made.

use regraft_base::edit::RelPath;
use regraft_base::error::{Blame, UserError};
use regraft_base::wording::count;

#[derive(Debug, thiserror::Error)]
pub enum RewriteError {
    #[error("the imports are not all import statements")]
    BadImports,
    #[error("{file} has another {name:?}, which the new code would get")]
    NameTaken { name: String, file: RelPath },
    #[error("there is no pattern that has the symbol {name:?}")]
    SymbolNotInPattern { name: String },
    #[error("there is no replacement, and no rule with a `fix` that is a string")]
    NoReplacement,
    #[error("the replacement uses {name}, which the pattern does not capture")]
    UnknownCapture { name: String, known: Vec<String> },
    #[error("the count of matches is {found} (in {}), and not the expected {expected}", count(*.files, "file"))]
    UnexpectedCount { expected: usize, found: usize, files: usize },
}

impl UserError for RewriteError {
    fn remedy(&self) -> String {
        match self {
            Self::BadImports => "Give them as code, with paths from the workspace's root: import { a } from './lib/a.js'".into(),
            Self::NameTaken { .. } => "Import it under another name, or rename that one first.".into(),
            Self::SymbolNotInPattern { name } => format!("Write its name in the pattern, as in {name}($$$A)."),
            Self::NoReplacement => "Give the new code, or an empty text to delete matches.".into(),
            Self::UnknownCapture { known, .. } if known.is_empty() => {
                "Put a name such as $A or $$$ARGS in the pattern, then use it.".into()
            }
            Self::UnknownCapture { known, .. } => format!("Use one of: {}.", known.join(", ")),
            Self::UnexpectedCount { .. } => {
                "No patch was made. Search for the pattern to see its matches, then narrow it or \
                 correct the count."
                    .into()
            }
        }
    }

    fn is_refusal(&self) -> bool {
        matches!(self, Self::UnexpectedCount { .. })
    }

    fn blame(&self) -> Blame {
        match self {
            Self::BadImports | Self::NameTaken { .. } => Blame::choice("imports"),
            Self::SymbolNotInPattern { .. } => Blame::choice("pattern"),
            Self::NoReplacement => Blame::form("replacement"),
            Self::UnknownCapture { .. } => Blame::choice("replacement"),
            Self::UnexpectedCount { .. } => Blame::choice("expected_count"),
        }
    }
}
