//! Fast-forwards the checked-out branch, wholly or not at all.
//!
//! `git merge` writes each file in place, and leaves them as they are if it is stopped. So:
//!
//! 1. `prepare`: git checks the commit out into a staging folder, with a copy of the index. This
//!    takes nearly all the time and all the disk space, and nothing that the user has changes.
//! 2. `swap`: a process that outlives the broker renames the old files out and the new ones in,
//!    and moves the branch. That last step decides whether the merge has happened.
//! 3. `settle`: going by the branch, the new index is put in place, or the old files are put back.
//!    Whoever finds a staging folder does this first, so it also follows a kill of every process.

mod files;
mod index;
mod prepare;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use regraft_base::edit::RelPath;
use regraft_base::error::{Error, ProcessError, Result};
use regraft_host::child;
use serde::{Deserialize, Serialize};

use self::files::{Stamp, Step};
use super::{Git, writing};
use crate::BrokerError;
use crate::lock::Lock;

/// The hidden command that leads to [`merge_for_parent`].
pub const MERGE_COMMAND: &str = "merge-for-broker";
/// In a checkout whose git folder lies elsewhere, and perhaps on another file system.
pub const STAGING_FOLDER: &str = ".regraft-merge";
/// Editors run git, which may write the index, whenever a file changes.
const ATTEMPTS: u32 = 5;

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct FastForward {
    pub branch: String,
    pub from: String,
    pub to: String,
}

/// All that it takes to finish or undo a merge. It is on disk before any file moves.
#[derive(Deserialize, Serialize)]
struct Plan {
    merge: FastForward,
    /// Of the index that the staged one was made from.
    index: Option<Stamp>,
    steps: Vec<Step>,
    /// Those that the new files need, each before those inside it.
    new_folders: Vec<RelPath>,
}

/// Why a merge did not happen.
#[derive(Debug, Deserialize, Serialize)]
enum Halt {
    /// The user's work is in the way. Completes "It was not merged, since ...".
    Obstacle(String),
    IndexChanged,
    Failed(String),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error.to_string())
    }
}

struct Staging<'a> {
    git: &'a Git,
    lock: Lock,
    /// Has the plan and the new index.
    folder: PathBuf,
    /// Has the files, in `new` and `old`. A rename cannot leave its file system.
    files: PathBuf,
}

impl Git {
    /// The inner error says what of the user's stands in the way. `before_swap` is called once
    /// nothing is left to do that can take long.
    pub fn fast_forward(
        &self,
        merge: &FastForward,
        before_swap: impl Fn(),
    ) -> Result<std::result::Result<(), String>> {
        let mut cause = "other git commands kept changing the index".to_owned();
        for _ in 0..ATTEMPTS {
            let staging = Staging::settled(self)?;
            let outcome = staging.prepare(merge).and_then(|()| {
                before_swap();
                staging.swap_in_child()
            });
            // A git that the child started may still run, and has the lock until it ends.
            drop(staging);
            Staging::settled(self)?;
            let tip = self.tip_of(&merge.branch)?.unwrap_or_default();
            if self.is_in_history(&merge.to, &tip)? {
                return Ok(Ok(()));
            }
            match outcome {
                Ok(()) => return Ok(Err(format!("{} was moved at the same time", merge.branch))),
                Err(Halt::Obstacle(obstacle)) => return Ok(Err(obstacle)),
                Err(Halt::IndexChanged) => {}
                Err(Halt::Failed(failure)) => {
                    cause = failure;
                    break;
                }
            }
        }
        Err(BrokerError::NotMerged(cause).into())
    }

    /// Finishes or undoes a merge that was cut off, and waits for one that is still under way.
    pub fn settle_merge(&self) -> Result<()> {
        if Staging::folder_of(self).exists() {
            Staging::settled(self)?;
        }
        Ok(())
    }
}

