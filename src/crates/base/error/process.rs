//! What can go wrong in any of regraft's processes, whatever it was asked.

use std::io;

use crate::error::UserError;

#[derive(Debug, thiserror::Error)]
pub enum ProcessError {
    #[error("the result failed verification at {place}: {reason}")]
    Unverified { place: String, reason: String },
    #[error("cannot start worker threads: {0}")]
    Threads(String),
    #[error("the engine crashed: {0}")]
    Crashed(String),
    #[error("cannot write the output: {0}")]
    Output(io::Error),
}

impl UserError for ProcessError {
    fn remedy(&self) -> String {
        match self {
            Self::Unverified { .. } | Self::Crashed(_) => {
                "No patch was made. This is a fault in regraft: please report it, and \
                 meanwhile work on the other folders one by one."
                    .into()
            }
            Self::Threads(_) => "Raise the process or memory limit, then run again.".into(),
            Self::Output(_) => "Check the free space where it goes, then run again.".into(),
        }
    }
}
