//! What the broker tells the agent about a patch.

use std::fmt;

use regraft_base::patch::PatchId;
use serde::{Deserialize, Serialize};

const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    /// It passed validation, and the project's checks are running.
    Checking,
    /// It passed validation, and waits for a person.
    Pending,
    /// It failed validation.
    Refused,
    /// Its files have changed since it was made.
    Stale,
    Rejected,
    /// A patch that includes it was delivered, or the broker has narrowed it.
    Superseded,
    /// A person approved it, and its delivery has not finished.
    Approved,
    /// Its commit is on the checked-out branch.
    Merged,
    /// Its commit is on a branch of its own.
    Branched,
    PullRequest,
    Reverted,
    /// A state that a later release added.
    #[serde(other)]
    Unknown,
}

impl State {
    /// As in a verdict's JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Checking => "checking",
            Self::Pending => "pending",
            Self::Refused => "refused",
            Self::Stale => "stale",
            Self::Rejected => "rejected",
            Self::Superseded => "superseded",
            Self::Approved => "approved",
            Self::Merged => "merged",
            Self::Branched => "branched",
            Self::PullRequest => "pull_request",
            Self::Reverted => "reverted",
            Self::Unknown => "unknown",
        }
    }
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// Within a version, fields and states are only added.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Verdict {
    regraft_verdict: u32,
    pub id: PatchId,
    pub state: State,
    /// Stable, and set for a refusal.
    pub code: Option<String>,
    pub reason: String,
    pub next_step: String,
    /// The name that the patch had in the inbox.
    pub source: String,
    pub commit: Option<String>,
    pub branch: Option<String>,
    pub url: Option<String>,
    /// The patch that takes its place, and passes the checks that this one fails.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub narrowed_to: Option<PatchId>,
}

impl Verdict {
    pub fn new(id: PatchId, state: State, reason: String, next_step: String) -> Self {
        Self {
            regraft_verdict: FORMAT_VERSION,
            id,
            state,
            code: None,
            reason,
            next_step,
            source: String::new(),
            commit: None,
            branch: None,
            url: None,
            narrowed_to: None,
        }
    }

    pub(super) fn from_json(bytes: &[u8]) -> Option<Self> {
        serde_json::from_slice(bytes).ok().filter(|it: &Self| it.regraft_verdict == FORMAT_VERSION)
    }
}
