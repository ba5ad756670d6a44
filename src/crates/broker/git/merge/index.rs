//! The staged copy of git's index, and git's lock on the real one.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::thread;
use std::time::{Duration, Instant};

use regraft_base::error::Result;

use super::files::{Stamp, rename_unless_taken};
use super::{Plan, Staging};
use crate::BrokerError;
use crate::git::{Call, writing};

/// Tells our lock from that of a git, and tells a person who finds it what to do.
const LOCK_TEXT: &str =
    "regraft is merging. If it is not running, `regraft broker list` cleans up.\n";
/// Editors take the lock for a moment, whenever a file changes.
const PATIENCE: Duration = Duration::from_secs(3);

impl<'a> Staging<'a> {
    pub(super) fn index(&self) -> PathBuf {
        self.git.folder.join("index")
    }

    fn index_lock(&self) -> PathBuf {
        self.git.folder.join("index.lock")
    }

    fn staged_index(&self) -> PathBuf {
        self.folder.join("index")
    }

    pub(super) fn with_staged_index(&self, arguments: &[&str]) -> Result<Call<'a>> {
        self.git.call(arguments).env("GIT_INDEX_FILE", self.staged_index()).holding(&self.lock)
    }

    /// Returns the stamp of the original.
    pub(super) fn copy_index(&self) -> Result<Option<Stamp>> {
        // A git that was killed has left it.
        let _ = fs::remove_file(self.staged_index().with_extension("lock"));
        let stamp = Stamp::of(&self.index());
        let copy = || {
            let mut original = File::open(self.index())?;
            let mut copy = File::create(self.staged_index())?;
            io::copy(&mut original, &mut copy)?;
            // Git distrusts what the index says of files that are no older than itself.
            copy.set_modified(original.metadata()?.modified()?)
        };
        copy().map(|()| stamp).map_err(writing(&self.staged_index()))
    }

    /// Records the `stat` of each file that is unchanged, which git otherwise takes for edited.
    pub(super) fn refresh_staged_index(&self) -> Result<()> {
        let refresh = ["update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh"];
        self.with_staged_index(&refresh)?.arg("--force-write-index").run().map(drop)
    }

    /// Keeps every git from committing, or checking out, while files move.
    pub(super) fn lock_index(&self) -> Result<()> {
        if self.has_index_lock() {
            return Ok(());
        }
        let (draft, start) = (self.folder.join("draft-lock"), Instant::now());
        fs::write(&draft, LOCK_TEXT).map_err(writing(&draft))?;
        loop {
            match rename_unless_taken(draft.clone(), &self.index_lock()) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                taken => return taken.map_err(writing(&self.index_lock())),
            }
            if start.elapsed() > PATIENCE {
                return Err(BrokerError::IndexLocked(self.index_lock()).into());
            }
            thread::sleep(PATIENCE / 100);
        }
    }

    fn has_index_lock(&self) -> bool {
        fs::read(self.index_lock()).is_ok_and(|text| text == LOCK_TEXT.as_bytes())
    }

    pub(super) fn unlock_index(&self) -> Result<()> {
        if self.has_index_lock() {
            fs::remove_file(self.index_lock()).map_err(writing(&self.index_lock()))?;
        }
        Ok(())
    }

    /// For files that were renamed back, which changed their `ctime`.
    pub(super) fn refresh_index(&self) -> Result<()> {
        if self.has_index_lock() {
            self.copy_index()?;
            self.refresh_staged_index()?;
            fs::rename(self.staged_index(), self.index()).map_err(writing(&self.index()))?;
        }
        Ok(())
    }

    /// Makes the staged index the real one, unless that is done.
    pub(super) fn publish_index(&self, plan: &Plan) -> Result<()> {
        if !self.staged_index().exists() {
            return Ok(());
        }
        self.lock_index()?;
        // After a crash, the user may have removed our lock and staged something.
        if Stamp::of(&self.index()) != plan.index {
            self.copy_index()?;
            let carry_over = ["read-tree", "-m", "-i", &plan.merge.from, &plan.merge.to];
            if self.with_staged_index(&carry_over)?.attempt()?.is_err() {
                return Ok(());
            }
        }
        // The renames changed each file's `ctime`. If this fails, the next `git status` does it.
        let _ = self.refresh_staged_index();
        fs::rename(self.staged_index(), self.index()).map_err(writing(&self.index()))
    }
}
