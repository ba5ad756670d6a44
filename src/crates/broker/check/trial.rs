//! The runs of a check on one commit, and what each of them is given.

use std::collections::BTreeSet;
use std::mem;
use std::path::{Path, PathBuf};

use regraft_base::edit::RelPath;
use regraft_base::error::Result;
use regraft_base::patch::Mode;
use regraft_base::secrets::is_credential;
use regraft_host::exchange::secrets;
use regraft_host::hiding::{Allowed, Survey, Values};
use regraft_host::sandbox::{CheckPaths, Jail, Policy, SandboxError};
use rustc_hash::FxHashMap;

use super::copy::ScratchCopy;
use super::hidden::Hidden;
use super::run::Ended;
use super::{Check, CheckReport, Run};
use crate::Broker;
use crate::git::Entry;
use crate::record::Content;

pub struct Trial<'a> {
    broker: &'a Broker,
    check: &'a Check,
    commit: &'a str,
    committed: FxHashMap<RelPath, Entry>,
    jail: Option<Jail>,
    allowed: Allowed,
}

/// Fails if a check would reach a secret of the user's or the broker's.
pub fn require_safe_layout(broker: &Broker, check: &Check) -> Result<()> {
    let readable = Allowed::new(&check.allow_read)?.paths;
    policy(broker, check, &ScratchCopy::empty(broker)?, &[], &readable).map(drop)
}

impl<'a> Trial<'a> {
    pub fn new(broker: &'a Broker, check: &'a Check, commit: &'a str) -> Result<Self> {
        let (jail, allowed) = (check.jail()?, Allowed::new(&check.allow_read)?);
        let committed = broker.git.snapshot_of(commit.to_owned())?.files;
        Ok(Self { broker, check, commit, committed, jail, allowed })
    }

    pub fn run(&self, content: &Content) -> Result<CheckReport> {
        let (no_patch, uncommitted) = (Content::default(), self.uncommitted_credentials());
        let (withheld, lent): (Vec<_>, Vec<_>) =
            uncommitted.iter().cloned().partition(|file| !self.allowed.allows(file));

        let copy = ScratchCopy::of(self.broker, self.commit)?;
        let hidden = Hidden::find(&copy.tree(), self.repository(), &self.allowed);
        let run_on = |copy: ScratchCopy, content: &Content| {
            copy.apply(content, &hidden)?;
            self.run_on(&copy, &lent, true)
        };
        let before = run_on(copy, &no_patch)?;
        let mut after = run_on(ScratchCopy::of(self.broker, self.commit)?, content)?;

        let mut names: Vec<_> = hidden.paths().map(RelPath::to_string).collect();
        let in_folders = mem::take(&mut after.hidden);
        names.extend(withheld.iter().chain(&in_folders.notable).map(|file| self.name_of(file)));
        let hides_any = !names.is_empty() || !in_folders.others.is_empty();
        let values = self.readable_values(hidden.readable, &lent);
        let [before, after] = [before, after].map(|ended| Run::new(ended, &values));
        // Only committed code gets to see them, and all that it tells is whether it passed.
        let needs_hidden = !before.passed() && !after.passed() && hides_any && {
            // Unconfined, the user's own `.env` could lead it to a real database.
            let lent = if self.jail.is_some() { &uncommitted } else { &lent };
            self.run_on(&ScratchCopy::of(self.broker, self.commit)?, lent, false)?.passed()
        };
        if needs_hidden && names.is_empty() {
            names.extend(in_folders.others.iter().map(|file| self.name_of(file)));
        }
        Ok(CheckReport {
            command: self.check.command.clone(),
            is_confined: self.check.is_confined,
            before,
            after,
            hidden: names,
            needs_hidden,
        })
    }

