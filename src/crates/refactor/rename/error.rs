//! Why a symbol is not renamed.

use regraft_base::edit::Place;
use regraft_base::error::{Blame, UserError};

#[derive(Debug, thiserror::Error)]
pub enum RenameError {
    #[error("{name:?} cannot be the new name: {reason}")]
    BadName { name: String, reason: &'static str },
    #[error("{name:?} would collide with the one at {place}")]
    Collision { name: String, place: Place },
    #[error("the object of the member at {place} has a {name:?} already, of its own or inherited")]
    MemberExists { name: String, place: Place },
    #[error("the {name:?} at {place} would be captured by {captor}")]
    Capture { name: String, place: Place, captor: String },
    #[error("<{name}> at {place} would be an HTML element, and no longer the component")]
    LowerCaseTag { name: String, place: Place },
    #[error("{place} may import {name:?}, and does not parse: {reason}")]
    Unparsed { name: String, place: Place, reason: String },
    #[error("the markup at {place} would mean something else with {name:?}")]
    Markup { name: String, place: Place },
    #[error("{name:?} at {place} is {what}, and is found by that name")]
    Convention { name: String, place: Place, what: &'static str },
    #[error("the JSX at {place} uses {name:?} without naming it")]
    JsxFactory { name: String, place: Place },
    #[error("the `{construct}` at {place} can reach {name:?} by its name at run time")]
    DynamicScope { name: String, construct: &'static str, place: Place },
    #[error("the {name:?} at {place} may be this symbol, since {reason}")]
    Uncertain { name: String, place: Place, reason: String },
}

impl UserError for RenameError {
    fn remedy(&self) -> String {
        match self {
            Self::BadName { .. } | Self::MemberExists { .. } | Self::Collision { .. } | Self::Capture { .. } => {
                "Choose another name, or first rename what is in its way.".into()
            }
            Self::LowerCaseTag { .. } => "Start the new name with a capital letter.".into(),
            Self::Markup { .. } => {
                "Start a component's name with a capital, and a directive's with `v` and a capital. A prop keeps its name."
                    .into()
            }
            Self::Unparsed { .. } => "Repair or simplify that code, then run again.".into(),
            Self::Convention { .. } => {
                "Keep the name, or change it with all its users by hand.".into()
            }
            Self::JsxFactory { .. } => {
                "Keep the name, or first move the file to JSX's automatic runtime.".into()
            }
            Self::DynamicScope { construct, .. } => {
                format!("Replace the `{construct}` with plain code, then run again.")
            }
            Self::Uncertain { .. } => {
                "Make that place import the symbol itself, or rename with a pattern rewrite.".into()
            }
        }
    }

    fn is_refusal(&self) -> bool {
        true
    }

    fn blame(&self) -> Blame {
        match self {
            Self::BadName { .. } | Self::Markup { .. } => Blame::form("new_name"),
            Self::MemberExists { .. }
            | Self::Collision { .. }
            | Self::Capture { .. }
            | Self::LowerCaseTag { .. } => Blame::choice("new_name"),
            _ => Blame::Unknown,
        }
    }
}
