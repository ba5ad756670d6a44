//! Why the part of a file that was asked for is not there.

use regraft_base::edit::RelPath;
use regraft_base::error::{Blame, UserError};

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("{file} has no line {line}")]
    NoSuchLine { file: RelPath, line: u32, lines: usize },
    #[error("{path} defines nothing named {name:?}")]
    NoSuchDefinition { path: RelPath, name: String, nearest: Option<String>, known: Vec<String> },
}

impl UserError for ReadError {
    fn remedy(&self) -> String {
        match self {
            Self::NoSuchLine { lines, .. } => format!("Give a line from 1 to {}.", lines.max(&1)),
            Self::NoSuchDefinition { known, .. } if known.is_empty() => {
                "Search for the name as a pattern, or read by line.".into()
            }
            Self::NoSuchDefinition { known, .. } => {
                format!("Read by line, or give one of: {}.", known.join(", "))
            }
        }
    }

    fn blame(&self) -> Blame {
        match self {
            Self::NoSuchLine { .. } => Blame::choice("line"),
            Self::NoSuchDefinition { .. } => Blame::choice("symbol"),
        }
    }

    fn nearest(&self) -> Option<&str> {
        match self {
            Self::NoSuchDefinition { nearest, .. } => nearest.as_deref(),
            _ => None,
        }
    }
}