    /// `lent` are uncommitted files to put into the copy. If it `hides`, the folders that it
    /// reads lose their secrets.
    fn run_on(&self, copy: &ScratchCopy, lent: &[PathBuf], hides: bool) -> Result<Ended> {
        let installed = self.installed_folders();
        let mut readable: BTreeSet<_> =
            self.allowed.paths.iter().chain(&self.allowed.files).chain(lent).cloned().collect();
        // The copy has these, with the patch, and a mount would cover that up.
        readable.retain(|path| !self.is_committed(path));
        let readable = Vec::from_iter(readable);
        let ran = match &self.jail {
            Some(jail) => {
                let policy = policy(self.broker, self.check, copy, &installed, &readable)?;
                let screened = if hides { [installed, readable].concat() } else { Vec::new() };
                self.check.run_in(jail, &policy, self.broker, &screened, self.allowed.clone())
            }
            None => {
                copy.link(self.repository(), &[installed, readable].concat())?;
                self.check.run_unconfined(copy)
            }
        };
        Ok(ran.map_err(SandboxError::Start)?)
    }

    /// Adds those of all other files that it may have read. To mask any more would tell a patch
    /// that prints guesses which of them is right.
    fn readable_values(&self, mut values: Values, lent: &[PathBuf]) -> Values {
        for file in self.allowed.files.iter().chain(lent) {
            values.add_file(
                &RelPath::root().child(&file.file_name().unwrap_or_default().to_string_lossy()),
                file,
            );
        }
        let mut folders = self.allowed.paths.clone();
        if self.jail.is_none() {
            folders.push(self.repository().to_owned());
        } else if !self.allowed.has_globs() {
            return values;
        }
        for folder in folders {
            for (file, secret) in Survey::of_folder(&folder).secrets() {
                if self.jail.is_none() || self.allowed.allows(&file) {
                    values.add_file(&secret.name, &file);
                }
            }
        }
        values
    }

    /// Such as an ignored `.env`, beside a `package.json`. No copy of a commit has them.
    fn uncommitted_credentials(&self) -> Vec<PathBuf> {
        let mut files = Vec::new();
        for package in self.packages() {
            for entry in
                self.repository().join(package.as_str()).read_dir().into_iter().flatten().flatten()
            {
                let path = package.child(&entry.file_name().to_string_lossy());
                let is_secret = is_credential(&path) && path.file_name() != ".git";
                if is_secret && entry.path().is_file() && !self.committed.contains_key(&path) {
                    files.push(entry.path());
                }
            }
        }
        files.sort();
        files
    }

    /// The `node_modules` beside each committed `package.json`, unless that is committed too.
    fn installed_folders(&self) -> Vec<PathBuf> {
        let folders = self
            .packages()
            .into_iter()
            .map(|it| self.repository().join(it.child("node_modules").as_str()));
        folders.filter(|folder| folder.is_dir() && !self.is_committed(folder)).collect()
    }

    fn packages(&self) -> BTreeSet<RelPath> {
        let manifests = self.committed.keys().filter(|path| path.file_name() == "package.json");
        manifests.map(RelPath::parent).chain([RelPath::root()]).collect()
    }

    /// Whether the commit has it, or a file in it. Of a submodule it has neither.
    fn is_committed(&self, path: &Path) -> bool {
        let inner =
            path.strip_prefix(self.repository()).ok().and_then(|it| RelPath::new(it.to_str()?));
        let mut files = self.committed.iter().filter(|(_, entry)| entry.mode != Mode::Submodule);
        inner.is_some_and(|inner| {
            files.any(|(file, _)| *file == inner || file.below(&inner).is_some())
        })
    }

    fn name_of(&self, file: &Path) -> String {
        file.strip_prefix(self.repository()).unwrap_or(file).to_string_lossy().into_owned()
    }

    fn repository(&self) -> &Path {
        self.broker.git.root()
    }
}

fn policy(
    broker: &Broker,
    check: &Check,
    copy: &ScratchCopy,
    installed: &[PathBuf],
    readable: &[PathBuf],
) -> Result<Policy> {
    let paths =
        CheckPaths { copy: &copy.tree(), repository: broker.git.root(), installed, readable };
    Policy::check(&paths, check.limits, &secrets(&broker.settings.private))
}
