//! A project's files with a patch applied, for a check to do what it likes with.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use regraft_base::error::Result;
use regraft_base::os;
use regraft_host::child;
use regraft_host::sandbox::{SandboxError, scrub_environment};

use crate::FileEdit;

const FOLDER: &str = "scratch-check";
const GIT_SETTINGS: &[&str] = &[
    // One pack is quicker to copy than an object for each file.
    "core.bigFileThreshold=1",
    "core.compression=1",
    "gc.auto=0",
    "maintenance.auto=false",
    "user.email=regraft@localhost",
    "user.name=regraft",
];

/// Dropping it removes it.
pub struct ScratchCopy {
    folder: PathBuf,
}

impl ScratchCopy {
    pub fn empty(store: &Path) -> Result<Self> {
        let this = Self { folder: store.join(FOLDER) };
        // A process that was killed has left one.
        remove(&this.folder)
            .and_then(|()| fs::create_dir_all(this.tree()))
            .map_err(SandboxError::Start)?;
        Ok(this)
    }

    pub fn tree_in(store: &Path) -> PathBuf {
        store.join(FOLDER).join("tree")
    }

    pub fn tree(&self) -> PathBuf {
        self.folder.join("tree")
    }

    /// It holds the tree, and whatever else a run needs.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Validation has made sure that no path leads through a symlink.
    pub fn apply(&self, edits: &[FileEdit]) -> io::Result<()> {
        let tree = self.tree();
        // All old files go first, since a new one may take the name of an old one.
        let mut new_files = Vec::new();
        for edit in edits {
            let mut bytes = edit.bytes.clone();
            if let Some(from) = &edit.from {
                let file = tree.join(from.as_str());
                if bytes.is_none() {
                    bytes = Some(fs::read(&file)?);
                }
                fs::remove_file(&file)?;
                // As git does with the folders that this leaves empty.
                let mut above = file.ancestors().skip(1).take_while(|folder| *folder != tree);
                let _ = above.try_for_each(fs::remove_dir);
            }
            new_files.extend(
                edit.to.as_ref().map(|to| (to, edit.executable, bytes.unwrap_or_default())),
            );
        }
        new_files.into_iter().try_for_each(|(path, executable, bytes)| {
            let file = tree.join(path.as_str());
            make_way_for(&file)?;
            let mode = if executable { 0o755 } else { 0o644 };
            os::create_new(&file, mode)?.write_all(&bytes)
        })
    }

    /// Makes the tree a repository with one commit, for tools that ask git. The real history may
    /// have secrets. If git fails here, such a tool fails on both sides, and its output says why.
    pub fn commit(&self) {
        let git = |arguments: &[&str]| {
            let mut git = Command::new("git");
            scrub_environment(&mut git, &self.folder);
            git.current_dir(self.tree()).env("GIT_CONFIG_NOSYSTEM", "1");
            git.args(GIT_SETTINGS.iter().flat_map(|setting| ["-c", setting])).args(arguments);
            child::output(&mut git, Some(&[]), None).is_ok_and(|output| output.status.success())
        };
        let exclude = self.tree().join(".git/info/exclude");
        let _ = git(&["init", "--quiet", "--template=", "--initial-branch=main"])
            && git(&["add", "--all", "--force"])
            && git(&["commit", "--quiet", "--allow-empty", "--message=chore: check"])
            && make_way_for(&exclude).and_then(|()| fs::write(exclude, "node_modules\n")).is_ok();
    }
}

impl Drop for ScratchCopy {
    fn drop(&mut self) {
        // The next one tries again, and reports a failure.
        let _ = remove(&self.folder);
    }
}

pub fn make_way_for(file: &Path) -> io::Result<()> {
    file.parent().map_or(Ok(()), fs::create_dir_all)
}

fn remove(folder: &Path) -> io::Result<()> {
    match fs::remove_dir_all(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        // A test may have closed folders to their owner.
        Err(_) => open_up(folder).and_then(|()| fs::remove_dir_all(folder)),
        Ok(()) => Ok(()),
    }
}

fn open_up(top: &Path) -> io::Result<()> {
    let mut folders = vec![top.to_owned()];
    while let Some(folder) = folders.pop() {
        os::reserve_for_owner(&folder)?;
        let entries = folder.read_dir()?.flatten();
        folders.extend(
            entries.filter(|it| it.file_type().is_ok_and(|it| it.is_dir())).map(|it| it.path()),
        );
    }
    Ok(())
}
