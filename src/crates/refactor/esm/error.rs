//! Why a migration does not start.

use regraft_base::error::{Blame, UserError};

#[derive(Debug, thiserror::Error)]
pub enum MigrationError {
    #[error("{path} is not usable: {reason}")]
    BrokenManifest { path: String, reason: String },
    #[error("{text:?} is not a Node.js version that regraft can target")]
    TargetNode { text: String },
}

impl UserError for MigrationError {
    fn remedy(&self) -> String {
        match self {
            Self::BrokenManifest { .. } => "Repair that file, then run again.".into(),
            Self::TargetNode { .. } => {
                "Give MAJOR or MAJOR.MINOR, 14 or later, such as 22 or 20.19.".into()
            }
        }
    }

    fn blame(&self) -> Blame {
        match self {
            Self::TargetNode { .. } => Blame::form("target_node"),
            _ => Blame::Unknown,
        }
    }
}
