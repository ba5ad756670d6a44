//! The broker's errors. Why a patch is refused is not one of them: that is a verdict.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use regraft_base::error::UserError;
use regraft_base::patch::PatchId;
use regraft_host::exchange::State;

#[derive(Debug, thiserror::Error)]
pub enum BrokerError {
    #[error("cannot run git: {0}")]
    NoGit(io::Error),
    #[error("git {command} failed: {message}")]
    Git { command: String, message: String },
    #[error("{} is not in a git checkout that can be used: {reason}", .path.display())]
    NotARepository { path: PathBuf, reason: String },
    #[error("the checked-out branch has no commit yet")]
    NoCommit,
    #[error("the checkout is in the middle of a {0}")]
    InProgress(&'static str),
    #[error("{} is inside {place}, where an agent may reach it", .path.display())]
    WithinReach { path: PathBuf, place: &'static str },
    #[error("there is no home folder to keep the broker's store in")]
    NoHome,
    #[error("cannot use the broker's store: {0}")]
    Store(#[from] rusqlite::Error),
    #[error("the store has version {found}, and this regraft reads up to {known}")]
    NewerStore { found: u32, known: u32 },
    #[error("the store belongs to the repository at {0}")]
    OtherRepository(String),
    #[error("a broker is already running for this repository")]
    AlreadyRunning,
    #[error("cannot read the settings in {}: {reason}", .path.display())]
    SettingsFile { path: PathBuf, reason: String },
    #[error("{cause}")]
    Setting { cause: String, remedy: &'static str },
    #[error("there is no patch {0}")]
    NoSuchPatch(String),
    #[error("more than one patch starts with {0}")]
    AmbiguousPatch(String),
    #[error("{id} cannot be {action}, since its state is {state}: {reason}")]
    WrongState { id: PatchId, action: &'static str, state: State, reason: String },
    #[error("{0}, or where it would go, is no longer what was shown")]
    NotAsShown(PatchId),
    #[error("{id} was not approved, since its check no longer passes: {outcome}")]
    CheckNowFails { id: PatchId, outcome: String },
    #[error("{0} was not approved, since new commits came each time that its check ran")]
    HeadKeepsMoving(PatchId),
    #[error("a broker with another store, {0}, is using this patch directory")]
    InboxTaken(String),
    #[error("the patch is closed, and git no longer has {0} as it was before or after it")]
    FileGone(String),
    #[error("a rejection needs a reason")]
    NoReason,
    #[error("the reason has over {0} characters")]
    LongReason(usize),
    #[error("nobody confirmed it")]
    NotConfirmed,
    #[error("{id} cannot be reverted: {reason}")]
    CannotRevert { id: PatchId, reason: String },
    #[error("the commit would change {0} in a way that was not approved")]
    UnapprovedChange(String),
    #[error("cannot write {}: {source}", .path.display())]
    Unwritable { path: PathBuf, source: io::Error },
    #[error("another git command holds {}", .0.display())]
    IndexLocked(PathBuf),
    #[error("the merge failed, and the checkout is as it was: {0}")]
    NotMerged(String),
    #[error("the checkout has commits that {0} on the forge lacks, and a push would publish them")]
    Unpushed(String),
    #[error("{cause}")]
    Forge { cause: String, remedy: &'static str, retry_after: Option<Duration> },
    #[error("{id} is approved, but not delivered: {reason}")]
    Undelivered { id: PatchId, reason: String },
}

impl UserError for BrokerError {
    fn is_refusal(&self) -> bool {
        matches!(
            self,
            Self::WithinReach { .. }
                | Self::WrongState { .. }
                | Self::NotAsShown(_)
                | Self::CheckNowFails { .. }
                | Self::HeadKeepsMoving(_)
                | Self::NotConfirmed
                | Self::InProgress(_)
                | Self::Unpushed(_)
                | Self::CannotRevert { .. }
        )
    }

    fn remedy(&self) -> String {
        let remedy = match self {
            Self::NoGit(_) => "Install git 2.31 or later, and put it on PATH.",
            Self::Git { .. } => "Deal with what git says, then try again.",
            Self::NotARepository { .. } => {
                "Run it in a git checkout, or make one with `git init` and a first commit."
            }
            Self::NoCommit => "Commit the project first: a patch becomes a commit on top of it.",
            Self::WithinReach { .. } => "Keep the broker's store and settings somewhere else.",
            Self::InProgress(_) => "Finish or abort that first. The patch can wait.",
            Self::NoHome => "Pass --broker-dir.",
            Self::Store(_) => "Check the free space and the permissions of --broker-dir.",
            Self::NewerStore { .. } => "Upgrade regraft. The store was not changed.",
            Self::OtherRepository(_) => "Give each repository its own --broker-dir.",
            Self::AlreadyRunning => "Use its review page, or stop it first.",
            Self::SettingsFile { .. } => "Correct that file. Its keys are named like the flags.",
            Self::Setting { remedy, .. } | Self::Forge { remedy, .. } => remedy,
            Self::NoSuchPatch(_) | Self::AmbiguousPatch(_) => {
                "`regraft broker list` shows the ids."
            }
            Self::WrongState { state: State::Stale | State::Refused | State::Rejected, .. } => {
                "Once the cause is gone, `regraft broker retry` opens a new review."
            }
            Self::WrongState { state: State::Approved, .. } => {
                "`regraft broker retry` resumes its delivery."
            }
            Self::WrongState { .. } => "`regraft broker show` tells what became of it.",
            Self::NotAsShown(_) | Self::CheckNowFails { .. } => "Look at it again, then decide.",
            Self::HeadKeepsMoving(_) => "Approve it again while nothing else commits.",
            Self::InboxTaken(_) => "Pass that folder as --broker-dir, or stop that broker first.",
            Self::FileGone(_) => "Fetch the commit that it was made on. `show` still has its diff.",
            Self::NoReason => "Say what is wrong with the patch, so that the agent can mend it.",
            Self::LongReason(_) => "Shorten it. The patch is not rejected yet.",
            Self::NotConfirmed => "Answer y on a terminal, or pass --yes.",
            Self::CannotRevert { .. } => "Deal with that and try again, or use `git revert`.",
            Self::UnapprovedChange(_) => "No branch was moved. Please report this fault.",
            Self::Unwritable { .. } => "Check the free space and the permissions there.",
            Self::IndexLocked(_) => "Let it finish, or remove that file if no git is running.",
            Self::NotMerged(_) => "Deal with that, then run `regraft broker retry`.",
            Self::Unpushed(_) => "Push or drop them yourself, then try again.",
            Self::Undelivered { .. } => {
                "`regraft broker retry` resumes the delivery, and `reject` gives it up."
            }
        };
        remedy.into()
    }
}
