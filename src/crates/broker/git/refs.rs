//! Moves refs, and clears the lock files that a git leaves if it is killed while it does so.

use std::path::PathBuf;
use std::time::Duration;
use std::{fs, io, thread};

use regraft_base::error::Result;

use super::{Call, Git, writing};
use crate::lock::Lock;

/// In regraft's part of the git folder, while git moves the ref that this file names.
const NOTE: &str = "moving";
/// A git that is alive holds a ref's lock for milliseconds.
const LONGEST_HOLD: Duration = Duration::from_secs(1);

impl Git {
    /// Fails if `name` is no longer at `from`, where that is given.
    pub(super) fn update_ref(
        &self,
        name: &str,
        to: &str,
        from: Option<&str>,
        lock: &Lock,
    ) -> Result<()> {
        let call = self.call(&["update-ref", "-m", "regraft: Fast-forward", name, to]);
        self.move_ref(name, from.into_iter().fold(call, Call::arg), lock)
    }

    /// Runs `call`, which moves the ref `name`. `lock` is from [`Self::lock`].
    pub fn move_ref(&self, name: &str, call: Call<'_>, lock: &Lock) -> Result<()> {
        let note = self.own_folder().join(NOTE);
        fs::write(&note, name).map_err(writing(&note))?;
        let ended = call.holding(lock)?.ended();
        match &ended {
            Ok(_) => fs::remove_file(&note).map_err(writing(&note))?,
            Err(_killed) => self.clear_abandoned_locks()?,
        }
        ended?.map(drop)
    }

    /// Only for the holder of [`Self::lock`], who knows that no git of a broker's is running.
    pub(super) fn clear_abandoned_locks(&self) -> Result<()> {
        let note = self.own_folder().join(NOTE);
        let Ok(name) = fs::read_to_string(&note) else { return Ok(()) };
        let made = |path: &PathBuf| path.metadata().and_then(|it| it.modified()).ok();
        let mut suspects = Vec::new();
        for guarded in [&*name, "HEAD", "reftable/tables.list"] {
            for folder in [&self.folder, &self.common_folder] {
                let path = folder.join(format!("{guarded}.lock"));
                let time = made(&path);
                if time >= made(&note) {
                    suspects.push((path, time));
                }
            }
        }
        if !suspects.is_empty() {
            thread::sleep(LONGEST_HOLD);
        }
        suspects.retain(|(path, time)| made(path) == *time);
        suspects.into_iter().map(|(path, _)| path).chain([note]).try_for_each(|path| {
            match fs::remove_file(&path) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
                removed => removed.map_err(writing(&path)),
            }
        })
    }
}

impl Git {
    /// The URL of the remote that `branch` follows, or else of `origin`: as it is written, and then
    /// as `insteadOf` rewrites it.
    pub fn remote_urls(&self, branch: Option<&str>) -> Result<Vec<String>> {
        let setting = |key: String| self.call(&["config", "--get", &key]).line_if_any();
        let followed = branch.map(|it| setting(format!("branch.{it}.remote"))).transpose()?;
        let remote = followed.flatten().filter(|it| it != ".").unwrap_or_else(|| "origin".into());
        let rewritten = self.call(&["remote", "get-url", "--", &remote]).line_if_any()?;
        Ok(setting(format!("remote.{remote}.url"))?.into_iter().chain(rewritten).collect())
    }
}
