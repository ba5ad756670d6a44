//! The patch directory, whose `inbox/` receives patches.

use std::env;
use std::path::{Path, PathBuf};

use super::{Folder, folder_name};
use crate::error::Result;
use crate::patch::PatchId;

const FLAG: &str = "--patch-dir";

#[derive(Debug)]
pub struct PatchDir {
    repository: PathBuf,
    path: PathBuf,
    /// Anyone can predict the default path and make it first. A chosen one may be shared on purpose.
    must_be_private: bool,
}

impl PatchDir {
    /// Creates and checks the directory, so that a bad one fails before any work is done.
    pub fn open(repository: &Path, chosen: Option<&Path>) -> Result<Self> {
        let path = chosen.map_or_else(|| default_path(repository), Path::to_owned);
        let this =
            Self { repository: repository.to_owned(), path, must_be_private: chosen.is_none() };
        this.inbox()?;
        Ok(this)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Puts `<id>.patch` in the inbox, whole or not at all, and returns its path.
    pub fn publish(&self, id: &PatchId, header_line: &str, diff: &str) -> Result<PathBuf> {
        let inbox = self.inbox()?;
        let path = inbox.path().join(format!("{id}.patch"));
        // The folder decides who may read: the broker can be another user.
        let draft = inbox.draft(0o644, &[header_line, diff]);
        let published = draft.and_then(|draft| Ok(draft.persist(&path)?));
        published.map_err(|source| inbox.failure(&path, source))?;
        Ok(path)
    }

    /// Checked at each use: temporary folders get cleaned away under a running server.
    fn inbox(&self) -> Result<Folder> {
        let root = Folder::outside(&self.repository, &self.path, FLAG)?;
        root.create()?;
        if self.must_be_private {
            root.require_private(&self.path)?;
        }
        let inbox = Folder::outside(&self.repository, &root.path().join("inbox"), FLAG)?;
        inbox.create()?;
        Ok(inbox)
    }
}

fn default_path(repository: &Path) -> PathBuf {
    let user = rustix::process::geteuid().as_raw();
    env::temp_dir().join(format!("regraft-{user}-{}", folder_name(repository)))
}
