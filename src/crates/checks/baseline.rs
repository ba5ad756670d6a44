//! How the checks go without a patch.

use std::mem;
use std::sync::Arc;
use std::time::{Duration, Instant};

use regraft_host::sandbox::Limit;
use regraft_js::tools::checks::{Check, Kind};
use serde::{Deserialize, Serialize};

use crate::prover::{Halt, Runner, run_each};
use crate::reading::{Failure, FailureKind, Observed};
use crate::{Bench, Changes, Tell};

/// A failure is doubted for this long, and that of a test at least once.
const DOUBT_SECONDS: f64 = 20.0;
const MOST_REPEATS: usize = 4;
const LOAD_WITHIN: Duration = Duration::from_secs(20);

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Baseline {
    pub(crate) checks: Vec<Check>,
    pub(crate) runs: Vec<Observed>,
    /// For each, whether it fails only for lack of a hidden file.
    pub(crate) needs_hidden: Vec<bool>,
}

impl Baseline {
    pub fn measure(
        bench: &Bench<'_>,
        checks: &[Check],
        deadline: Option<Instant>,
        tell: &Tell,
    ) -> Result<Self, Halt> {
        Self::with(bench, checks, deadline, tell)
    }

    pub(crate) fn with(
        runner: &dyn Runner,
        checks: &[Check],
        deadline: Option<Instant>,
        tell: &Tell,
    ) -> Result<Self, Halt> {
        let tell = &with_circumstance(tell, "without the patch");
        let limit = runner.conditions().time_limit;
        let run = |checks: &[Check], wanted: &[usize]| {
            run_each(
                runner,
                &Changes::NONE,
                checks,
                wanted,
                &|index| if checks[index].loads_output() { limit.min(LOAD_WITHIN) } else { limit },
                deadline,
                tell,
            )
        };
        let mut table: Vec<(Check, Option<Observed>)> =
            checks.iter().map(|it| (it.clone(), None)).collect();
        loop {
            let (checks, runs): (Vec<_>, Vec<_>) = table.iter().cloned().unzip();
            let due: Vec<_> = (0..runs.len()).filter(|index| runs[*index].is_none()).collect();
            if due.is_empty() {
                break;
            }
            for (index, observed) in run(&checks, &due)? {
                table[index].1.get_or_insert(observed);
            }
            // After a part that fails, the rest of a script has not run.
            let apart = |(check, run): (Check, Option<Observed>)| match &run {
                Some(run) if !run.passed() && !check.parts.is_empty() => {
                    check.parts.into_iter().map(|part| (part, None)).collect()
                }
                _ => vec![(check, run)],
            };
            table = table.into_iter().flat_map(apart).collect();
        }
        // A program that cannot even be loaded without its arguments is no news to anyone.
        table.retain(|(check, run)| {
            !check.loads_output() || run.as_ref().is_some_and(Observed::passed)
        });
        let (checks, mut runs): (Vec<_>, Vec<_>) =
            table.into_iter().filter_map(|(it, run)| Some((it, run?))).unzip();

        loop {
            let doubtful: Vec<_> =
                (0..runs.len()).filter(|index| is_doubtful(&runs[*index])).collect();
            if doubtful.is_empty() {
                break;
            }
            for (index, again) in run(&checks, &doubtful)? {
                runs[index] = better(mem::take(&mut runs[index]), again);
            }
        }
        let needs_hidden = needs_hidden(runner, &checks, &runs, limit, deadline, tell)?;
        Ok(Self { checks, runs, needs_hidden })
    }

    /// Drops the checks that ran out of time, as each patch would wait for them in vain. Returns a
    /// sentence for each.
    pub fn drop_endless(&mut self) -> Vec<String> {
        let mut notes = Vec::new();
        for index in (0..self.checks.len()).rev() {
            if let Some(limit @ Limit::Time { .. }) = self.runs[index].limit {
                let name = self.checks.remove(index).name();
                notes.insert(0, format!("`{name}` did not end within {limit} without the patch. --check-time-limit raises that."));
                self.runs.remove(index);
                self.needs_hidden.remove(index);
            }
        }
        notes
    }

