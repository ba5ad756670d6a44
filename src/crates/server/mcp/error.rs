//! Why a tool call is not understood.

use regraft_base::error::{Blame, UserError};

#[derive(Debug, thiserror::Error)]
pub enum McpError {
    #[error("there is no tool named {name:?}")]
    UnknownTool { name: String, nearest: Option<&'static str>, known: Vec<&'static str> },
    #[error("there is no argument named {name:?}")]
    UnknownArgument { name: String, nearest: Option<&'static str>, known: Vec<&'static str> },
    #[error("the argument {name} cannot be {given}")]
    Argument { name: &'static str, given: String, expected: &'static str },
    #[error("the arguments are no JSON object, but {0}")]
    ArgumentsNoObject(String),
    #[error("the argument {name} is missing")]
    MissingArgument { name: &'static str, expected: &'static str },
}

impl UserError for McpError {
    fn remedy(&self) -> String {
        match self {
            Self::UnknownTool { known, .. } => format!("The tools are: {}.", known.join(", ")),
            Self::UnknownArgument { known, .. } => {
                format!("The arguments are: {}.", known.join(", "))
            }
            Self::ArgumentsNoObject(_) => "Give one object, with a key for each argument.".into(),
            Self::Argument { expected, .. } | Self::MissingArgument { expected, .. } => {
                format!("Give {expected}.")
            }
        }
    }

    fn blame(&self) -> Blame {
        match self {
            Self::UnknownTool { .. } => Blame::ToolName,
            Self::UnknownArgument { name, .. } => Blame::ArgumentName(name.clone()),
            Self::Argument { name, .. } | Self::MissingArgument { name, .. } => Blame::form(name),
            Self::ArgumentsNoObject(_) => Blame::form("arguments"),
        }
    }

    fn nearest(&self) -> Option<&str> {
        match self {
            Self::UnknownTool { nearest, .. } | Self::UnknownArgument { nearest, .. } => *nearest,
            _ => None,
        }
    }
}
