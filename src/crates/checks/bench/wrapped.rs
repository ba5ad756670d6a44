//! Runs checks in a sandbox that has no mounts, as that of macOS: it can only deny a file.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use regraft_host::hiding::{Survey, Withheld};
use regraft_host::sandbox::{Jail, Policy};

use super::copy::ScratchCopy;
use super::run::{Ended, Job};
use super::{Bench, Tell};

impl Bench<'_> {
    /// In `screened`, they can read only the secrets that are allowed.
    pub(super) fn run_in(
        &self,
        jail: &Jail,
        policy: &Policy,
        copy: ScratchCopy,
        screened: Option<&[PathBuf]>,
        jobs: Vec<Job>,
        tell: &Tell,
    ) -> io::Result<Vec<Ended>> {
        let survey = Survey::of_folders(screened.unwrap_or_default(), self.allowed.clone());
        let hidden = Arc::new(Withheld::of(&survey));
        let files = [&hidden.notable[..], &hidden.others].concat();
        // Tools put sockets there, whose paths can have only 104 bytes.
        let temporary = tempfile::tempdir_in("/tmp")?;
        let launcher = jail.launcher(policy, &[copy.folder(), temporary.path()], &files)?;
        let ended =
            self.run_in_place(&launcher, temporary.path(), &copy, &jobs, screened.is_some(), tell)?;
        Ok(ended.into_iter().map(|it| Ended { hidden: hidden.clone(), ..it }).collect())
    }
}
