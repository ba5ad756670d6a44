//! What the broker knows of a patch. These are stored as JSON, so fields are only ever added, and
//! with a default.

use std::fmt;

use clap::ValueEnum;
use regraft_base::edit::RelPath;
use regraft_base::patch::{Mode, PatchId};
use regraft_base::wording::shortened;
use regraft_checks::{CheckReport, summary};
use regraft_host::exchange::State;
use regraft_js::shapes::Occurrence;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::check::{FLAGS_OWNER, NOT_RUN, WEAKENS_CHECK};

const PENDING_REASON: &str = "It passed validation, and waits for a person.";
const PENDING_NEXT_STEP: &str = "Wait, or build on it with `on_patch`.";
const MAX_OUTCOME_BYTES: usize = 700;
pub const DELIVERED: &[State] = &[State::Merged, State::Branched, State::PullRequest];

/// One passage of a patch through the broker. A diff that is submitted again may get another.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Review {
    #[serde(skip)]
    pub number: i64,
    pub id: PatchId,
    /// The whole SHA-256, of which the id is only the start.
    pub diff_hash: String,
    /// Covers the title and every resulting file. Empty if the patch did not pass validation.
    pub content_hash: String,
    pub title: String,
    pub source: String,
    /// In seconds since 1970.
    pub received: i64,
    pub state: State,
    pub code: Option<String>,
    pub reason: String,
    pub next_step: String,
    /// The commit that it was verified on.
    pub base: String,
    pub size: Size,
    pub warnings: Vec<Warning>,
    pub supersedes: Option<PatchId>,
    /// The number of the review that this one rolls back.
    pub reverts: Option<i64>,
    pub delivery: Option<Delivery>,
    /// The commands that were due on `base`, once they have run.
    #[serde(default)]
    pub planned: Vec<String>,
    /// How they went. One that failed without the patch may have been run part by part.
    #[serde(default)]
    pub checks: Vec<CheckReport>,
    /// Its entry stays in the inbox until the checks have given it a verdict.
    #[serde(default)]
    pub is_in_inbox: bool,
    #[serde(default)]
    pub narrowed_to: Option<PatchId>,
}

impl Review {
    pub fn new(diff: &[u8], title: String, source: String) -> Self {
        Self {
            number: 0,
            id: PatchId::of(diff),
            diff_hash: format!("{:x}", Sha256::digest(diff)),
            content_hash: String::new(),
            title,
            source,
            received: now(),
            state: State::Pending,
            code: None,
            reason: PENDING_REASON.into(),
            next_step: PENDING_NEXT_STEP.into(),
            base: String::new(),
            size: Size::default(),
            warnings: Vec::new(),
            supersedes: None,
            reverts: None,
            delivery: None,
            planned: Vec::new(),
            checks: Vec::new(),
            is_in_inbox: false,
            narrowed_to: None,
        }
    }

    pub fn set_content(&mut self, content: &Content, base: &str) {
        let covered = (&self.diff_hash, &self.title, &content.changes);
        let json = serde_json::to_vec(&covered).expect("changes have only string keys");
        self.content_hash = format!("{:x}", Sha256::digest(json));
        self.base = base.to_owned();
        self.size = Size {
            files: content.changes.len(),
            added: content.changes.iter().map(|change| change.added).sum(),
            removed: content.changes.iter().map(|change| change.removed).sum(),
        };
    }

    pub fn set_pending(&mut self) {
        let not_run =
            self.warnings.iter().filter(|it| it.code == NOT_RUN).map(|it| it.text.clone());
        let weakening =
            self.warnings.iter().find(|it| it.code == WEAKENS_CHECK).map(|it| it.text.clone());
        let sentences: Vec<_> = [PENDING_REASON.into(), self.outcome()]
            .into_iter()
            .chain(weakening)
            .chain(not_run)
            .collect();
        let reason =
            sentences.into_iter().filter(|it| !it.is_empty()).collect::<Vec<_>>().join(" ");
        self.set_state(State::Pending, reason, PENDING_NEXT_STEP);
    }

    /// How its checks went, and empty if none ran.
    pub fn outcome(&self) -> String {
        shortened(&summary(&self.checks, FLAGS_OWNER), MAX_OUTCOME_BYTES)
    }

    pub fn is_undecided(&self) -> bool {
        matches!(self.state, State::Checking | State::Pending | State::Stale)
    }

    pub fn tells_of_its_checks(&self) -> bool {
        self.state != State::Checking && self.reason.contains(&self.outcome())
    }

    pub fn passes_its_checks(&self) -> bool {
        self.checks.iter().all(CheckReport::is_good)
    }

    pub fn set_state(&mut self, state: State, reason: impl Into<String>, next_step: &str) {
        (self.state, self.reason, self.next_step) = (state, reason.into(), next_step.to_owned());
        self.code = None;
    }

