//! The sandbox of a running broker, and the helper that works outside it.
//!
//! Two things cannot be done inside. A check's sandbox needs mounts, which Landlock forbids. And a
//! signing program keeps files where it likes, and may start an agent that would stay confined for
//! the rest of the user's day.

use std::path::{Path, PathBuf};

use regraft_base::error::{ProcessError, Result};
use regraft_host::child;
use regraft_host::helper::{self, Helper, Started};
use regraft_host::sandbox::{Anchors, Layers, Policy, confine, is_temporary};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::forge::TOKEN_VARIABLE;
use super::record::Delivery;
use super::{Broker, Flags, LastRun};

/// The hidden command that leads to [`help_parent`].
pub const HELPER_COMMAND: &str = "help-broker";

pub struct Confinement {
    pub helper: Helper,
    anchors: Anchors,
}

#[derive(Deserialize, Serialize)]
pub enum Errand {
    Check { review: i64 },
    TellRunningCheck { review: i64 },
    Sign { tree: String, delivery: Box<Delivery> },
}

impl Broker {
    /// Must come before any thread starts.
    pub(super) fn confine(&mut self) -> Result<Layers> {
        if !cfg!(target_os = "linux") {
            // Seatbelt does not nest, so the verifier would lose its own, narrower sandbox.
            return Ok(Layers::none("only on Linux"));
        }
        if let Some(reason) = self.git.why_it_needs_more()? {
            return Ok(Layers::none(&reason));
        }
        if let Some(checking) = &self.settings.checking {
            checking.try_jail_now();
        }
        let own = [self.git.root(), self.home.path(), self.patch_dir.path()].map(Path::to_owned);
        let writable = [own.to_vec(), self.git.storage()].concat();
        let policy = Policy::broker(&writable, self.settings.may_have_token());
        let anchors = Anchors::hold(own.into_iter().filter(|it| !is_temporary(it)));

        let helper = Started::new(child::own_program().and_then(|mut command| {
            command.arg(HELPER_COMMAND).args([self.git.root(), self.home.path()]);
            command.arg(serde_json::to_string(&self.flags)?).env_remove(TOKEN_VARIABLE);
            Ok(command)
        }))?;
        let layers = confine(&policy)?;
        let anchors = if layers.files.is_on() { anchors } else { Anchors::hold([]) };
        self.confinement = Some(Confinement { helper: helper.listen(), anchors });
        Ok(layers)
    }

    pub(super) fn helper(&self) -> Option<&Helper> {
        self.confinement.as_ref().map(|it| &it.helper)
    }

    /// Fails if the broker has lost what only a new start can give back.
    pub(super) fn require_intact(&self) -> Result<()> {
        let Some(Confinement { helper, anchors }) = &self.confinement else { return Ok(()) };
        helper.require_alive().and_then(|()| anchors.require_in_place())
    }

    fn run_errand(&self, errand: Errand) -> Result<Value> {
        Ok(match errand {
            Errand::Check { review } => {
                let review = self.home.open_store()?.review(review)?;
                self.check(&review).map(|()| Value::Null)?
            }
            Errand::TellRunningCheck { review } => json!(self.running_check(review)),
            Errand::Sign { tree, delivery } => json!(self.git.commit_tree(&tree, &delivery, true)?),
        })
    }
}

#[derive(Debug, clap::Args)]
pub struct HelperArgs {
    repository: PathBuf,
    broker_dir: PathBuf,
    /// The parent's, as JSON.
    flags: String,
}

/// The helper's side: a second broker on the same store, as a terminal command is.
pub fn help_parent(args: &HelperArgs) -> Result<()> {
    let flags: Flags =
        serde_json::from_str(&args.flags).map_err(|error| ProcessError::Output(error.into()))?;
    let broker = Broker::open(&args.repository, Some(&args.broker_dir), flags, LastRun::Ignore)?;
    helper::answer_questions(move |errand| broker.run_errand(errand))
}
