//! Runs the project's own check on a scratch copy, without a patch and with it.

mod copy;
mod hidden;
mod output;
mod report;
mod run;
mod trial;

use std::path::PathBuf;
use std::time::Duration;

use regraft_base::edit::RelPath;
use regraft_base::error::Result;
use regraft_host::sandbox::{Jail, Limits, SandboxError};

pub use self::report::{CheckReport, Run};
use self::trial::Trial;
use super::Broker;
use super::record::{Content, Review, Warning};
use super::validate::{Code, Stop};

const ALLOW_AND_RETRY: &str = "Ask a person to start the broker with --allow-read for each file \
    that the check needs, and then to run `regraft broker retry`.";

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
                trial::require_safe_layout(self, check)?;
                format!("namespaces on, {}", jail.layers)
            }
            None => "UNCONFINED".to_owned(),
        };
        Ok(Some(format!("{}: {layers}", check.command)))
    }

    /// Takes no turn, since it may take minutes. A failure that was there before does not refuse
    /// the patch, unless the broker brought it about by hiding a file.
    pub(super) fn check(&self, review: &mut Review, content: &Content) {
        let Some(check) = &self.settings.check else { return };
        tracing::info!("checking {}", review.id);
        let report = match Trial::new(self, check, &review.base).and_then(|it| it.run(content)) {
            Ok(report) => report,
            Err(error) => return Stop::Failed(error).into_refusal().apply_to(review),
        };
        let (outcome, passed) =
            (report.outcome(), [&report.before, &report.after].map(Run::passed));
        let needs_hidden = report.needs_hidden;
        review.check = Some(report);
        match passed {
            [true, false] => return Code::CheckFailed.because(outcome).apply_to(review),
            [false, false] if needs_hidden => {
                Code::CheckFailed.because(outcome).apply_to(review);
                review.next_step = ALLOW_AND_RETRY.into();
                return;
            }
            [false, false] => {
                review.warnings.insert(0, Warning::new("check", &RelPath::root(), outcome))
            }
            [_, true] => {}
        }
        review.set_pending();
    }
}
