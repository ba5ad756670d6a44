//! Runs the project's own check on a scratch copy, without a patch and with it.

mod copy;
mod output;
mod report;
mod run;

use std::path::PathBuf;
use std::time::Duration;

use self::copy::ScratchCopy;
pub use self::report::{CheckReport, Run};
use super::Broker;
use super::record::{Content, Review, Warning};
use super::validate::{Code, Stop};
use crate::edit::RelPath;
use crate::error::Result;
use crate::error::sandbox::SandboxError;
use crate::exchange::secrets;
use crate::sandbox::{CheckPaths, Jail, Limits, Policy, resolve_allowed};

#[derive(Debug)]
pub struct Check {
    pub command: String,
    pub time_limit: Duration,
    pub limits: Limits,
    pub is_confined: bool,
    pub allow_read: Vec<PathBuf>,
}

impl Check {
    fn jail(&self) -> Result<Option<Jail>> {
        Ok(self.is_confined.then(Jail::new).transpose().map_err(SandboxError::UnconfinedCheck)?)
    }
}

impl Broker {
    /// What each patch is checked with, and under which layers. Fails if no check could run.
    pub fn describe_check(&self) -> Result<Option<String>> {
        let Some(check) = &self.settings.check else { return Ok(None) };
        let layers = match check.jail()? {
            Some(jail) => {
                self.check_policy(check, &ScratchCopy::empty(self)?, &[])?;
                format!("namespaces on, {}", jail.layers)
            }
            None => "UNCONFINED".to_owned(),
        };
        Ok(Some(format!("{}: {layers}", check.command)))
    }

    /// Takes no turn, since it may take minutes. Only a failure that the patch brings refuses it.
    pub(super) fn check(&self, review: &mut Review, content: &Content) {
        let Some(check) = &self.settings.check else { return };
        tracing::info!("checking {}", review.id);
        let report = match self.run_before_and_after(check, &review.base, content) {
            Ok(report) => report,
            Err(error) => return Stop::Failed(error).into_refusal().apply_to(review),
        };
        let (outcome, passed) =
            (report.outcome(), [&report.before, &report.after].map(Run::passed));
        review.check = Some(report);
        match passed {
            [true, false] => return Code::CheckFailed.because(outcome).apply_to(review),
            [false, false] => {
                review.warnings.insert(0, Warning::new("check", &RelPath::root(), outcome))
            }
            [_, true] => {}
        }
        review.set_pending();
    }

    fn run_before_and_after(
        &self,
        check: &Check,
        commit: &str,
        content: &Content,
    ) -> Result<CheckReport> {
        let jail = check.jail()?;
        let installed = self.installed_folders(commit)?;
        let run = |content: &Content| {
            let copy = ScratchCopy::of(self, commit, content)?;
            self.run_on(&copy, check, jail.as_ref(), &installed)
        };
        Ok(CheckReport {
            command: check.command.clone(),
            is_confined: check.is_confined,
            before: run(&Content::default())?,
            after: run(content)?,
        })
    }

    fn run_on(
        &self,
        copy: &ScratchCopy,
        check: &Check,
        jail: Option<&Jail>,
        installed: &[RelPath],
    ) -> Result<Run> {
        let ran = match jail {
            Some(jail) => {
                check.run_in(jail, &self.check_policy(check, copy, installed)?, self.git.root())
            }
            None => {
                copy.link(self.git.root(), installed)?;
                check.run_unconfined(copy)
            }
        };
        Ok(ran.map_err(SandboxError::Start)?)
    }

    fn check_policy(
        &self,
        check: &Check,
        copy: &ScratchCopy,
        installed: &[RelPath],
    ) -> Result<Policy> {
        let repository = self.git.root();
        let installed: Vec<_> = installed.iter().map(|it| repository.join(it.as_str())).collect();
        let readable = resolve_allowed(&check.allow_read)?;
        let paths = CheckPaths {
            copy: &copy.tree(),
            repository,
            installed: &installed,
            readable: &readable,
        };
        Policy::check(&paths, check.limits, &secrets(&self.settings.private))
    }

    /// The `node_modules` beside each committed `package.json`, unless that is committed too.
    fn installed_folders(&self, commit: &str) -> Result<Vec<RelPath>> {
        let files = self.git.snapshot_of(commit.to_owned())?.files;
        let manifests = files.keys().filter(|path| path.file_name() == "package.json");
        let packages = manifests.map(RelPath::parent).chain([RelPath::root()]);
        let mut folders: Vec<_> = packages.map(|folder| folder.child("node_modules")).collect();
        folders.retain(|folder| {
            self.git.root().join(folder.as_str()).is_dir()
                && !files.keys().any(|file| file == folder || file.below(folder).is_some())
        });
        folders.sort();
        folders.dedup();
        Ok(folders)
    }
}
