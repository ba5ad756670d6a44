//! Hands patches to the broker, and keeps a copy of each for a later step to build on.
//!
//! The copies are in the state directory, since the inbox is not for its writers to read.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use regraft_base::error::{Blame, Error, Result, UserError};
use regraft_base::patch::PatchId;
use regraft_host::exchange::{Folder, PatchDir, State, Verdict};
use regraft_host::sandbox::Storage;

use super::{Pending, Proposal, StateDir};

/// Below the state directory. A new format for the copies takes a new number.
const COPIES: &str = "patches/v1";
pub const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// Why a patch cannot be built on.
#[derive(Debug, thiserror::Error)]
enum BaseError {
    #[error("{text:?} is not the id of a patch")]
    NoId { text: String },
    #[error("{id} is not among the patches that are kept for this repository")]
    Unknown { id: String },
    #[error("{id} was rejected: {reason}")]
    Rejected { id: String, reason: String },
    #[error("{id} was superseded by a patch that has been delivered")]
    Superseded { id: String },
}

impl UserError for BaseError {
    fn remedy(&self) -> String {
        let remedy = match self {
            Self::NoId { .. } => "Leave it out, or give the id that an earlier step answered with.",
            Self::Unknown { .. } => {
                "Give the id from an earlier tool call or --emit with the same state directory, \
                 or make that patch again."
            }
            Self::Rejected { .. } => {
                "Start again without that patch, and take the reason into account."
            }
            Self::Superseded { .. } => "Build on the later patch instead.",
        };
        remedy.into()
    }

    fn is_refusal(&self) -> bool {
        matches!(self, Self::Rejected { .. } | Self::Superseded { .. })
    }

    fn blame(&self) -> Blame {
        Blame::choice("on_patch")
    }
}

#[derive(Debug)]
pub struct Patches {
    pub patch_dir: PatchDir,
    pub state_dir: StateDir,
}

/// A patch in the inbox.
#[derive(Debug)]
pub struct Published {
    pub id: PatchId,
    pub path: PathBuf,
    /// Why no copy was kept to build on. The patch is in the inbox all the same.
    pub not_kept: Option<Error>,
}

impl Patches {
    /// Makes the folders, since a sandbox gives rights only to what exists. A state directory that
    /// cannot be made is left for its first use to report.
    pub fn storage(&self) -> Result<Storage> {
        let state = self.state_dir.folder().ok().filter(|folder| folder.create().is_ok());
        Ok(Storage {
            inbox: self.patch_dir.inbox()?.path().to_owned(),
            verdicts: self.patch_dir.verdicts_path(),
            narrowed: self.patch_dir.narrowed_path(),
            state: state.map(|folder| folder.path().to_owned()),
        })
    }

    /// `None` if the patch was merged, so that the workspace has it.
    pub fn pending(&self, id: &str) -> Result<Option<Pending>> {
        let id = PatchId::parse(id).ok_or_else(|| BaseError::NoId { text: id.to_owned() })?;
        self.pending_with(&id, self.patch_dir.verdict(&id))
    }

    /// Like [`Self::pending`], for a caller that knows the verdict.
    pub fn pending_with(&self, id: &PatchId, verdict: Option<Verdict>) -> Result<Option<Pending>> {
        let narrowed_to = verdict.as_ref().and_then(|it| it.narrowed_to.clone());
        match verdict.map(|verdict| (verdict.state, verdict.reason)) {
            Some((State::Merged, _)) => Ok(None),
            Some((State::Rejected, reason)) => {
                let reason = reason.trim_end_matches('.').to_owned();
                Err(BaseError::Rejected { id: id.to_string(), reason }.into())
            }
            Some((State::Superseded, _)) if let Some(narrowed) = narrowed_to => {
                self.pending_with(&narrowed, self.patch_dir.verdict(&narrowed))
            }
            Some((State::Superseded, _)) => {
                Err(BaseError::Superseded { id: id.to_string() }.into())
            }
            // Even a refused one: the next step may be what repairs it.
            _ => self.read_copy(id).map(Some),
        }
    }

    /// `None` if the request changes nothing, or only undoes steps of the patch that it builds on.
    pub fn publish(&self, proposal: &Proposal, title: Option<&str>) -> Result<Option<Published>> {
        if proposal.without_patch().is_some() {
            return Ok(None);
        }
        let (id, header) = (proposal.diff.id(), proposal.header_line(title));
        let parts = [&header, proposal.diff.text()];
        let path = self.patch_dir.publish(&id, &parts)?;
        let not_kept = self.keep_copy(&id, &parts).err();
        Ok(Some(Published { id, path, not_kept }))
    }

    pub fn read_copy(&self, id: &PatchId) -> Result<Pending> {
        let folder = self.state_dir.subfolder(COPIES)?;
        let path = copy_path(&folder, id);
        let text = match fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                self.patch_dir.narrowed(id).unwrap_or_default()
            }
            read => read.map_err(|error| folder.failure(&path, error))?,
        };
        let whole = Pending::parse(text).filter(|patch| patch.id == *id);
        Ok(whole.ok_or_else(|| BaseError::Unknown { id: id.to_string() })?)
    }

    pub fn keep_copy(&self, id: &PatchId, parts: &[&str]) -> Result<()> {
        let folder = self.state_dir.subfolder(COPIES)?;
        folder.create()?;
        remove_expired(folder.path());
        let path = copy_path(&folder, id);
        let kept = folder.draft(0o600, parts).and_then(|draft| Ok(draft.persist(&path)?));
        kept.map(drop).map_err(|error| folder.failure(&path, error))
    }
}

fn copy_path(folder: &Folder, id: &PatchId) -> PathBuf {
    folder.path().join(format!("{id}.patch"))
}

/// What cannot be removed now is tried again with the next patch.
fn remove_expired(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let age = entry.metadata().ok().and_then(|it| it.modified().ok()?.elapsed().ok());
        if age.is_some_and(|age| age > KEPT_FOR) {
            let _ = fs::remove_file(entry.path());
        }
    }
}
