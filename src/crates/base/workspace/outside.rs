//! Files that the walk does not cover, such as a dependency's. A sandbox may deny them, and a result
//! that lacks one must not pass for the whole answer.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::git::{common_git_folder, git_folder};
use super::{Location, MAX_FILE_BYTES, Workspace, WorkspaceError};
use crate::edit::RelPath;
use crate::error::Result;
use crate::os;
use crate::real_path::RealPath;
use crate::secrets::is_credential;
use crate::threads::lock;

/// The outermost folder of such a name holds all of an installation.
const PACKAGE_STORES: &[&str] = &["node_modules", ".pnpm", ".pnpm-store", "pnpm"];

impl Location {
    /// The workspace, and what outside it says which files are its own and of which module format.
    pub fn readable(&self) -> Vec<PathBuf> {
        let manifests = self.root.ancestors().skip(1).map(|dir| dir.join("package.json"));
        // Git replaces its index at each change, so a right to that file would not last.
        let git = [
            self.repository.join(".git"),
            git_folder(&self.repository),
            common_git_folder(&self.repository),
        ];
        let git = git.into_iter().filter(|it| it.is_file() || it.join("HEAD").exists());
        let files = manifests.chain(self.ignore_files_above()).filter(|file| file.is_file());
        let real = files.chain(git).filter_map(|path| path.real().ok());
        let outside = real.filter(|path| !path.starts_with(&self.root));
        outside.chain([self.root.clone()]).collect()
    }

    /// Where a linked worktree or a submodule has its history.
    pub fn git_folders_outside(&self) -> Vec<PathBuf> {
        let mut folders = vec![git_folder(&self.root), common_git_folder(&self.root)];
        folders.dedup();
        let real = folders.into_iter().filter_map(|it| it.real().ok());
        real.filter(|it| !it.starts_with(&self.root) && it.join("HEAD").exists()).collect()
    }

    fn ignore_files_above(&self) -> impl Iterator<Item = PathBuf> {
        let above = self.folders_above().map(|dir| dir.join(".gitignore"));
        above.chain(self.git.global_ignore_file.clone())
    }

    /// Up to the repository's root, the nearest first.
    pub(super) fn folders_above(&self) -> impl Iterator<Item = &Path> {
        self.root.ancestors().skip(1).take_while(|dir| dir.starts_with(&self.repository))
    }

    /// What to allow so that `denied` can be read, and the files that would be denied next.
    fn folder_to_allow<'a>(&'a self, denied: &'a Path) -> &'a Path {
        if denied.starts_with(&self.repository) {
            return &self.repository;
        }
        let apart = || denied.ancestors().take_while(|dir| !self.root.starts_with(dir));
        let store = apart().filter(|dir| PACKAGE_STORES.iter().any(|it| dir.ends_with(it))).last();
        store.or_else(|| apart().find(|dir| dir.join("package.json").exists())).unwrap_or(denied)
    }
}

impl Workspace {
    /// Under the same limits as the workspace's own files.
    pub fn read_outside(&self, path: &Path) -> io::Result<String> {
        let metadata = path.metadata()?;
        if is_credential(&RelPath::from_top(path))
            || !metadata.is_file()
            || metadata.len() > MAX_FILE_BYTES
        {
            return Err(ErrorKind::PermissionDenied.into());
        }
        let bytes = fs::read(path).inspect_err(|error| self.note_if_denied(path, error))?;
        Ok(String::from_utf8(bytes)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()))
    }

    pub fn require_nothing_denied(&self) -> Result<()> {
        let Some(path) = lock(&self.denied).clone() else { return Ok(()) };
        let folder = self.location.folder_to_allow(&path).to_owned();
        let is_new = self.location.readable().contains(&path);
        Err(WorkspaceError::Denied { path, folder, is_new }.into())
    }

    fn note_if_denied(&self, path: &Path, error: &io::Error) {
        if let Some(path) = denied_by_sandbox(path, error) {
            let mut first = lock(&self.denied);
            *first = first.take().into_iter().chain([path]).min();
        }
    }
}

/// One that was made or replaced after the sandbox was entered.
pub(super) fn denied_ignore_rules(location: &Location) -> Option<PathBuf> {
    let mut files = location.ignore_files_above().filter(|file| file.is_file());
    files.find_map(|file| denied_by_sandbox(&file, &File::open(&file).err()?))
}

/// The real path, if a sandbox caused `error`.
pub fn denied_by_sandbox(path: &Path, error: &io::Error) -> Option<PathBuf> {
    os::is_denied_by_sandbox(path, error).then(|| path.real().ok())?
}
