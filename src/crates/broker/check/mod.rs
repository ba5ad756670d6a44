//! Decides which of the project's checks a patch gets, and has them run.

mod commit;
mod narrowing;
mod trial;
mod waiting;

use std::sync::{Arc, Mutex, OnceLock};

use regraft_base::edit::RelPath;
use regraft_base::error::{Error, Result};
use regraft_base::threads::lock;
use regraft_base::wording::list;
use regraft_checks::{Conditions, Live, Plan};
use regraft_host::exchange::State;
use regraft_host::sandbox::{Jail, SandboxError};
use serde::{Deserialize, Serialize};

use self::commit::Commit;
use super::Broker;
use super::confinement::Errand;
use super::record::{Change, Review, Warning};

/// The codes of warnings about checks that went badly, and about those that could not run.
const WENT_BADLY: &str = "check";
pub const NOT_RUN: &str = "check-not-run";
pub const WEAKENS_CHECK: &str = "weakens-check";
/// An agent reads the advice too, and has no such flags.
pub const FLAGS_OWNER: &str = "The broker's ";

/// A check while it runs.
#[derive(Deserialize, Serialize)]
pub struct Running {
    /// Such as "`npm test`, with the patch".
    pub check: String,
    pub output: String,
}

pub struct Checking {
    /// They take the place of the checks that would be found.
    pub given: Vec<String>,
    pub conditions: Conditions,
    /// The review whose checks this process is running, and which of them.
    running: Arc<Mutex<Option<(i64, String)>>>,
    live: Live,
    /// Tried out when it is first needed.
    jail: OnceLock<std::result::Result<Jail, String>>,
}

impl Checking {
    pub fn new(given: Vec<String>, conditions: Conditions) -> Self {
        Self {
            given,
            conditions,
            running: Arc::default(),
            live: Live::default(),
            jail: OnceLock::new(),
        }
    }

    /// For a broker that is about to be confined, after which no trial could succeed.
    pub fn try_jail_now(&self) {
        let _ = self.jail();
    }

    /// `None` if the user has chosen to do without.
    fn jail(&self) -> std::result::Result<Option<&Jail>, SandboxError> {
        let jail = self.conditions.is_confined.then(|| self.jail.get_or_init(Jail::new).as_ref());
        jail.transpose().map_err(|reason| SandboxError::UnconfinedCheck(reason.clone()))
    }

    fn plan(&self, commit: &Commit<'_>, changes: &[Change]) -> Plan {
        let paths = changes
            .iter()
            .map(|it| [&it.old, &it.new].map(|side| Some(side.as_ref()?.path.clone())));
        let mut plan = Plan::new(commit, &self.given, &RelPath::root(), &paths.collect::<Vec<_>>());
        if self.given.is_empty()
            && !plan.checks.is_empty()
            && let Err(error) = self.jail()
        {
            let names = list(plan.names().iter().map(|name| format!("`{name}`")));
            let cause = Error::from(error).in_one_line();
            plan.obstacles.push(format!("The broker does not run {names}, since {cause}"));
            plan.checks.clear();
        }
        plan
    }
}

impl Broker {
    /// `None` while the review waits for its turn, or another process checks it.
    pub fn running_check(&self, review: i64) -> Option<Running> {
        if let Some(helper) = self.helper() {
            return helper.ask(&Errand::TellRunningCheck { review }).ok()?;
        }
        let checking = self.settings.checking.as_ref()?;
        let (_, check) = lock(&checking.running).clone().filter(|(number, _)| *number == review)?;
        Some(Running { check, output: checking.live.tail() })
    }

    /// Lines about what patches are checked with, and in which sandbox. Fails if a check that
    /// was asked for could not run.
    pub fn describe_checks(&self, describe: impl Fn(&Jail) -> String) -> Result<Vec<String>> {
        let Some(checking) = &self.settings.checking else {
            return Ok(vec!["none, by --no-check".into()]);
        };
        let plan = match self.git.resolve("HEAD")? {
            Some(head) => Some(checking.plan(&Commit::new(&self.git, &head)?, &[])),
            None => None,
        };
        let (names, obstacles) =
            plan.map_or((checking.given.clone(), Vec::new()), |it| (it.names(), it.obstacles));
        if names.is_empty() {
            let none_found = vec!["none found in the scripts or in CI. --check names one".into()];
            return Ok(if obstacles.is_empty() { none_found } else { obstacles });
        }
        let layers = match checking.jail()? {
            Some(jail) => {
                checking.conditions.require_safe_layout(self.git.root(), self.home.path())?;
                describe(jail)
            }
            None => "UNCONFINED".to_owned(),
        };
        Ok([format!("{}: {layers}", list(names))].into_iter().chain(obstacles).collect())
    }

    /// The checks that have not run, as they are now, for `review` on `head`.
    pub(super) fn checks_due(
        &self,
        review: &Review,
        changes: &[Change],
        head: &str,
    ) -> Result<Option<Plan>> {
        let Some(checking) = &self.settings.checking else { return Ok(None) };
        let plan = checking.plan(&Commit::new(&self.git, head)?, changes);
        Ok((review.base != head || review.planned != plan.names() || plan.checks.is_empty())
            .then_some(plan))
    }

    pub(super) fn has_checks_due(
        &self,
        review: &Review,
        changes: &[Change],
        head: &str,
    ) -> Result<bool> {
        Ok(self.checks_due(review, changes, head)?.is_some_and(|plan| !plan.checks.is_empty()))
    }
}

impl Review {
    /// For one that is valid. If `plan` has no check, it goes on waiting for a person. Otherwise
    /// it keeps any earlier results until it has new ones.
    pub(super) fn await_checks(&mut self, plan: &Plan) {
        self.warn_of_obstacles(&plan.obstacles);
        self.planned.clear();
        if plan.checks.is_empty() {
            self.checks.clear();
            return self.set_pending();
        }
        let names = list(plan.names().iter().map(|name| format!("`{name}`")));
        let reason = format!("It passed validation, and is being checked with {names}.");
        self.set_state(
            State::Checking,
            reason,
            "Ask again in a while. A person decides after that.",
        );
    }

    /// Whether the results that it has are for another commit than `head`, or are being replaced.
    pub(super) fn has_outdated_checks(&self, head: &str) -> bool {
        !self.checks.is_empty()
            && (self.state == State::Checking
                || (self.state == State::Pending && self.base != head))
    }

    /// Also drops the warnings of earlier checks.
    fn warn_of_obstacles(&mut self, obstacles: &[String]) {
        self.warnings.retain(|it| ![WENT_BADLY, NOT_RUN].contains(&&*it.code));
        let warnings =
            obstacles.iter().map(|text| Warning::new(NOT_RUN, &RelPath::root(), text.clone()));
        self.warnings.splice(..0, warnings);
    }
}
