//! Runs checks on a scratch copy, and decides what they are given.

mod copy;
mod hidden;
#[cfg(target_os = "linux")]
mod jailed;
mod links;
mod output;
mod run;
#[cfg(not(target_os = "linux"))]
mod wrapped;

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{fs, io};

use regraft_base::edit::RelPath;
use regraft_base::error::Result;
use regraft_base::secrets::is_credential;
use regraft_host::exchange::secrets;
use regraft_host::hiding::{Allowed, Survey, Values};
use regraft_host::sandbox::{CheckPaths, Jail, Limits, Policy, SandboxError};
use regraft_js::tools::checks::{Check, Scripts};
use serde::{Deserialize, Serialize};

use self::copy::ScratchCopy;
use self::hidden::Hidden;
pub use self::output::Live;
pub(crate) use self::run::Ended;
use self::run::Job;
use crate::prover::Runner;
use crate::reading::Observed;
use crate::{Changes, FileEdit, Plan};

const CHECK_SECONDS: u64 = 600;
const PROOF_SECONDS: u64 = 1800;

/// Hears what is going on, in a few words.
pub type Tell = Arc<dyn Fn(&str) + Send + Sync>;

/// The tree that patches are tried on.
pub trait Source {
    /// Where its packages are installed.
    fn repository(&self) -> &Path;
    /// Sorted.
    fn files(&self) -> &[RelPath];
    fn read(&self, path: &RelPath) -> Option<String>;
    /// Writes its files to the empty folder `tree`. The folder above is for scratch files.
    fn export(&self, tree: &Path) -> Result<()>;
}

/// What checks run under.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Conditions {
    /// For one run of one check.
    pub time_limit: Duration,
    /// For all runs of a proof.
    pub total_time_limit: Duration,
    pub limits: Limits,
    pub is_confined: bool,
    pub allow_read: Vec<PathBuf>,
    /// What no check may reach, besides the user's credentials.
    pub private: Vec<PathBuf>,
}

impl Conditions {
    /// The two time limits, from seconds or by default.
    pub fn time_limits(each: Option<NonZero<u64>>, total: Option<NonZero<u64>>) -> [Duration; 2] {
        [(each, CHECK_SECONDS), (total, PROOF_SECONDS)]
            .map(|(chosen, default)| Duration::from_secs(chosen.map_or(default, NonZero::get)))
    }

    /// Fails if a check would reach a secret of the user's or the broker's.
    pub fn require_safe_layout(&self, repository: &Path, store: &Path) -> Result<()> {
        let (copy, readable) =
            (ScratchCopy::tree_in(store), &Allowed::new(&self.allow_read)?.paths);
        self.policy(&CheckPaths { copy: &copy, repository, installed: &[], readable }).map(drop)
    }

    fn policy(&self, paths: &CheckPaths<'_>) -> Result<Policy> {
        Policy::check(paths, self.limits, &secrets(&self.private))
    }
}

pub struct Bench<'a> {
    source: &'a dyn Source,
    plan: &'a Plan,
    conditions: &'a Conditions,
    jail: Option<&'a Jail>,
    /// A private folder, which one bench uses at a time.
    store: &'a Path,
    allowed: Allowed,
    /// Such as an ignored `.env`, beside a `package.json`. No copy has them.
    ignored_credentials: Vec<PathBuf>,
    pub live: Option<&'a Live>,
    /// Found in the first copy, with the values to mask in the output.
    hidden: OnceCell<(Hidden, Values)>,
}

impl<'a> Bench<'a> {
    pub fn new(
        source: &'a dyn Source,
        plan: &'a Plan,
        conditions: &'a Conditions,
        jail: Option<&'a Jail>,
        store: &'a Path,
    ) -> Result<Self> {
        let (allowed, hidden) = (Allowed::new(&conditions.allow_read)?, OnceCell::new());
        let mut this = Self {
            source,
            plan,
            conditions,
            jail,
            store,
            allowed,
            hidden,
            live: None,
            ignored_credentials: Vec::new(),
        };
        this.ignored_credentials = this.find_ignored_credentials();
        Ok(this)
    }

