//! An error as plain data, which can leave its process and be stored.

use serde::{Deserialize, Serialize};

use super::Error;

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

impl Blame {
    pub fn form(argument: &str) -> Self {
        Self::Form(argument.to_owned())
    }

    pub fn choice(argument: &str) -> Self {
        Self::Choice(argument.to_owned())
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self {
            cause: error.to_string(),
            remedy: error.remedy(),
            blame: error.0.blame(),
            nearest: error.0.nearest().map(str::to_owned),
        }
    }
}
