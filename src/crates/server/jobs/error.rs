//! Why a job is not taken, not finished or not found.

use std::io;
use std::path::PathBuf;

use regraft_base::error::{Blame, UserError};
use regraft_base::wording::count;

#[derive(Debug, thiserror::Error)]
pub enum JobError {
    #[error("cannot use the job store {}: {source}", .path.display())]
    Store { path: PathBuf, source: rusqlite::Error },
    #[error("the job store has version {found}, and this regraft reads up to version {known}")]
    NewerStore { found: u32, known: u32 },
    #[error("the URL for --redis is not usable: {0}")]
    RedisUrl(String),
    #[error("cannot use Redis at {address}: {reason}")]
    Redis { address: String, reason: String },

    #[error("the queue is full, with {}", count(*.0, "job"))]
    QueueFull(usize),
    #[error("calls are coming faster than the limit of {0} a second")]
    TooFast(u32),
    #[error("{0} calls are already waiting for their answers")]
    TooManyCalls(usize),
    #[error("the arguments take {} KiB, and the limit is {} KiB", .bytes >> 10, .limit >> 10)]
    TooLarge { bytes: usize, limit: usize },
    #[error("the limit of patches that wait for review is reached, at {0}")]
    TooManyPending(usize),
    #[error("{id} already holds {steps} steps, which is the limit for one review")]
    TooDeep { id: String, steps: usize },

    #[error("cannot start the engine process: {0}")]
    NoEngine(io::Error),
    #[error("the engine crashed{}: {how}", on(.files))]
    Crashed { how: String, files: Vec<String> },
    #[error("the engine passed its memory limit of {mebibytes} MiB{}", on(.files))]
    OutOfMemory { mebibytes: u64, files: Vec<String> },
    #[error("the engine passed its time limit of {seconds} s{}", on(.files))]
    OutOfTime { seconds: u64, files: Vec<String> },
    #[error("the job was started {0} times, and each time its worker died")]
    Abandoned(u32),
    #[error("no worker has this server's checkout: {0}")]
    OtherCheckout(String),
    #[error("the workspace changed each time that a worker had run the job")]
    Restless,

    #[error("{id:?} is no job or patch that is known here, or has expired")]
    Unknown { argument: &'static str, id: String, nearest: Option<String> },
    #[error("{id} made no patch, so it has no files or diff to show")]
    NoPatch { id: String },
    #[error("{id} changes nothing in {path}")]
    NotInPatch { id: String, path: String, nearest: Option<String> },
    #[error("{id} cannot be withdrawn, since the broker has it as {state}")]
    UnderReview { id: String, state: &'static str },
    #[error("{id} was withdrawn")]
    Withdrawn { id: String },
}

fn is_damage(error: &rusqlite::Error) -> bool {
    use rusqlite::ErrorCode::{DatabaseCorrupt, NotADatabase};
    matches!(error, rusqlite::Error::FromSqlConversionFailure(..))
        || matches!(error.sqlite_error_code(), Some(DatabaseCorrupt | NotADatabase))
}

fn on(files: &[String]) -> String {
    if files.is_empty() { String::new() } else { format!(" on {}", files.join(" or ")) }
}

impl UserError for JobError {
    fn blame(&self) -> Blame {
        match self {
            Self::QueueFull(_) | Self::TooFast(_) | Self::TooManyCalls(_) => Blame::Load,
            Self::TooDeep { .. } | Self::Withdrawn { .. } => Blame::choice("on_patch"),
            Self::Unknown { argument, .. } => Blame::choice(argument),
            Self::NotInPatch { .. } => Blame::choice("path"),
            Self::NoPatch { .. } => Blame::choice("show"),
            Self::UnderReview { .. } => Blame::choice("cancel"),
            _ => Blame::Unknown,
        }
    }

    fn nearest(&self) -> Option<&str> {
        match self {
            Self::Unknown { nearest, .. } | Self::NotInPatch { nearest, .. } => nearest.as_deref(),
            _ => None,
        }
    }

    fn remedy(&self) -> String {
        let remedy = match self {
            Self::Store { source, .. } if is_damage(source) => {
                "It is damaged. Move it away, with its -wal file, and the server starts a new one. \
                 Jobs are forgotten then; the token and the patches are not."
            }
            Self::Store { .. } => {
                "Check its permissions and the free space, or give --state-dir another folder."
            }
            Self::NewerStore { .. } => "Upgrade regraft, or give --state-dir another folder.",
            Self::RedisUrl(_) => {
                "Give redis://[USER:PASSWORD@]HOST[:PORT][/DB] or redis+unix:///PATH. For TLS, \
                 point it at a local tunnel."
            }
            Self::Redis { .. } => "Start Redis 6.2 or later there, or correct --redis.",
            Self::QueueFull(_) => {
                "Nothing was started. Wait for a job with job_status, or cancel one, then call \
                 again."
            }
            Self::TooFast(_) | Self::TooManyCalls(_) => {
                "Nothing was started. Wait a second, then call again."
            }
            Self::TooLarge { .. } => "Make the change in smaller steps, each on the last.",
            Self::TooManyPending(_) => {
                "No patch was made. Build on a pending patch with on_patch, or stop until a person \
                 has reviewed some; job_status {} lists them. The limit is --max-pending."
            }
            Self::TooDeep { .. } => "Stop until a person has reviewed that patch, then go on.",
            Self::NoEngine(_) => "Raise the server's process or memory limit, then call again.",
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
            Self::Abandoned(_) => "No patch was made. Ask a person to look at the worker's log.",
            Self::OtherCheckout(_) => {
                "No patch was made. Ask a person to give a worker the same files and the same \
                 release of regraft, then call again."
            }
            Self::Restless => {
                "No patch was made. Call again once nothing writes to the workspace, or ask a \
                 person to have git ignore the files that keep changing."
            }
            Self::Unknown { .. } => "Call job_status {} to list the jobs and patches.",
            Self::NoPatch { .. } => "Leave out show.",
            Self::NotInPatch { .. } => "Leave out path, and show files, to see what it changes.",
            Self::UnderReview { state: "pending", .. } => {
                "Ask a person to reject it, or build on it with on_patch."
            }
            Self::UnderReview { .. } => "That is decided, and only a person can undo it. Go on.",
            Self::Withdrawn { .. } => "Leave out on_patch, or make that patch again first.",
        };
        remedy.into()
    }
}
