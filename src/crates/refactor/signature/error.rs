//! Why a signature is not changed.

use regraft_base::edit::Place;
use regraft_base::error::{Blame, UserError};

#[derive(Debug, thiserror::Error)]
pub enum SignatureError {
    #[error(
        "{name:?} at {place} is no function, method or class whose parameters are written there"
    )]
    NoFunction { name: String, place: Place },
    #[error("{reason}")]
    BadList { reason: String, old: String },
    #[error("the type of {name} cannot be told from its value")]
    NoType { name: String },
    #[error("{place} {reason}")]
    InTheWay { place: Place, reason: String },
}

impl UserError for SignatureError {
    fn remedy(&self) -> String {
        match self {
            Self::NoFunction { .. } => {
                "Name one where it is declared, a method as Class.method.".into()
            }
            Self::BadList { old, .. } => format!(
                "List the parameters in their new order, with commas between: an old one by its name, and a new one \
                 with the value for today's calls, as in `extra = 0`. It now has: ({old})."
            ),
            Self::NoType { name } => format!("Give it as `{name}: Type = value`."),
            Self::InTheWay { .. } => "Change that place first, and build on that patch.".into(),
        }
    }

    fn is_refusal(&self) -> bool {
        true
    }

    fn blame(&self) -> Blame {
        match self {
            Self::NoFunction { .. } => Blame::choice("symbol"),
            Self::BadList { .. } | Self::NoType { .. } => Blame::choice("parameters"),
            Self::InTheWay { .. } => Blame::Unknown,
        }
    }
}
