//! Every error that a user can see, each with its cause and its remedy.

mod broker;
mod failure;
pub mod jobs;
pub mod logs;
pub mod sandbox;
pub mod symbols;
pub mod tools;

use std::any::Any;
use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;

pub use self::broker::BrokerError;
pub use self::failure::{Blame, Failure};
use crate::wording::printable;

/// Opens the remedy for a boundary. Without it, a small model tries one spelling after another.
const FINAL: &str = "This is final: no other spelling, tool or retry gets past it.";
/// A user has these in the home folder, and a project's own takes precedence.
const SETTINGS_FILES: &[&str] = &[".npmrc", ".yarnrc", ".yarnrc.yml"];

pub type Result<T> = std::result::Result<T, Error>;

/// `Display` gives the cause, and [`Error::remedy`] the way out.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot open the folder {}: {source}", .path.display())]
    Workspace { path: PathBuf, source: io::Error },
    #[error("{} has over {limit} files and folders", .root.display())]
    TooManyFiles { root: PathBuf, limit: usize },
    #[error("{file} changed while regraft was working on it")]
    ChangedMeanwhile { file: String },
    #[error("{path} is outside the workspace")]
    OutsideWorkspace { path: String, nearest: Option<String>, root: PathBuf, entries: Vec<String> },
    #[error("{path} does not exist in the workspace")]
    NoSuchPath { path: String, nearest: Option<String>, entries: Vec<String> },
    #[error("{path} is ignored by git, or belongs to installed dependencies")]
    IgnoredPath { path: String },
    #[error("{path} is not usable: {reason}")]
    BrokenManifest { path: String, reason: String },
    #[error("{text:?} is not a Node.js version that regraft can target")]
    TargetNode { text: String },
    #[error("the result failed verification at {place}: {reason}")]
    Unverified { place: String, reason: String },
    #[error("cannot start worker threads: {0}")]
    Threads(String),
    #[error("the engine crashed: {0}")]
    Crashed(String),
    #[error("{} is inside the repository, which regraft never writes to", .path.display())]
    InsideRepository { path: PathBuf, repository: PathBuf, flag: &'static str },
    #[error("{} is not private: {reason}", .path.display())]
    NotPrivate { path: PathBuf, reason: &'static str, flag: &'static str },
    #[error("cannot use {}: {source}", .path.display())]
    Storage { path: PathBuf, source: io::Error, flag: &'static str },
    #[error("there is no home folder for the state directory")]
    NoStateDir,
    #[error("{origin} does not hold a usable token")]
    Token { origin: String },
    #[error("cannot listen on {address}: {source}")]
    Listen { address: SocketAddr, source: io::Error },
    #[error("--no-auth would open the workspace to everyone who can reach {address}")]
    OpenToNetwork { address: SocketAddr },
    #[error("{text:?} is not a host name")]
    AllowHost { text: String },
    #[error("cannot serve MCP: {0}")]
    Transport(String),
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
    #[error("cannot write the output: {0}")]
    Output(io::Error),
    #[error(transparent)]
    Broker(#[from] BrokerError),
    #[error(transparent)]
    Jobs(#[from] jobs::JobError),
    #[error(transparent)]
    Logs(#[from] logs::LogsError),
    #[error(transparent)]
    Sandbox(#[from] sandbox::SandboxError),
    #[error(transparent)]
    Symbols(#[from] symbols::Refusal),
    #[error(transparent)]
    Tools(#[from] tools::Obstacle),
    #[error(transparent)]
    OutOfReach(#[from] crate::engine::OutOfReach),
}

impl Error {
    pub fn from_panic(payload: Box<dyn Any + Send>) -> Self {
        Self::Crashed(Self::panic_text(payload))
    }

    pub fn panic_text(payload: Box<dyn Any + Send>) -> String {
        let formatted = payload.downcast_ref::<String>().map(String::as_str);
        let message = formatted.or_else(|| payload.downcast_ref::<&str>().copied());
        message.unwrap_or("it left no message").to_owned()
    }

    /// Whether regraft could have done what was asked, and declined to.
    pub fn is_refusal(&self) -> bool {
        match self {
            Self::Broker(error) => error.is_refusal(),
            Self::Logs(error) => error.is_refusal(),
            Self::Sandbox(error) => error.is_refusal(),
            Self::Symbols(refusal) => refusal.is_refusal(),
            Self::Tools(obstacle) => obstacle.is_refusal(),
            Self::OutOfReach(_) => true,
            Self::OutsideWorkspace { .. }
            | Self::TooManyFiles { .. }
            | Self::IgnoredPath { .. }
            | Self::InsideRepository { .. }
            | Self::NotPrivate { .. }
            | Self::OpenToNetwork { .. } => true,
            _ => false,
        }
    }

    /// The cause and the remedy, for a log or a verdict.
    pub fn in_one_line(&self) -> String {
        let cause = self.to_string();
        printable(&format!("{}. {}", cause.trim_end_matches('.'), self.remedy())).into_owned()
    }

    pub fn remedy(&self) -> String {
        match self.nearest() {
            Some(nearest) => format!("Did you mean {nearest}? {}", self.general_remedy()),
            None => self.general_remedy(),
        }
    }

    /// What was probably meant by a name or a path that does not exist.
    fn nearest(&self) -> Option<&str> {
        match self {
            Self::NoSuchPath { nearest, .. }
            | Self::OutsideWorkspace { nearest, .. }
            | Self::Jobs(
                jobs::JobError::Unknown { nearest, .. }
                | jobs::JobError::NotInPatch { nearest, .. },
            )
            | Self::Symbols(symbols::Refusal::NoSuchSymbol { nearest, .. })
            | Self::Tools(tools::Obstacle::NoSuchDefinition { nearest, .. }) => nearest.as_deref(),
            Self::UnknownTool { nearest, .. } | Self::UnknownArgument { nearest, .. } => *nearest,
            _ => None,
        }
    }

    fn general_remedy(&self) -> String {
        match self {
            Self::Broker(error) => error.remedy().into(),
            Self::Jobs(error) => error.remedy(),
            Self::Workspace { .. } => "Name a folder that exists and that you can read.".into(),
            Self::OutsideWorkspace { path, .. } if let Some(name) = settings_file(path) => format!(
                "{FINAL} Use the project's own {name}, at the top of the workspace, and create it \
                 if there is none. Leave tokens to a person."
            ),
            Self::OutsideWorkspace { root, entries, .. } => format!(
                "{FINAL} Allowed paths are relative to {} and stay inside it: {}.",
                root.display(),
                entries.join(", ")
            ),
            Self::NoSuchPath { entries, .. } => {
                format!("Name a path relative to the workspace, such as: {}.", entries.join(", "))
            }
            Self::IgnoredPath { .. } => {
                format!("{FINAL} Name a path that holds the project's own sources.")
            }
            Self::TooManyFiles { .. } => {
                "Name a folder further down, or have git ignore what is no source.".into()
            }
            Self::ChangedMeanwhile { .. } => {
                "No patch was made. Run again once it stays as it is.".into()
            }
            Self::BrokenManifest { .. } => "Repair that file, then run again.".into(),
            Self::TargetNode { .. } => {
                "Give MAJOR or MAJOR.MINOR, 14 or later, such as 22 or 20.19.".into()
            }
            Self::Unverified { .. } | Self::Crashed(_) => {
                "No patch was made. This is a fault in regraft: please report it, and \
                 meanwhile work on the other folders one by one."
                    .into()
            }
            Self::Threads(_) => "Raise the process or memory limit, then run again.".into(),
            Self::InsideRepository { repository, flag, .. } => {
                format!("Give {flag} a folder outside {}.", repository.display())
            }
            Self::NotPrivate { flag, .. } => {
                format!("Remove it so that it is made afresh, or give {flag} another folder.")
            }
            Self::Storage { flag, .. } => {
                format!("Check its permissions and the free space, or give {flag} another folder.")
            }
            Self::NoStateDir => "Pass --state-dir, or set REGRAFT_STATE_DIR.".into(),
            Self::Token { .. } => {
                "Use printable ASCII with no spaces, or remove it to have one generated.".into()
            }
            Self::Listen { .. } => {
                "Give --listen another address; port 0 picks a free port.".into()
            }
            Self::OpenToNetwork { .. } => "Listen on 127.0.0.1, or drop --no-auth.".into(),
            Self::AllowHost { .. } => {
                "Give --allow-host the NAME or NAME:PORT of the client's URL, with no scheme, \
                 path or wildcard."
                    .into()
            }
            Self::Transport(_) => {
                "Check the client's configuration, then start the server again.".into()
            }
            Self::UnknownTool { known, .. } => format!("The tools are: {}.", known.join(", ")),
            Self::UnknownArgument { known, .. } => {
                format!("The arguments are: {}.", known.join(", "))
            }
            Self::ArgumentsNoObject(_) => "Give one object, with a key for each argument.".into(),
            Self::Argument { expected, .. } | Self::MissingArgument { expected, .. } => {
                format!("Give {expected}.")
            }
            Self::Logs(error) => error.remedy(),
            Self::Sandbox(error) => error.remedy(),
            Self::Symbols(refusal) => refusal.remedy(),
            Self::Tools(obstacle) => obstacle.remedy(),
            Self::OutOfReach(cause) => cause.remedy().into(),
            Self::Output(_) => "Check the free space where it goes, then run again.".into(),
        }
    }
}

fn settings_file(path: &str) -> Option<&str> {
    path.rsplit('/').next().filter(|name| SETTINGS_FILES.contains(name))
}
