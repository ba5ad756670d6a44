//! Why a question about logs is not answered.

use regraft_base::error::{Blame, FINAL, UserError};
use regraft_base::wording::list;

#[derive(Debug, thiserror::Error)]
pub enum LogsError {
    #[error("the query is empty")]
    EmptyQuery,
    #[error("the regex is not usable: {reason}")]
    Regex { reason: String },
    #[error("{name} cannot be {given:?}")]
    Time { name: &'static str, given: String },
    #[error("since lies after until")]
    EmptyPeriod,
    #[error("the cursor {given:?} {reason}")]
    Cursor { given: String, reason: String },
    #[error("{path} is outside the log folders and the workspace")]
    Outside { path: String, allowed: Vec<String> },
    #[error("{path} may hold credentials, so no tool opens it")]
    Credential { path: String },
    #[error("{path} does not exist")]
    Missing { path: String, known: Vec<String> },
    #[error("there is no log file in {}", list(.places))]
    NoLogs { places: Vec<String> },
    #[error("cannot read {path}: {reason}")]
    Unreadable { path: String, reason: Unreadable },
}

/// Why one file is passed over, or read only in part.
#[derive(Debug, thiserror::Error)]
pub enum Unreadable {
    #[error("it is binary, not text")]
    Binary,
    #[error("it is a {0} archive")]
    Archive(&'static str),
    #[error("it may hold credentials")]
    Credential,
    #[error("git ignores it, and its name is not a log's")]
    Ignored,
    #[error("it links out of the allowed folders")]
    LinksOut,
    #[error("the sandbox does not cover it, as when a log folder is made anew")]
    Sandboxed,
    #[error("it is not a regular file")]
    Special,
    #[error("it breaks off ({0})")]
    BreaksOff(std::io::Error),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

impl UserError for LogsError {
    fn is_refusal(&self) -> bool {
        matches!(self, Self::Outside { .. } | Self::Credential { .. })
    }

    fn blame(&self) -> Blame {
        match self {
            Self::EmptyQuery | Self::Regex { .. } => Blame::form("query"),
            Self::Time { name, .. } => Blame::form(name),
            Self::EmptyPeriod => Blame::choice("since"),
            Self::Cursor { .. } => Blame::choice("cursor"),
            Self::Outside { path, .. }
            | Self::Credential { path }
            | Self::Missing { path, .. }
            | Self::Unreadable { path, .. } => Blame::Path(path.clone()),
            Self::NoLogs { .. } => Blame::Unknown,
        }
    }

    fn remedy(&self) -> String {
        match self {
            Self::EmptyQuery => "Give words, an error message, a question or a /regex/.".into(),
            Self::Regex { .. } => {
                "Put \\ before a literal ( [ { * + or ?, or drop the slashes to search for words."
                    .into()
            }
            Self::Time { .. } => {
                "Give a date or time such as 2026-03-01, 2026-03-01T14:30:00Z or 14:30, or an age \
                 such as 15m, 2h or 7d."
                    .into()
            }
            Self::EmptyPeriod => "Swap them, or leave one out.".into(),
            Self::Cursor { .. } => {
                "Give a cursor or a file:line from the last answer, with the same query and path."
                    .into()
            }
            Self::Outside { allowed, .. } => {
                format!("{FINAL} Name a path inside one of: {}.", list(allowed))
            }
            Self::Missing { known, .. } if !known.is_empty() => {
                format!("The logs are: {}.", list(known))
            }
            Self::Credential { .. } => format!("{FINAL} Name a log file, or a folder of them."),
            Self::Missing { .. } => "Name a log file, or a folder of them.".into(),
            Self::Unreadable { reason: Unreadable::Sandboxed, .. } => {
                "Ask a person to start regraft again.".into()
            }
            Self::Unreadable { reason: Unreadable::Ignored, .. } => {
                format!("{FINAL} Save output in a file that ends in .log.")
            }
            Self::NoLogs { .. } => {
                "Name the file itself, or save the output in a file that ends in .log.".into()
            }
            Self::Unreadable { reason: Unreadable::Archive(_), .. } => {
                "Unpack it first. Only gzip is read as it is.".into()
            }
            Self::Unreadable { .. } => {
                "Name a readable log in plain text or JSON lines. It may be gzipped.".into()
            }
        }
    }
}
