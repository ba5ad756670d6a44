//! The process that carries a proof out, and shows how it goes.

use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use regraft_base::edit::Narrowing;
use regraft_base::error::Result;
use regraft_base::wording::{excerpt, list};
use regraft_base::workspace::Location;
use regraft_checks::remake::NotMade;
use regraft_checks::{
    Baseline, Bench, Candidate, Changes, CheckReport, Checkout, Halt, Plan, Prover, Tell, summary,
};
use regraft_host::child;
use regraft_host::sandbox::{Jail, SandboxError};

use super::{Proof, ProofError, Task};
use crate::cli::check_view;
use crate::cli::terminal::{Page, style};

const TICK_EVERY: Duration = Duration::from_millis(120);
const MAX_STATUS_BYTES: usize = 200;

pub fn prove_for_parent() -> Result<()> {
    child::answer(|task| Ok(prove(&task).map_err(NotMade::from)))
}

fn prove(Task { order, given, conditions }: &Task) -> Result<Option<Proof>> {
    let start = Instant::now();
    let deadline = start.checked_add(conditions.total_time_limit);
    let whole = order.make(&Narrowing::default())?;
    if whole.changes.is_empty() {
        return Ok(None);
    }
    let location = Location::given(&order.workspace, order.git.clone())?;
    let checkout = Checkout::of(&location)?;
    let plan = Plan::new(&checkout, given, &location.prefix, &whole.changes.paths());
    show_plan(&plan);
    require_checks(plan.checks.len(), &plan.obstacles)?;
    let jail = conditions
        .is_confined
        .then(Jail::new)
        .transpose()
        .map_err(SandboxError::UnconfinedCheck)?;
    let store =
        tempfile::Builder::new().prefix("regraft-proof-").tempdir().map_err(SandboxError::Start)?;
    let bench = Bench::new(&checkout, &plan, conditions, jail.as_ref(), store.path())?;

    let (display, tell) = display();
    let error = |halt| match halt {
        Halt::Failed(error) => error,
        Halt::OutOfTime | Halt::Abandoned => {
            ProofError::OutOfTime(conditions.total_time_limit.as_secs()).into()
        }
    };
    let mut baseline = Baseline::measure(&bench, &plan.checks, deadline, &tell).map_err(error)?;
    let not_run = [plan.obstacles.clone(), baseline.drop_endless()].concat();
    let (can_tell, baseline_seconds) = (baseline.can_tell(), baseline.seconds());
    let mut prover = Prover::new(&bench, baseline, tell);
    prover.deadline = deadline;
    let show = |reports: &[CheckReport], with_patch| {
        display.finish_and_clear();
        let mut page = Page::for_stderr();
        reports.iter().for_each(|report| check_view::report(report, with_patch, &mut page));
        page.end_line();
        page.print_to_stderr();
    };
    if !can_tell {
        let reports = prover.reports(&Candidate { changes: Changes::NONE, ..whole });
        require_checks(reports.len(), &not_run)?;
        show(&reports, false);
        return Err(ProofError::NothingPasses.into());
    }

    let Some(narrowed) = prover.narrow(whole.clone(), &|it| order.make(it)).map_err(error)? else {
        let mut reports = prover.reports(&whole);
        reports.retain(|report| report.worse.is_some());
        show(&reports, true);
        return Err(ProofError::Worse(summary(&reports, "").trim_end_matches('.').into()).into());
    };
    if narrowed.is_cut_short && narrowed.candidate.changes.is_empty() {
        return Err(ProofError::OutOfTime(start.elapsed().as_secs()).into());
    }
    Ok(Some(Proof {
        checks: prover.reports(&narrowed.candidate),
        patch_id: narrowed.candidate.id,
        not_run,
        narrowing: narrowed.narrowing,
        files_before: whole.leeway.files.len(),
        is_cut_short: narrowed.is_cut_short,
        seconds: start.elapsed().as_secs_f64(),
        baseline_seconds,
    }))
}

fn require_checks(count: usize, obstacles: &[String]) -> std::result::Result<(), ProofError> {
    match (count, obstacles) {
        (0, []) => Err(ProofError::NoChecks),
        (0, _) => Err(ProofError::CannotRun { obstacles: obstacles.join(" ") }),
        _ => Ok(()),
    }
}

fn show_plan(plan: &Plan) {
    let mut page = Page::for_stderr();
    for (name, label) in
        plan.names().iter().zip(std::iter::once("Checks").chain(std::iter::repeat("")))
    {
        page.styled(style::STRONG, &format!("{label:<10}")).line(name);
    }
    if !plan.passed_over.is_empty() {
        page.styled(style::STRONG, "Never run ").line(&list(&plan.passed_over));
    }
    page.print_to_stderr();
}

/// A line that changes on a terminal, and elsewhere one for each run. It goes with its last copy.
fn display() -> (ProgressBar, Tell) {
    let style =
        ProgressStyle::with_template("{spinner} {elapsed:>3} {wide_msg}").expect("it is valid");
    let bar = ProgressBar::new_spinner().with_style(style);
    bar.enable_steady_tick(TICK_EVERY);
    let shown = bar.clone();
    let tell = move |check: &str| {
        let status = format!("Running {}", excerpt(check, MAX_STATUS_BYTES));
        if io::stderr().is_terminal() {
            return shown.set_message(status);
        }
        let mut page = Page::for_stderr();
        page.line(&status);
        page.print_to_stderr();
    };
    (bar, Arc::new(tell))
}
