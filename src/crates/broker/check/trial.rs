//! Runs the checks of one patch, and says what follows for it.

use std::sync::Arc;
use std::time::Instant;

use regraft_base::edit::RelPath;
use regraft_base::threads::lock;
use regraft_checks::{
    Baseline, Bench, Candidate, Changes, CheckReport, FileEdit, Halt, Prover, Tell,
};
use sha2::{Digest, Sha256};

use super::commit::Commit;
use super::narrowing::Successor;
use super::{Checking, FLAGS_OWNER, WENT_BADLY};
use crate::Broker;
use crate::record::{Change, Content, Review, Warning};
use crate::validate::Code;

const ALLOW_AND_RETRY: &str = "Ask a person to start the broker with --allow-read for each file \
    that the check needs, and then to run `regraft broker retry`.";

/// How the checks went with one patch.
#[derive(Clone)]
pub struct Results {
    planned: Vec<String>,
    obstacles: Vec<String>,
    reports: Vec<CheckReport>,
}

impl Broker {
    /// Takes no turn, since it may take minutes. It changes `review`, and the caller stores that.
    pub(super) fn try_out(
        &self,
        checking: &Checking,
        review: &mut Review,
        content: &Content,
        is_wanted: &dyn Fn() -> bool,
    ) -> Result<Option<Successor>, Halt> {
        let commit = Commit::new(&self.git, &review.base)?;
        let plan = checking.plan(&commit, &content.changes);
        if plan.checks.is_empty() {
            review.await_checks(&plan);
            return Ok(None);
        }
        let jail = checking.jail().map_err(|error| Halt::Failed(error.into()))?;
        let mut bench = Bench::new(&commit, &plan, &checking.conditions, jail, self.home.path())?;
        bench.live = Some(&checking.live);
        let (id, number, running) = (review.id.clone(), review.number, checking.running.clone());
        let tell: Tell = Arc::new(move |check| {
            tracing::info!("checking {id}: {check}");
            *lock(&running) = Some((number, check.to_owned()));
        });

        let hash = format!("{:x}", Sha256::digest(commit.hash.clone() + &bench.fingerprint()));
        let known = self.home.open_store()?.baseline(&hash);
        let mut baseline =
            known.map_or_else(|| Baseline::measure(&bench, &plan.checks, None, &tell), Ok)?;
        self.take_turn(|turn| turn.store.keep_baseline(&hash, &baseline))?;
        let mut obstacles = plan.obstacles.clone();
        if checking.given.is_empty() {
            obstacles.extend(baseline.drop_endless());
        }

        let origin = self.origin_of(review)?;
        let leeway = origin.as_ref().map(|it| it.leeway.clone()).unwrap_or_default();
        let edits = content.changes.iter().map(|change| edit(change, content)).collect();
        let candidate = Candidate { id: review.id.clone(), changes: Changes::Files(edits), leeway };
        let mut prover = Prover::new(&bench, baseline, tell);
        prover.is_wanted = is_wanted;
        let is_worse = prover.first_worse(&candidate)?.is_some();
        let results =
            Results { planned: plan.names(), obstacles, reports: prover.reports(&candidate) };
        review.set_results(results.clone(), checking);
        let Some(origin) = origin.filter(|_| is_worse) else { return Ok(None) };

        self.tell_of_narrowing(review)?;
        prover.deadline = Some(Instant::now() + checking.conditions.total_time_limit);
        let narrowed = origin.narrow(&mut prover, candidate, review)?;
        Ok(narrowed.map(|it| {
            Successor::new(Results { reports: prover.reports(&it.candidate), ..results }, it)
        }))
    }
}

fn edit(change: &Change, content: &Content) -> FileEdit {
    FileEdit {
        from: change.old.as_ref().map(|old| old.path.clone()),
        to: change.new.as_ref().map(|new| new.path.clone()),
        executable: change.new.as_ref().is_some_and(|new| new.executable),
        bytes: change.alters_bytes().then(|| content.texts(change)[1].to_vec()),
    }
}

impl Review {
    /// A failure that was there before does not refuse the patch, unless the broker has brought it
    /// about by hiding a file from a check that a person has asked for.
    pub(super) fn set_results(&mut self, results: Results, checking: &Checking) {
        self.warn_of_obstacles(&results.obstacles);
        (self.planned, self.checks) = (results.planned, results.reports);
        if self.checks.iter().any(CheckReport::is_broken) {
            return Code::CheckFailed.because(self.outcome()).apply_to(self);
        }
        if !checking.given.is_empty() && self.checks.iter().any(|it| it.needs_hidden) {
            Code::CheckFailed.because(self.outcome()).apply_to(self);
            self.next_step = ALLOW_AND_RETRY.into();
            return;
        }
        let bad =
            self.checks.iter().filter(|it| it.worse.is_none() && (!it.is_good() || it.is_flaky));
        let warnings: Vec<_> = bad
            .map(|it| Warning::new(WENT_BADLY, &RelPath::root(), it.outcome(FLAGS_OWNER)))
            .collect();
        self.warnings.splice(..0, warnings);
        self.set_pending();
    }
}
