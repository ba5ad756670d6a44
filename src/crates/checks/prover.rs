//! Compares the checks with a patch and without it, and tells a failure from bad luck.
//!
//! A check that has once been as good with a patch as without it has shown that the patch allows
//! that. So only a failure is ever doubted, and run again.

use std::path::Path;
use std::time::{Duration, Instant};

use regraft_base::error::{Error, Result};
use regraft_base::patch::PatchId;
use regraft_base::wording::count;
use regraft_host::sandbox::Limit;
use regraft_js::tools::checks::Check;
use rustc_hash::FxHashMap;

use crate::baseline::{with_circumstance, with_prerequisites};
use crate::reading::Observed;
use crate::regression::Regression;
use crate::{Baseline, Bench, Candidate, Changes, CheckReport, Conditions, Tell};

/// A check that fails every other time fails this often in a row once in 64 patches.
pub(crate) const FAILURES_TO_BELIEVE: usize = 6;
/// Beyond one repeat, a failure is doubted only for this long.
const DOUBT_SECONDS: f64 = 20.0;
/// With a patch that can be narrowed, a check is taken to hang after this many times its usual time.
const HANGS_AFTER_TIMES: f64 = 10.0;
const HANGS_AFTER_AT_LEAST: Duration = Duration::from_secs(60);

pub(crate) trait Runner {
    fn conditions(&self) -> &Conditions;
    fn repository(&self) -> &Path;
    /// In one copy, each within its time. None runs after one that was stopped at a limit.
    fn run(
        &self,
        changes: &Changes,
        checks: &[(&Check, Duration)],
        tell: &Tell,
    ) -> Result<Vec<Observed>>;
    fn passes_with_nothing_hidden(
        &self,
        checks: &[(&Check, Duration)],
        tell: &Tell,
    ) -> Result<Vec<bool>>;
}

/// Why a proof has ended early.
#[derive(Debug)]
pub enum Halt {
    OutOfTime,
    /// Nobody waits for it any more.
    Abandoned,
    Failed(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// The runs of one check with one patch.
pub(crate) struct Tried {
    /// The first that was no worse, or else the latest.
    pub run: Observed,
    pub regression: Option<Regression>,
    pub times: usize,
    seconds: f64,
}

pub struct Prover<'a> {
    pub(crate) runner: &'a dyn Runner,
    pub(crate) baseline: Baseline,
    pub(crate) tell: Tell,
    pub deadline: Option<Instant>,
    pub is_wanted: &'a dyn Fn() -> bool,
    tried: FxHashMap<(PatchId, usize), Tried>,
    /// For each check, with any patch or none.
    pub(crate) runs: Vec<usize>,
    pub(crate) is_flaky: Vec<bool>,
}

impl<'a> Prover<'a> {
    pub fn new(bench: &'a Bench<'a>, baseline: Baseline, tell: Tell) -> Self {
        Self::with(bench, baseline, tell)
    }

    pub(crate) fn with(runner: &'a dyn Runner, baseline: Baseline, tell: Tell) -> Self {
        let (runs, is_flaky) = baseline.runs.iter().map(|it| (1 + it.repeats, it.is_flaky)).unzip();
        let tried = FxHashMap::default();
        Self { runner, baseline, tell, deadline: None, is_wanted: &|| true, tried, runs, is_flaky }
    }

