//! The broker's own folder: its store, its locks, its key and its scratch files.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::thread;
use std::time::{Duration, Instant};

use super::store::Store;
use crate::error::{BrokerError, Result};
use crate::exchange::{Folder, state_home};
use crate::real_path;
use crate::serving::Secret;

pub struct Home(Folder);

/// Released when the last process that has it open ends, however that happens.
pub struct Lock(File);

impl Lock {
    /// A child with this as its stdin keeps the lock, should the broker die before it.
    pub fn for_child(&self) -> std::io::Result<Stdio> {
        self.0.try_clone().map(Stdio::from)
    }
}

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

    pub fn become_the_running_broker(&self) -> Result<Lock> {
        let (file, path) = self.lock_file("run.lock")?;
        match file.try_lock() {
            Ok(()) => Ok(Lock(file)),
            Err(TryLockError::WouldBlock) => Err(BrokerError::AlreadyRunning.into()),
            Err(TryLockError::Error(source)) => Err(self.0.failure(&path, source)),
        }
    }

    /// A file for the holder of the turn, cleared of whatever a killed one left there.
    pub fn scratch_file(&self, name: &str) -> PathBuf {
        let path = self.path().join(format!("scratch-{name}"));
        // If that fails, so does the use of the file, with the better message.
        let _ = fs::remove_file(&path);
        let _ = fs::remove_file(path.with_extension("lock"));
        path
    }

    pub fn write_scratch_file(&self, name: &str, content: &[u8]) -> Result<PathBuf> {
        let path = self.scratch_file(name);
        fs::write(&path, content).map_err(|source| self.0.failure(&path, source))?;
        Ok(path)
    }

    pub fn wait_for(&self, name: &str) -> Result<Lock> {
        let (file, path) = self.lock_file(name)?;
        file.lock().map_err(|source| self.0.failure(&path, source))?;
        Ok(Lock(file))
    }

    fn lock_file(&self, name: &str) -> Result<(File, PathBuf)> {
        let path = self.path().join(name);
        let file = File::options().read(true).append(true).create(true).open(&path);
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
