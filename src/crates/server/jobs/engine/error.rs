//! Why an engine process gave no answer.

use std::io;

use regraft_base::error::UserError;

#[derive(Debug, thiserror::Error)]
pub enum EngineError {
    #[error("cannot start the engine process: {0}")]
    NotStarted(io::Error),
    #[error("the engine crashed{}: {how}", on(.files))]
    Crashed { how: String, files: Vec<String> },
    #[error("the engine passed its memory limit of {mebibytes} MiB{}", on(.files))]
    OutOfMemory { mebibytes: u64, files: Vec<String> },
    #[error("the engine passed its time limit of {seconds} s{}", on(.files))]
    OutOfTime { seconds: u64, files: Vec<String> },
}

fn on(files: &[String]) -> String {
    if files.is_empty() { String::new() } else { format!(" on {}", files.join(" or ")) }
}

impl UserError for EngineError {
    fn remedy(&self) -> String {
        let remedy = match self {
            Self::NotStarted(_) => "Raise the server's process or memory limit, then call again.",
            Self::Crashed { files, .. } if files.is_empty() => {
                "No patch was made. Call once more. If it crashes again, tell a person."
            }
            Self::Crashed { .. } => {
                "No patch was made. Ask a person to check that file, and to have git ignore it \
                 if it is generated."
            }
            Self::OutOfMemory { .. } => {
                "No patch was made. Ask a person to raise --max-memory, or to have git ignore \
                 large generated files."
            }
            Self::OutOfTime { .. } => {
                "No patch was made. Ask a person to raise --time-limit, or to have git ignore \
                 large generated files."
            }
        };
        remedy.into()
    }
}