    /// Runs what has not run with `candidate` yet. Returns the first check that is worse with it.
    pub fn first_worse(
        &mut self,
        candidate: &Candidate,
    ) -> std::result::Result<Option<usize>, Halt> {
        if candidate.changes.is_empty() {
            return Ok(None);
        }
        let all = 0..self.baseline.checks.len();
        let due: Vec<_> =
            all.clone().filter(|index| self.tried(candidate, *index).is_none()).collect();
        self.run(candidate, &due)?;
        // With a search to follow, this leaves it most of the runs that it may take.
        let halvings = candidate.leeway.files.len().next_power_of_two().ilog2() as usize;
        let times = 11_usize.saturating_sub(halvings).clamp(2, FAILURES_TO_BELIEVE);
        for index in all {
            self.doubt(candidate, index, times)?;
            if self.regression(candidate, index).is_some() {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    /// One for each check that has run with `candidate`, or with none for an empty one.
    pub fn reports(&self, candidate: &Candidate) -> Vec<CheckReport> {
        let report = |index: usize| {
            let (tried, before) = (self.tried(candidate, index), &self.baseline.runs[index]);
            let after =
                tried.map(|it| &it.run).or(candidate.changes.is_empty().then_some(before))?;
            let name = self.baseline.checks[index].name();
            let mut report =
                CheckReport::new(name, before, after, tried.and_then(|it| it.regression.as_ref()));
            report.is_confined = self.runner.conditions().is_confined;
            (report.is_flaky, report.runs) = (self.is_flaky[index], self.runs[index]);
            report.needs_hidden = self.baseline.needs_hidden[index] && !after.passed();
            if report.needs_hidden && report.hidden.is_empty() {
                report.hidden.clone_from(&before.also_hidden);
            }
            Some(report)
        };
        (0..self.baseline.checks.len()).filter_map(report).collect()
    }

    pub(crate) fn tried(&self, candidate: &Candidate, index: usize) -> Option<&Tried> {
        self.tried.get(&(candidate.id.clone(), index))
    }

    pub(crate) fn regression(&self, candidate: &Candidate, index: usize) -> Option<&Regression> {
        self.tried(candidate, index)?.regression.as_ref()
    }

    /// Whether one check is no worse with `candidate`.
    pub(crate) fn allows(
        &mut self,
        candidate: &Candidate,
        index: usize,
    ) -> std::result::Result<bool, Halt> {
        if !candidate.changes.is_empty() && self.tried(candidate, index).is_none() {
            self.run(candidate, &[index])?;
        }
        self.doubt(candidate, index, 1)?;
        Ok(self.regression(candidate, index).is_none())
    }

    /// Runs a check that is worse again, until it has been so that many `times`, or is not.
    pub(crate) fn doubt(
        &mut self,
        candidate: &Candidate,
        index: usize,
        times: usize,
    ) -> std::result::Result<(), Halt> {
        while let Some(Tried { run, regression: Some(regression), times: so_far, seconds }) =
            self.tried(candidate, index)
        {
            let is_enough = match self.is_flaky[index] {
                true => *so_far >= FAILURES_TO_BELIEVE,
                false => *so_far >= times || (*so_far > 1 && seconds - run.seconds > DOUBT_SECONDS),
            };
            if is_enough || regression.is_certain() || run.limit.is_some() {
                break;
            }
            self.run(candidate, &[index])?;
        }
        Ok(())
    }

    fn run(&mut self, candidate: &Candidate, wanted: &[usize]) -> std::result::Result<(), Halt> {
        if !(self.is_wanted)() {
            return Err(Halt::Abandoned);
        }
        let (most, files) = (self.runner.conditions().time_limit, candidate.leeway.files.len());
        let limit = |index: usize| {
            let usual =
                Duration::from_secs_f64(self.baseline.runs[index].seconds * HANGS_AFTER_TIMES);
            if files == 0 { most } else { usual.max(HANGS_AFTER_AT_LEAST).min(most) }
        };
        let is_repeat = wanted.iter().all(|index| self.tried(candidate, *index).is_some());
        let again = if is_repeat { ", again" } else { "" };
        let circumstance = match files {
            0 => format!("with the patch{again}"),
            _ => format!("with {} converted{again}", count(files, "file")),
        };
        let tell = with_circumstance(&self.tell, &circumstance);
        let checks = &self.baseline.checks;
        for (index, run) in
            run_each(self.runner, &candidate.changes, checks, wanted, &limit, self.deadline, &tell)?
        {
            self.runs[index] += 1;
            let regression = Regression::between(&self.baseline.runs[index], &run);
            let mut latest = Tried { seconds: run.seconds, times: 1, run, regression };
            let key = (candidate.id.clone(), index);
            if let Some(earlier) = self.tried.remove(&key) {
                if let Some(first) = &earlier.regression {
                    latest.regression = latest.regression.and_then(|it| it.persisting(first));
                }
                self.is_flaky[index] |= earlier.regression.is_some() != latest.regression.is_some();
                let (times, seconds) = (earlier.times + 1, earlier.seconds + latest.seconds);
                latest = Tried {
                    times,
                    seconds,
                    ..if earlier.regression.is_none() { earlier } else { latest }
                };
            }
            self.tried.insert(key, latest);
        }
        Ok(())
    }
}

/// Runs the `wanted` checks after their prerequisites, and goes on after one that passes a limit.
pub(crate) fn run_each(
    runner: &dyn Runner,
    changes: &Changes,
    checks: &[Check],
    wanted: &[usize],
    limit: &dyn Fn(usize) -> Duration,
    deadline: Option<Instant>,
    tell: &Tell,
) -> std::result::Result<Vec<(usize, Observed)>, Halt> {
    let (mut done, mut due) = (Vec::<(usize, Observed)>::new(), wanted.to_vec());
    while !due.is_empty() {
        let left =
            deadline.map_or(Duration::MAX, |it| it.saturating_duration_since(Instant::now()));
        if left.is_zero() {
            return Err(Halt::OutOfTime);
        }
        let mut order = with_prerequisites(checks, &due);
        order.retain(|index| done.iter().all(|(at, run)| at != index || run.limit.is_none()));
        let jobs: Vec<_> =
            order.iter().map(|index| (&checks[*index], limit(*index).min(left))).collect();
        for (index, run) in order.into_iter().zip(runner.run(changes, &jobs, tell)?) {
            if matches!(run.limit, Some(Limit::Time { .. })) && left < limit(index) {
                return Err(Halt::OutOfTime);
            }
            due.retain(|it| *it != index);
            done.push((index, run));
        }
    }
    Ok(done)
}
