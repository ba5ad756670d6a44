//! Where the server keeps what must outlive it, and the command line the patches that it emits.

use std::path::{Path, PathBuf};

use regraft_base::error::Result;
use regraft_base::real_path;
use regraft_host::exchange::{Folder, FolderError, state_home};

const FLAG: &str = "--state-dir";

#[derive(Debug)]
pub struct StateDir {
    repository: PathBuf,
    chosen: Option<PathBuf>,
}

impl StateDir {
    /// Checks a chosen folder at once. The default is looked for only when it is needed, so that a
    /// dry run works with no home folder.
    pub fn find(repository: &Path, chosen: Option<&Path>) -> Result<Self> {
        let this =
            Self { repository: repository.to_owned(), chosen: chosen.map(real_path::resolve) };
        if chosen.is_some() {
            this.folder()?;
        }
        Ok(this)
    }

    pub fn subfolder(&self, name: &str) -> Result<Folder> {
        Folder::outside(&self.repository, &self.folder()?.path().join(name), FLAG)
    }

    pub fn folder(&self) -> Result<Folder> {
        let path = self.chosen.clone().or_else(|| state_home("server", &self.repository));
        Folder::outside(&self.repository, &path.ok_or(FolderError::NoStateDir)?, FLAG)
    }
}
