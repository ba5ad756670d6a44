//! The broker's own folder: its store, its locks, its key and its scratch files.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{process, thread};

use regraft_base::error::Result;
use regraft_base::real_path;
use regraft_host::exchange::{Folder, state_home};
use regraft_host::serving::Secret;

use super::lock::Lock;
use super::store::Store;
use crate::BrokerError;

/// Others try this lock, and not the one that a starting broker must get at once.
const PRESENCE: &str = "present.lock";

pub struct Home(Folder);

impl Home {
    pub fn open(repository: &Path, chosen: Option<&Path>) -> Result<Self> {
        let path = chosen.map(Path::to_owned).or_else(|| state_home("broker", repository));
        let folder =
            Folder::outside(repository, &path.ok_or(BrokerError::NoHome)?, "--broker-dir")?;
        folder.create()?;
        folder.make_private()?;
        Ok(Self(folder))
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn open_store(&self) -> Result<Store> {
        // Of two processes that start together, only one may create or upgrade the store.
        let _opening = self.wait_for("open.lock")?;
        Store::open(&self.path().join("store.sqlite"))
    }

    pub fn review_key(&self) -> Result<Secret> {
        Secret::stored(&self.0, &self.path().join("review-key"))
    }

    pub fn wait_for_turn(&self) -> Result<Lock> {
        self.wait_for("turn.lock")
    }

    /// Whether a turn can be had within `patience`.
    pub fn has_turn_soon(&self, patience: Duration) -> Result<bool> {
        let (file, start) = (self.lock_file("turn.lock")?.0, Instant::now());
        while file.try_lock().is_err() {
            if start.elapsed() > patience {
                return Ok(false);
            }
            thread::sleep(patience / 100);
        }
        Ok(true)
    }

    pub fn has_running_broker(&self) -> Result<bool> {
        Ok(self.lock_file(PRESENCE)?.0.try_lock_shared().is_err())
    }

    pub fn become_the_running_broker(&self) -> Result<[Lock; 2]> {
        let (file, path) = self.lock_file("run.lock")?;
        match file.try_lock() {
            Ok(()) => Ok([Lock(file), self.wait_for(PRESENCE)?]),
            Err(TryLockError::WouldBlock) => Err(BrokerError::AlreadyRunning.into()),
            Err(TryLockError::Error(source)) => Err(self.0.failure(&path, source)),
        }
    }

    /// A file for the holder of the turn. A git that has outlived its broker may still write to
    /// that one's, so each process has names of its own.
    pub fn scratch_file(&self, name: &str) -> PathBuf {
        let (folder, ours) = (self.path().join("scratch"), format!("{}-", process::id()));
        let path = folder.join(format!("{ours}{name}"));
        // If any of this fails, so does the use of the file, with the better message.
        let _ = fs::create_dir(&folder);
        let entries = folder.read_dir().into_iter().flatten().flatten();
        let of_others = entries.filter(|it| !it.file_name().to_string_lossy().starts_with(&ours));
        for old in of_others.map(|it| it.path()).chain([path.clone(), path.with_extension("lock")])
        {
            let _ = fs::remove_file(old);
        }
        path
    }

    pub fn write_scratch_file(&self, name: &str, content: &[u8]) -> Result<PathBuf> {
        let path = self.scratch_file(name);
        fs::write(&path, content).map_err(|source| self.0.failure(&path, source))?;
        Ok(path)
    }

    pub fn wait_for(&self, name: &str) -> Result<Lock> {
        let path = self.path().join(name);
        Lock::wait(&path).map_err(|source| self.0.failure(&path, source))
    }

    fn lock_file(&self, name: &str) -> Result<(File, PathBuf)> {
        let path = self.path().join(name);
        let file = Lock::open_file(&path);
        Ok((file.map_err(|source| self.0.failure(&path, source))?, path))
    }
}

/// Refuses a path that leads into one of the named `places`.
pub fn require_apart(path: &Path, places: &[(&Path, &'static str)]) -> Result<()> {
    let path = real_path::resolve(path);
    match places.iter().find(|(folder, _)| path.starts_with(real_path::resolve(folder))) {
        Some((_, place)) => Err(BrokerError::WithinReach { path, place }.into()),
        None => Ok(()),
    }
}