    /// Whether any of the checks would show what a patch has broken.
    pub fn can_tell(&self) -> bool {
        self.runs.iter().any(Observed::can_tell)
    }

    /// Of one run of each.
    pub fn seconds(&self) -> f64 {
        self.runs.iter().map(|run| run.seconds).sum()
    }
}

/// A test that failed by chance would excuse a patch that really breaks it.
fn is_doubtful(run: &Observed) -> bool {
    let has_failed_test = run.failures.iter().any(|it| it.kind == FailureKind::Test);
    let is_affordable = run.seconds * (run.repeats + 1) as f64 <= DOUBT_SECONDS;
    let may_be_chance =
        !run.passed() && run.limit.is_none() && !run.failures.iter().any(Failure::is_certain);
    may_be_chance
        && run.repeats < MOST_REPEATS
        && (is_affordable || has_failed_test && run.repeats == 0)
}

/// The one that got further, with only the tests that failed both times.
fn better(first: Observed, second: Observed) -> Observed {
    let (repeats, was_flaky) = (first.repeats + 1, first.is_flaky);
    let merit = |run: &Observed| (run.passed(), run.totals.passed);
    let (mut best, other) =
        if merit(&second) > merit(&first) { (second, first) } else { (first, second) };
    let known = best.failures.len();
    if best.totals.passed.is_some() && other.totals.passed.is_some() {
        best.failures.retain(|it| it.kind != FailureKind::Test || other.has_failure(it));
    }
    let is_flaky = was_flaky || best.passed() != other.passed() || best.failures.len() < known;
    Observed { repeats, is_flaky, ..best }
}

fn needs_hidden(
    runner: &dyn Runner,
    checks: &[Check],
    runs: &[Observed],
    limit: Duration,
    deadline: Option<Instant>,
    tell: &Tell,
) -> Result<Vec<bool>, Halt> {
    let may_need = |run: &Observed| {
        let is_lint = run.failures.iter().any(|it| it.kind == FailureKind::Problem);
        !run.passed() && !is_lint && (!run.hidden.is_empty() || !run.also_hidden.is_empty())
    };
    let failed: Vec<_> = (0..runs.len()).filter(|index| may_need(&runs[*index])).collect();
    let mut needs = vec![false; runs.len()];
    if failed.is_empty() {
        return Ok(needs);
    }
    let limit =
        deadline.map_or(limit, |it| limit.min(it.saturating_duration_since(Instant::now())));
    let order = with_prerequisites(checks, &failed);
    let jobs: Vec<_> = order.iter().map(|index| (&checks[*index], limit)).collect();
    for (index, passed) in order.into_iter().zip(runner.passes_with_nothing_hidden(&jobs, tell)?) {
        needs[index] = passed && failed.contains(&index);
    }
    Ok(needs)
}

/// `wanted`, and the checks before them whose files they may read.
pub(crate) fn with_prerequisites(checks: &[Check], wanted: &[usize]) -> Vec<usize> {
    let leaves_files_for = |earlier: &Check, later: &Check| match earlier.kind {
        Kind::Build | Kind::Other => true,
        // Such as `nyc check-coverage`.
        Kind::Test => later.kind == Kind::Other || later.command.contains("cov"),
        _ => false,
    };
    let is_needed = |index: &usize| {
        wanted.iter().any(|it| {
            it == index || (it > index && leaves_files_for(&checks[*index], &checks[*it]))
        })
    };
    (0..checks.len()).filter(is_needed).collect()
}

/// Tells of each check as "`npm test`, without the patch".
pub(crate) fn with_circumstance(tell: &Tell, circumstance: &str) -> Tell {
    let (tell, circumstance) = (tell.clone(), circumstance.to_owned());
    Arc::new(move |check| tell(&format!("`{check}`, {circumstance}")))
}
