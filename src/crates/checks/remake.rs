//! Has a patch made again, in a confined child process. That is where files are parsed, and this
//! process must stay free to start sandboxes.

use std::path::PathBuf;
use std::time::Duration;
use std::{env, io};

use regraft_base::edit::{Leeway, Narrowing};
use regraft_base::error::{Blame, Failure, Result, UserError};
use regraft_base::memory;
use regraft_base::patch::{Patch, PatchId};
use regraft_base::workspace::GitSettings;
use regraft_host::child;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Candidate, Changes};

/// The hidden command that the child runs. It reads an [`Order`], and writes a [`Reply`].
pub const REMAKE_COMMAND: &str = "remake-for-proof";
const TIME_LIMIT: Duration = Duration::from_secs(600);

#[derive(Clone, Deserialize, Serialize)]
pub struct Order {
    pub workspace: PathBuf,
    pub git: GitSettings,
    /// The text of the patch that the first step builds on.
    pub pending: Option<String>,
    /// The `tool` and `arguments` of each. A step builds on the one before.
    pub steps: Vec<Value>,
    pub title: Option<String>,
    /// Whether the patch may go beyond the workspace, to keep other packages working.
    pub may_widen: bool,
    pub rights: Rights,
    /// Its paths go by the repository.
    pub narrowing: Narrowing,
}

/// What the child confines itself to.
#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Rights {
    pub is_unconfined: bool,
    pub readable: Vec<PathBuf>,
    pub private: Vec<PathBuf>,
}

pub type Reply = std::result::Result<Made, NotMade>;

#[derive(Deserialize, Serialize)]
pub struct Made {
    /// With its header.
    pub patch: String,
    pub leeway: Leeway,
}

/// An error that another process has met.
#[derive(Debug, thiserror::Error, Deserialize, Serialize)]
#[error("{}", .failure.cause)]
pub struct NotMade {
    failure: Failure,
    is_refusal: bool,
}

impl From<regraft_base::error::Error> for NotMade {
    fn from(error: regraft_base::error::Error) -> Self {
        Self { is_refusal: error.is_refusal(), failure: error.into() }
    }
}

impl From<io::Error> for NotMade {
    fn from(error: io::Error) -> Self {
        let cause = format!("the patch could not be made again: {error}");
        let remedy = "Run the same command without a proof, to see why.".into();
        Self {
            failure: Failure { cause, remedy, blame: Blame::Unknown, nearest: None },
            is_refusal: false,
        }
    }
}

impl UserError for NotMade {
    fn remedy(&self) -> String {
        self.failure.remedy.clone()
    }

    fn is_refusal(&self) -> bool {
        self.is_refusal
    }
}

impl Order {
    pub fn make(&self, narrowing: &Narrowing) -> Result<Candidate> {
        let order = Self { narrowing: narrowing.clone(), ..self.clone() };
        let Made { patch, leeway } = order.ask_child().map_err(NotMade::from)??;
        let id = PatchId::of(Patch::diff_of(patch.as_bytes()));
        Ok(Candidate { id, changes: Changes::Patch(patch), leeway })
    }

    fn ask_child(&self) -> io::Result<Reply> {
        let mut command = child::own_command(REMAKE_COMMAND)?;
        memory::limit(&mut command, memory::DEFAULT_MEBIBYTES);
        // The first two say where the user's secrets are, and the third where TypeScript may be.
        let needed = ["HOME", "XDG_STATE_HOME", "PATH", "REGRAFT_FORGET_TOOL"];
        command.envs(needed.into_iter().filter_map(|name| Some((name, env::var_os(name)?))));
        child::ask(&mut command, self, TIME_LIMIT)
    }
}
