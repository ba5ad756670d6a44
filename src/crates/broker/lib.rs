//! The only part of regraft that writes to a repository: it validates what arrives in the inbox,
//! shows it to a person, and delivers what that person approves.
//!
//! Must never know: MCP, jobs, refactorings.

mod announce;
mod approve;
mod archive;
mod check;
mod claim;
mod confinement;
mod decide;
mod deliver;
mod error;
mod file_diff;
mod forge;
mod git;
mod grouping;
mod home;
mod inbox;
mod intake;
mod lock;
mod record;
mod revert;
mod settings;
mod store;
mod validate;
pub mod view;
mod watch;
mod web;

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use regraft_base::error::Result;
use regraft_base::os::Uninterrupted;
use regraft_host::exchange::{PatchDir, State};

pub use self::approve::Approval;
use self::claim::claim_inbox;
use self::confinement::Confinement;
pub use self::confinement::{HELPER_COMMAND, HelperArgs, help_parent};
pub use self::decide::Actor;
pub use self::error::BrokerError;
pub use self::forge::TOKEN_VARIABLE as FORGE_TOKEN_VARIABLE;
use self::git::Git;
pub use self::git::{MERGE_COMMAND, merge_for_parent};
use self::home::Home;
use self::intake::Checks;
use self::lock::Lock;
pub use self::record::Method;
use self::settings::Settings;
pub use self::settings::{Choices, Flags};
use self::store::Store;
pub use self::validate::{VERIFY_COMMAND, verify_for_parent};
pub use self::web::ReviewServer;

const PATIENCE: Duration = Duration::from_secs(5);

pub struct Broker {
    git: Git,
    home: Home,
    patch_dir: PatchDir,
    settings: Settings,
    /// The flags that `settings` were made from.
    flags: Flags,
    claim_on_inbox: Mutex<Lock>,
    /// Only a running broker has one.
    confinement: Option<Confinement>,
}

/// What a broker does with the flags of the last `broker run`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LastRun {
    Ignore,
    /// So that a decision in a terminal has the same effect as one on the page.
    Follow,
}

/// What a command has done about the inbox.
pub enum Inbox {
    TakenIn,
    /// Another process has had the turn for long, as with a slow forge.
    Busy,
    /// This many patches are left to a running broker.
    AwaitsCheck(usize),
}

/// The private folder of the broker for the checkout that `folder` is in.
pub fn own_folder(folder: &Path, chosen: Option<&Path>) -> Result<PathBuf> {
    Ok(Home::open(Git::find(folder)?.root(), chosen)?.path().to_owned())
}

impl Broker {
    pub fn open(repo: &Path, dir: Option<&Path>, flags: Flags, last_run: LastRun) -> Result<Self> {
        let git = Git::find(repo)?;
        let home = Home::open(git.root(), dir)?;
        let store = home.open_store()?;
        store.claim_for(git.root())?;
        let flags = match last_run {
            LastRun::Ignore => flags,
            LastRun::Follow => flags.or(store.last_flags()?),
        };
        let patch_dir = PatchDir::open(git.root(), flags.patch_dir.as_deref())?;
        let within_reach =
            [(git.root(), "the repository"), (patch_dir.path(), "the patch directory")];
        home::require_apart(home.path(), &within_reach)?;
        let settings = Settings::load(&flags, home.path(), &within_reach)?;
        let claim_on_inbox = claim_inbox(&patch_dir, home.path())?.into();
        Ok(Self { git, home, patch_dir, settings, flags, claim_on_inbox, confinement: None })
    }

    pub fn repository(&self) -> &Path {
        self.git.root()
    }

    pub fn patch_dir(&self) -> &Path {
        self.patch_dir.path()
    }

    pub fn dir(&self) -> &Path {
        self.home.path()
    }

    /// Takes in what has arrived, for a command that works without a running broker.
    pub fn catch_up(&self) -> Result<Inbox> {
        if !self.home.has_turn_soon(PATIENCE)? {
            return Ok(Inbox::Busy);
        }
        // Whoever asks for a list does not expect a patch's code to run, for minutes.
        let is_running = self.home.has_running_broker()?;
        let is_asked_for = self.settings.checking.as_ref().is_some_and(|it| !it.given.is_empty());
        self.take_in(if is_running || is_asked_for {
            Checks::BeforeItsVerdict
        } else {
            Checks::AtItsApproval
        })?;
        self.update_staleness()?;
        let waiting = self.home.open_store()?.in_state(State::Checking)?.len();
        Ok(if is_running || waiting == 0 { Inbox::TakenIn } else { Inbox::AwaitsCheck(waiting) })
    }

    /// Runs `work` while no other thread or process changes the store or the repository for
    /// regraft, then writes the verdicts that it led to.
    fn take_turn<T>(&self, work: impl FnOnce(&Turn<'_>) -> Result<T>) -> Result<T> {
        let lock = self.home.wait_for_turn()?;
        self.git.settle_merge()?;
        let (store, uninterrupted) = (self.home.open_store()?, OnceCell::new());
        let turn = Turn { broker: self, git: &self.git, store, lock, uninterrupted };
        let result = work(&turn);
        // They stay due, and the decision itself is safe in the store.
        if let Err(error) = turn.announce() {
            tracing::warn!("a verdict is not written yet: {}", error.in_one_line());
        }
        if let Err(error) = turn.archive_closed() {
            tracing::warn!("a closed patch keeps its files for now: {}", error.in_one_line());
        }
        result
    }
}

/// The right to change the store and the repository.
struct Turn<'a> {
    broker: &'a Broker,
    git: &'a Git,
    store: Store,
    lock: Lock,
    /// Set once files of the checkout begin to move, so that the turn records how that went.
    uninterrupted: OnceCell<Uninterrupted>,
}