    /// Changes whenever the same tree might give other results.
    pub fn fingerprint(&self) -> String {
        let markers = ["", ".package-lock.json", ".modules.yaml", ".yarn-integrity"];
        let installed =
            self.installed_folders().into_iter().flat_map(|it| markers.map(|name| it.join(name)));
        let node = regraft_host::sandbox::find_program("node");
        let others =
            self.allowed.paths.iter().chain(&self.ignored_credentials).chain(&node).cloned();
        let stamps =
            installed.chain(others).map(|it| (it.metadata().and_then(|it| it.modified()).ok(), it));
        format!("{:?} {:?} {:?}", self.conditions, self.plan.checks, stamps.collect::<Vec<_>>())
    }

    fn lent(&self) -> Vec<PathBuf> {
        self.ignored_credentials.iter().filter(|it| self.allowed.allows(it)).cloned().collect()
    }

    fn copy(&self) -> Result<ScratchCopy> {
        let copy = ScratchCopy::empty(self.store)?;
        self.source.export(&copy.tree()).map(|()| copy)
    }

    /// A check that `edits` have weakened gets its scripts back. Returns the scripts as they end up.
    fn restore_scripts(&self, tree: &Path, edits: &[FileEdit]) -> io::Result<Scripts> {
        let read = |path: &RelPath| fs::read_to_string(tree.join(path.as_str())).ok();
        let moved = || edits.iter().filter(|it| it.from != it.to).filter_map(|it| it.from.as_ref());
        let is_moved = |path: &RelPath| moved().any(|from| from.is_within(path));
        let before = &self.plan.scripts;
        let weakened = before.weakened(&self.plan.checks, &before.as_in(&read), &is_moved);
        for folder in before.folders() {
            let path = folder.child("package.json");
            let is_edited = edits.iter().any(|it| it.to.as_ref() == Some(&path));
            let text = is_edited.then(|| read(&path)).flatten();
            if let Some(text) = text.and_then(|it| before.restored(&weakened, folder, &it)) {
                fs::write(tree.join(path.as_str()), text)?;
            }
        }
        Ok(before.as_in(&read))
    }

    /// `lent` are ignored files to put into the copy. If it `hides`, the folders that it reads lose
    /// their secrets.
    fn run_on(
        &self,
        copy: ScratchCopy,
        jobs: Vec<Job>,
        lent: &[PathBuf],
        hides: bool,
        tell: &Tell,
    ) -> Result<Vec<Ended>> {
        let (repository, installed) = (self.source.repository(), self.installed_folders());
        let mut readable: BTreeSet<_> =
            self.allowed.paths.iter().chain(&self.allowed.files).chain(lent).cloned().collect();
        // The copy has these, with the patch, and a mount would cover that up.
        readable.retain(|path| !self.is_in_source(path));
        let readable = Vec::from_iter(readable);
        if repository.join(".git").exists() {
            copy.commit();
        }
        if self.jail.is_none() || !cfg!(target_os = "linux") {
            links::add(&copy.tree(), repository, &installed, &readable)
                .map_err(SandboxError::Start)?;
        }
        let ran = match self.jail {
            Some(jail) => {
                let paths = CheckPaths {
                    copy: &copy.tree(),
                    repository,
                    installed: &installed,
                    readable: &readable,
                };
                let policy = self.conditions.policy(&paths)?;
                let screened = [installed, readable].concat();
                self.run_in(jail, &policy, copy, hides.then_some(&screened), jobs, tell)
            }
            None => self.run_in_place(&[], &copy.folder().join("tmp"), &copy, &jobs, hides, tell),
        };
        Ok(ran.map_err(SandboxError::Start)?)
    }

