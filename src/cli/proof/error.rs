//! Why there is no proved patch.

use std::io;

use regraft_base::error::UserError;

#[derive(Debug, thiserror::Error)]
pub enum ProofError {
    #[error("no check was found in the project's scripts or CI, so nothing can be proved")]
    NoChecks,
    #[error("none of the project's checks can run, so nothing can be proved")]
    CannotRun { obstacles: String },
    #[error(
        "every check fails without the patch too, before it comes to any test or rule, so nothing can be proved"
    )]
    NothingPasses,
    #[error("the patch makes a check worse: {0}")]
    Worse(String),
    #[error("nothing was proved within {0} s")]
    OutOfTime(u64),
    #[error("the project's files changed during the proof")]
    Changed,
    #[error("the proof did not finish: {0}")]
    Crashed(io::Error),
}

impl UserError for ProofError {
    fn is_refusal(&self) -> bool {
        !matches!(self, Self::Crashed(_))
    }

    fn remedy(&self) -> String {
        let remedy = match self {
            Self::NoChecks => "Name one with --check COMMAND, or leave out --prove.",
            Self::CannotRun { obstacles } => obstacles,
            Self::NothingPasses => {
                "The output above says why. A check has no network and no ignored files: name one \
                 that needs neither with --check, or give --allow-read."
            }
            Self::Worse(_) => {
                "No patch was made. The output above shows what failed. Without a proof, you get the patch as it is."
            }
            Self::OutOfTime(_) => {
                "No patch was made. Raise --prove-time-limit, or name a quicker --check."
            }
            Self::Changed => "No patch was made. Run it again while nothing writes to them.",
            Self::Crashed(_) => "Check the free memory and disk space, and run it again.",
        };
        remedy.into()
    }
}
