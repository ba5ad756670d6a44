//! An error as plain data, which can leave its process and be stored.

use serde::{Deserialize, Serialize};

use super::Error;
use super::symbols::Refusal;
use super::tools::Obstacle;

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Failure {
    pub cause: String,
    pub remedy: String,
    pub blame: Blame,
    /// What to put in the place of the name or value that is to blame.
    pub nearest: Option<String>,
}

/// Which part of a call has to change.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Blame {
    ToolName,
    ArgumentName(String),
    /// The argument with this name is missing or malformed.
    Form(String),
    /// The argument with this name is well formed, and does not suit the workspace.
    Choice(String),
    /// Whichever argument names this path.
    Path(String),
    /// None: the same call can succeed later.
    Load,
    Unknown,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self {
            cause: error.to_string(),
            remedy: error.remedy(),
            blame: blame(&error),
            nearest: error.nearest().map(str::to_owned),
        }
    }
}

fn blame(error: &Error) -> Blame {
    match error {
        Error::UnknownTool { .. } => Blame::ToolName,
        Error::UnknownArgument { name, .. } => Blame::ArgumentName(name.clone()),
        Error::Argument { name, .. } | Error::MissingArgument { name, .. } => form(name),
        Error::ArgumentsNoObject(_) => form("arguments"),
        Error::TargetNode { .. } => form("target_node"),
        Error::OutsideWorkspace { path, .. }
        | Error::NoSuchPath { path, .. }
        | Error::IgnoredPath { path } => Blame::Path(path.clone()),
        Error::Tools(obstacle) => blame_obstacle(obstacle),
        Error::Symbols(refusal) => blame_refusal(refusal),
        Error::ChangedMeanwhile { .. } => Blame::Load,
        Error::Jobs(error) => error.blame(),
        Error::Logs(error) => error.blame(),
        _ => Blame::Unknown,
    }
}

fn blame_obstacle(obstacle: &Obstacle) -> Blame {
    match obstacle {
        Obstacle::Credential { path } => Blame::Path(path.clone()),
        Obstacle::NotFile { path } | Obstacle::NoFolder { path, .. } => {
            Blame::Path(path.to_string())
        }
        Obstacle::PatchId { .. }
        | Obstacle::UnknownPatch { .. }
        | Obstacle::Rejected { .. }
        | Obstacle::Superseded { .. }
        | Obstacle::Outdated { .. }
        | Obstacle::OtherWorkspace { .. } => choice("on_patch"),
        Obstacle::Pattern { .. } => form("pattern"),
        Obstacle::Rule { .. } => form("rule"),
        Obstacle::NoReplacement => form("replacement"),
        Obstacle::UnknownCapture { .. } => choice("replacement"),
        Obstacle::UnexpectedCount { .. } => choice("expected_count"),
        Obstacle::NoSuchLine { .. } => choice("line"),
        Obstacle::NoSuchDefinition { .. } => choice("symbol"),
        Obstacle::TextAbsent { .. } | Obstacle::TextRepeated { .. } => choice("old_text"),
        _ => Blame::Unknown,
    }
}

fn blame_refusal(refusal: &Refusal) -> Blame {
    match refusal {
        Refusal::NotSource { file } => Blame::Path(file.to_string()),
        Refusal::NoSuchSymbol { .. } | Refusal::Member { .. } => choice("symbol"),
        Refusal::NotOnLine { .. } | Refusal::Ambiguous { .. } => choice("line"),
        Refusal::BadName { .. } => form("new_name"),
        Refusal::Collision { .. } | Refusal::Capture { .. } | Refusal::LowerCaseTag { .. } => {
            choice("new_name")
        }
        Refusal::BadMove { .. }
        | Refusal::NoScript { .. }
        | Refusal::Occupied { .. }
        | Refusal::FormatChange { .. } => choice("to"),
        _ => Blame::Unknown,
    }
}

fn form(argument: &str) -> Blame {
    Blame::Form(argument.to_owned())
}

fn choice(argument: &str) -> Blame {
    Blame::Choice(argument.to_owned())
}
