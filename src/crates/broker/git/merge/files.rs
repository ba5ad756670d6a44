//! Renames files between the staging folder and the checkout. No file is written, so none can be
//! cut off, and none is replaced or removed unless it is the very one that the plan describes.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use regraft_base::edit::RelPath;
use regraft_base::error::Result;
use regraft_base::os;
use serde::{Deserialize, Serialize};
use tempfile::TempPath;

use super::{Halt, Plan, Staging};
use crate::git::writing;

/// What becomes of one path.
#[derive(Deserialize, Serialize)]
pub(super) struct Step {
    pub path: RelPath,
    /// The file that is there, and goes.
    pub old: Option<Stamp>,
    /// The staged file that takes the path.
    pub new: Option<Stamp>,
}

/// Stays the same through a rename, and not through an edit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub(super) struct Stamp {
    inode: u64,
    size: u64,
    modified: (u64, u32),
}

impl Stamp {
    /// `None` if nothing is there, or a folder.
    pub fn of(path: &Path) -> Option<Self> {
        let it = path.symlink_metadata().ok().filter(|it| !it.is_dir())?;
        let time = os::modified(&it);
        Some(Self {
            inode: os::inode(&it),
            size: it.len(),
            modified: (time.as_secs(), time.subsec_nanos()),
        })
    }
}

impl Staging<'_> {
    pub(super) fn in_checkout(&self, path: &RelPath) -> PathBuf {
        self.git.root.join(path.as_str())
    }

    fn set_aside(&self, position: usize) -> PathBuf {
        self.files.join("old").join(position.to_string())
    }

    /// Deletions come first, since a folder may take the name of a file, or the other way round.
    pub(super) fn move_files(&self, plan: &Plan) -> std::result::Result<(), Halt> {
        let steps = || plan.steps.iter().enumerate();
        for (position, step) in steps().filter(|(_, step)| step.new.is_none()) {
            self.take_out(position, step)?;
        }
        for folder in &plan.new_folders {
            fs::create_dir(self.in_checkout(folder)).map_err(|it| self.halt_at(folder, it))?;
        }
        for (position, step) in steps().filter(|(_, step)| step.new.is_some()) {
            self.take_out(position, step)?;
            self.put_in(step).map_err(|error| self.halt_at(&step.path, error))?;
        }
        Ok(())
    }

    fn take_out(&self, position: usize, step: &Step) -> std::result::Result<(), Halt> {
        let file = self.in_checkout(&step.path);
        match step.old {
            None => Ok(()),
            old if old != Stamp::of(&file) => {
                Err(Halt::Obstacle(format!("{} was edited at the same time", step.path)))
            }
            _ => fs::rename(file, self.set_aside(position))
                .map_err(|it| self.halt_at(&step.path, it)),
        }
    }

    fn put_in(&self, step: &Step) -> io::Result<()> {
        let place = self.in_checkout(&step.path);
        if step.old.is_none() && place.symlink_metadata().is_ok_and(|it| it.is_dir()) {
            remove_empty_tree(&place)?;
        }
        let staged = self.files.join("new").join(step.path.as_str());
        os::inherit_group(&staged, &self.in_checkout(&step.path.parent()).metadata()?);
        rename_unless_taken(staged, &place)
    }

    fn halt_at(&self, path: &RelPath, error: io::Error) -> Halt {
        match error.kind() {
            ErrorKind::AlreadyExists | ErrorKind::DirectoryNotEmpty => {
                Halt::Obstacle(format!("{path} is in the way, and git does not track it"))
            }
            _ => writing(&self.in_checkout(path))(error).into(),
        }
    }

    /// Undoes as much of [`Self::move_files`] as was done. A file that the user has edited since stays.
    pub(super) fn restore_files(&self, plan: &Plan) -> Result<()> {
        for step in &plan.steps {
            let file = self.in_checkout(&step.path);
            if step.new.is_some() && step.new == Stamp::of(&file) {
                fs::remove_file(&file).map_err(writing(&file))?;
            }
        }
        for folder in plan.new_folders.iter().rev() {
            // It was not made yet, or the user has put something in it.
            let _ = fs::remove_dir(self.in_checkout(folder));
        }
        for (position, step) in plan.steps.iter().enumerate() {
            let (old, place) = (self.set_aside(position), self.in_checkout(&step.path));
            if old.symlink_metadata().is_ok() && place.symlink_metadata().is_err() {
                fs::create_dir_all(self.in_checkout(&step.path.parent()))
                    .and_then(|()| rename_unless_taken(old, &place))
                    .map_err(writing(&place))?;
            }
        }
        Ok(())
    }

    /// As git does.
    pub(super) fn remove_emptied_folders(&self, plan: &Plan) {
        let deleted = plan.steps.iter().filter(|step| step.new.is_none());
        let folders: BTreeSet<_> = deleted.flat_map(|step| step.path.ancestors()).collect();
        for folder in folders.into_iter().rev().filter(|folder| !folder.is_empty()) {
            // It has other files, or is gone already.
            let _ = fs::remove_dir(self.git.root.join(folder));
        }
    }
}

pub(super) fn rename_unless_taken(from: PathBuf, to: &Path) -> io::Result<()> {
    let mut file = TempPath::try_from_path(from)?;
    file.disable_cleanup(true);
    file.persist_noclobber(to).map_err(|failure| failure.error)
}

/// Fails if there is a file in it, at any depth.
fn remove_empty_tree(folder: &Path) -> io::Result<()> {
    for entry in folder.read_dir()? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            remove_empty_tree(&entry.path())?;
        }
    }
    fs::remove_dir(folder)
}