    /// Adds those of all other files that it may have read. To mask any more would tell a patch
    /// that prints guesses which of them is right.
    fn readable_values(&self, mut values: Values) -> Values {
        for file in self.allowed.files.iter().chain(&self.lent()) {
            values.add_file(
                &RelPath::root().child(&file.file_name().unwrap_or_default().to_string_lossy()),
                file,
            );
        }
        let mut folders = self.allowed.paths.clone();
        if self.jail.is_none() {
            folders.push(self.source.repository().to_owned());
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

    fn find_ignored_credentials(&self) -> Vec<PathBuf> {
        let mut files = Vec::new();
        for package in self.packages() {
            let folder = self.source.repository().join(package.as_str());
            for entry in folder.read_dir().into_iter().flatten().flatten() {
                let path = package.child(&entry.file_name().to_string_lossy());
                let is_secret = is_credential(&path) && path.file_name() != ".git";
                if is_secret && entry.path().is_file() && !self.is_in_source(&entry.path()) {
                    files.push(entry.path());
                }
            }
        }
        files.sort();
        files
    }

    /// The `node_modules` beside each `package.json`, unless the source has that too.
    fn installed_folders(&self) -> Vec<PathBuf> {
        let folders = self
            .packages()
            .into_iter()
            .map(|it| self.source.repository().join(it.child("node_modules").as_str()));
        folders.filter(|folder| folder.is_dir() && !self.is_in_source(folder)).collect()
    }

    fn packages(&self) -> BTreeSet<RelPath> {
        let manifests =
            self.source.files().iter().filter(|path| path.file_name() == "package.json");
        manifests.map(RelPath::parent).chain([RelPath::root()]).collect()
    }

    /// Whether the source has it, or a file in it.
    fn is_in_source(&self, path: &Path) -> bool {
        let inner = path
            .strip_prefix(self.source.repository())
            .ok()
            .and_then(|it| RelPath::new(it.to_str()?));
        inner.is_some_and(|inner| self.source.files().iter().any(|file| file.is_within(&inner)))
    }

    fn name_of(&self, file: &Path) -> String {
        file.strip_prefix(self.source.repository()).unwrap_or(file).to_string_lossy().into_owned()
    }
}

impl Runner for Bench<'_> {
    fn conditions(&self) -> &Conditions {
        self.conditions
    }

    fn repository(&self) -> &Path {
        self.source.repository()
    }

    fn run(
        &self,
        changes: &Changes,
        checks: &[(&Check, Duration)],
        tell: &Tell,
    ) -> Result<Vec<Observed>> {
        let (copy, lent) = (self.copy()?, self.lent());
        let tree = copy.tree();
        let (hidden, values) = self.hidden.get_or_init(|| {
            let hidden = Hidden::find(&tree, self.source.repository(), &self.allowed);
            let values = self.readable_values(hidden.readable.clone());
            (hidden, values)
        });
        let patched = changes.edits_to(&tree).and_then(|edits| {
            copy.apply(&edits)?;
            hidden.hide_in(&tree, &edits)?;
            self.restore_scripts(&tree, &edits)
        });
        let scripts = patched.map_err(SandboxError::Start)?;
        let jobs = checks.iter().map(|(check, limit)| Job::new(check, &scripts, *limit)).collect();
        let observe = |ended: Ended| {
            let withheld = self.ignored_credentials.iter().filter(|it| !lent.contains(it));
            let elsewhere = withheld.chain(&ended.hidden.notable).map(|file| self.name_of(file));
            let names = hidden.paths().map(RelPath::to_string).chain(elsewhere).collect();
            let also_hidden = ended.hidden.others.iter().map(|file| self.name_of(file)).collect();
            Observed { hidden: names, also_hidden, ..Observed::new(ended, values) }
        };
        Ok(self.run_on(copy, jobs, &lent, true, tell)?.into_iter().map(observe).collect())
    }

    /// Only the unpatched code gets to see them, and all that it tells is whether it passed.
    fn passes_with_nothing_hidden(
        &self,
        checks: &[(&Check, Duration)],
        tell: &Tell,
    ) -> Result<Vec<bool>> {
        // Unconfined, the user's own `.env` could lead it to a real database.
        let lent = if self.jail.is_some() { self.ignored_credentials.clone() } else { self.lent() };
        let jobs = checks.iter().map(|(check, limit)| Job::new(check, &self.plan.scripts, *limit));
        let ended = self.run_on(self.copy()?, jobs.collect(), &lent, false, tell)?;
        Ok(ended.iter().map(|it| it.status == 0 && it.limit.is_none()).collect())
    }
}