/// The child's side. It says on stdout how the swap went.
pub fn merge_for_parent(repository: &Path) -> Result<()> {
    let git = Git::find(repository)?;
    let staging = Staging::new(&git, Lock::from_parent().map_err(ProcessError::Output)?);
    let outcome = staging.swap();
    let settled = staging.settle();
    let json = serde_json::to_vec(&outcome).expect("an outcome has only string keys");
    io::stdout().write_all(&json).map_err(ProcessError::Output)?;
    settled
}

impl<'a> Staging<'a> {
    fn folder_of(git: &Git) -> PathBuf {
        git.own_folder().join("merge")
    }

    fn new(git: &'a Git, lock: Lock) -> Self {
        let folder = Self::folder_of(git);
        let files = if git.folder.starts_with(&git.root) {
            folder.join("files")
        } else {
            git.root.join(STAGING_FOLDER)
        };
        Self { git, lock, folder, files }
    }

    fn settled(git: &'a Git) -> Result<Self> {
        let this = Self::new(git, git.lock()?);
        this.settle().map(|()| this)
    }

    fn plan_file(&self) -> PathBuf {
        self.folder.join("plan.json")
    }

    /// `None` if it was not written to its end, in which case no file has moved.
    fn plan(&self) -> Result<Option<Plan>> {
        match fs::read(self.plan_file()) {
            Ok(json) => Ok(serde_json::from_slice(&json).ok()),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(writing(&self.plan_file())(error)),
        }
    }

    fn swap_in_child(&self) -> std::result::Result<(), Halt> {
        let run = || {
            let mut command = child::own_command_that_outlives(MERGE_COMMAND)?;
            // It runs git, which needs the user's settings.
            command.arg(&self.git.root).envs(env::vars_os()).stdin(self.lock.for_child()?).output()
        };
        let output = run().map_err(|error| Halt::Failed(format!("cannot start: {error}")))?;
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| {
            let complaint = String::from_utf8_lossy(&output.stderr);
            let first_line = complaint.lines().next().unwrap_or("no message");
            Err(Halt::Failed(format!("its process ended with {} ({first_line})", output.status)))
        })
    }

    fn swap(&self) -> std::result::Result<(), Halt> {
        let plan = self.plan()?.ok_or_else(|| Halt::Failed("its plan is gone".into()))?;
        let FastForward { branch, from, to } = &plan.merge;
        self.lock_index()?;
        if Stamp::of(&self.index()) != plan.index {
            return Err(Halt::IndexChanged);
        }
        if self.git.checked_out_branch()?.as_ref() != Some(branch) {
            return Err(Halt::Obstacle(format!("{branch} is no longer checked out")));
        }
        self.move_files(&plan)?;
        Ok(self.git.update_ref(&format!("refs/heads/{branch}"), to, Some(from), &self.lock)?)
    }

    /// Can be cut off at any point, and run again.
    fn settle(&self) -> Result<()> {
        if let Some(plan) = self.plan()? {
            // At any other commit, the user has taken over since. The old files are all in git.
            match self.git.resolve("HEAD")? {
                Some(head) if head == plan.merge.to => {
                    self.remove_emptied_folders(&plan);
                    self.publish_index(&plan)?;
                    // A convenience, which must not keep the index locked on a full disk.
                    let _ = self.git.update_ref("ORIG_HEAD", &plan.merge.from, None, &self.lock);
                }
                Some(head) if head == plan.merge.from => {
                    self.restore_files(&plan)?;
                    // If this fails, as on a full disk, the next `git status` does it.
                    let _ = self.refresh_index();
                }
                _ => {}
            }
            self.unlock_index()?;
            fs::remove_file(self.plan_file()).map_err(writing(&self.plan_file()))?;
        }
        for folder in [&self.files, &self.folder] {
            if folder.symlink_metadata().is_ok() {
                fs::remove_dir_all(folder).map_err(writing(folder))?;
            }
        }
        Ok(())
    }
}