    /// The commit, once it is where it was meant to go.
    pub fn commit(&self) -> Option<&str> {
        if matches!(self.state, State::Approved | State::Rejected) {
            return None;
        }
        self.delivery.as_ref()?.commit.as_deref()
    }

    /// The branch that has the commit.
    pub fn branch(&self) -> Option<&str> {
        let delivery = self.delivery.as_ref()?;
        match (self.state, &delivery.destination) {
            (State::Merged, Destination::Merge { branch }) => branch.as_deref(),
            (State::Branched | State::PullRequest, _) => Some(&delivery.branch),
            _ => None,
        }
    }

    pub fn url(&self) -> Option<&str> {
        self.delivery.as_ref()?.url.as_deref()
    }
}

pub fn now() -> i64 {
    jiff::Timestamp::now().as_second()
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub struct Size {
    pub files: usize,
    pub added: usize,
    pub removed: usize,
}

/// Something that the broker itself found, and that a reviewer must not miss.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Warning {
    pub code: String,
    /// The root, for one about the whole patch.
    pub file: RelPath,
    pub text: String,
}

impl Warning {
    pub fn new(code: &str, file: &RelPath, text: String) -> Self {
        Self { code: code.to_owned(), file: file.clone(), text }
    }
}

/// What a commit will hold.
#[derive(Debug, Default)]
pub struct Content {
    pub changes: Vec<Change>,
    /// By hash, for both sides of each change that alters bytes.
    pub blobs: FxHashMap<String, Vec<u8>>,
    /// For each change. Only a fresh validation has them: the store keeps their groups.
    pub shapes: Vec<Vec<Occurrence>>,
}

impl Content {
    /// The bytes before and after. Empty for a side that is absent, and for both if they are equal.
    pub fn texts(&self, change: &Change) -> [&[u8]; 2] {
        [&change.old, &change.new].map(|side| match side {
            Some(side) if change.alters_bytes() => &self.blobs[&side.blob][..],
            _ => &[],
        })
    }
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Change {
    /// `None` for a new file.
    pub old: Option<Side>,
    /// `None` for a deleted file.
    pub new: Option<Side>,
    pub added: usize,
    pub removed: usize,
}

impl Change {
    /// The path that a reviewer knows it by: the new one, if there is one.
    pub fn path(&self) -> &RelPath {
        &self.new.as_ref().or(self.old.as_ref()).expect("a change has a side").path
    }

    pub fn sides(&self) -> impl Iterator<Item = &Side> {
        self.old.iter().chain(&self.new)
    }

    pub fn alters_bytes(&self) -> bool {
        self.old.as_ref().map(|old| &old.blob) != self.new.as_ref().map(|new| &new.blob)
    }
}

/// The path, and whatever happens to the file besides its lines.
impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.old, &self.new) {
            (Some(old), Some(new)) if old.path != new.path => {
                write!(f, "{} => {}", old.path, new.path)?
            }
            (Some(old), Some(_)) => write!(f, "{}", old.path)?,
            (Some(old), None) => return write!(f, "{} (deleted)", old.path),
            (None, _) => write!(f, "{} (new)", self.path())?,
        }
        match [&self.old, &self.new].map(|side| side.as_ref().is_some_and(|side| side.executable)) {
            [false, true] => write!(f, " (executable)"),
            [true, false] => write!(f, " (no longer executable)"),
            _ => Ok(()),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Side {
    pub path: RelPath,
    pub executable: bool,
    /// Git's hash of the content.
    pub blob: String,
}

impl Side {
    pub fn mode(&self) -> Mode {
        Mode::of_file(self.executable)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// Commit to the checked-out branch
    Merge,
    /// Only make a branch
    Branch,
    /// Push a branch, and open a pull request
    Pr,
}

/// Where an approved patch goes.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(tag = "method", rename_all = "snake_case")]
pub enum Destination {
    /// `branch` is `None` on a detached HEAD.
    Merge {
        branch: Option<String>,
    },
    Branch,
    PullRequest {
        forge_url: String,
        base: String,
    },
}

/// Completes "Approving will ...".
impl fmt::Display for Destination {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Merge { branch: Some(branch) } => write!(f, "commit to {branch}"),
            Self::Merge { branch: None } | Self::Branch => {
                write!(f, "commit to a branch of its own")
            }
            Self::PullRequest { forge_url, base } => {
                write!(f, "open a pull request for {base} at {forge_url}")
            }
        }
    }
}

/// Stored with the approval. It fixes everything that goes into the commit, so a delivery that
/// starts over makes no second one.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Delivery {
    pub destination: Destination,
    pub parent: String,
    pub signature: Signature,
    pub message: String,
    /// The name of the patch's own branch, should it get one.
    pub branch: String,
    pub commit: Option<String>,
    pub url: Option<String>,
    pub failures: u32,
    /// When to try again after a failure. `None` if only a person can help.
    pub retry_at: Option<i64>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Signature {
    pub name: String,
    pub email: String,
    /// As git writes it: seconds and a time zone.
    pub date: String,
}
