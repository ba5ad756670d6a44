//! nyc, istanbul and the older taps count lines through a hook on `require`, which an import never
//! meets: they would report 0%. c8 asks V8 instead, and takes nearly the same options.
//!
//! ```jsonc
//! "test": "nyc --lines 95 mocha"   // "c8 --lines 95 mocha", or no file converts
//! ```

mod command;
mod hints;
mod settings;

use regraft_base::edit::{Code, Level, RelPath};
use regraft_js::graph::ModuleId;
use regraft_js::tools::coverage::{Action, Coverage};

use super::Tool;
use super::hooks::compiled_scripts;
use crate::esm::constraints::{Constraint, Install};
use crate::esm::conventions::is_for_development;
use crate::esm::findings::Remark;
use crate::esm::follow_up::FollowUp;
use crate::esm::installs;
use crate::esm::plan::Plan;
use crate::esm::rules::{Rule, Stage};
use crate::esm::survey::{Survey, names_any};
use crate::esm::target::Feature;

pub const COVERAGE_HOOK: Code = Code {
    name: "coverage-hook",
    level: Level::Left,
    meaning: "nyc, istanbul or a tap before 18 counts its package's coverage, and would find 0% in \
              ES modules. c8 is not installed, or cannot take over for the reason given",
    next_step: "Install c8, and remove any obstacle that the finding names. Then migrate again.",
};

pub const NOW_C8: Code = Code {
    name: "now-c8",
    level: Level::Note,
    meaning: "c8 now counts the coverage, with the same thresholds. It counts every line and not \
              every statement, so the figures shift a little",
    next_step: "Nothing.",
};

pub const TOOL: Tool = Tool {
    rules: &[Rule::on_plan(Stage::Settled, check).with_codes(&[COVERAGE_HOOK])],
    codes: &[NOW_C8],
    edit_any_module: hints::translate,
    edit_command: command::edit_script,
    edit_settings,
    ..Tool::NONE
};

/// It comes last, so that c8 is only asked for where that frees a file.
fn check(plan: &mut Plan<'_>) {
    let survey = plan.survey;
    for coverage in &survey.coverage {
        let Some(counter) = coverage.calls().next().map(|call| call.counter.name()) else {
            continue;
        };
        if goes_on_counting(survey, coverage) {
            continue;
        }
        let why = match obstacle(survey, coverage) {
            Some(obstacle) => format!("c8 cannot take over: {obstacle}"),
            None if !measures(coverage) || has_c8(survey, coverage) => {
                continue;
            }
            None => {
                ask_for_c8(plan, coverage);
                "c8 is not installed".to_owned()
            }
        };
        let reason = format!("{counter} would find 0% coverage in ES modules, and {why}.");
        let remark = Remark::new(&COVERAGE_HOOK, 0, reason);
        for id in survey.own_modules(coverage.package) {
            plan.stay_commonjs(id, || remark.clone());
        }
    }
}

/// The files that another install would free need c8 as well.
fn ask_for_c8(plan: &mut Plan<'_>, coverage: &Coverage) {
    let package = coverage.package;
    let is_recent = plan.survey.targets[package].has(Feature::ImportAttributes);
    let spec = if is_recent { "c8@10" } else { "c8@8" }.to_owned();
    let why = "it counts the coverage of ES modules";
    let install = Install { package, spec, why, lifts: Vec::new() };
    let needs_others = || installs::wanted(plan).iter().any(|other| other.package == package);
    if !plan.installs.contains(&install) && (switches(plan, coverage) || needs_others()) {
        plan.installs.push(install);
    }
}

fn folder<'a>(survey: &Survey<'a>, coverage: &Coverage) -> &'a RelPath {
    &survey.graph.package(coverage.package).folder
}

/// One that is only there for another package's sake may be gone after the next install.
fn has_c8(survey: &Survey<'_>, coverage: &Coverage) -> bool {
    let manifest = folder(survey, coverage).child("package.json");
    survey.graph.owners_of(&manifest).any(|owner| owner.manifest.depends_on("c8").is_some())
}

/// With `nyc report` alone, the counts come from somewhere else.
fn measures(coverage: &Coverage) -> bool {
    coverage.calls().any(|call| matches!(call.action, Action::Measure(_)))
}

fn obstacle(survey: &Survey<'_>, coverage: &Coverage) -> Option<String> {
    let own = folder(survey, coverage);
    if !measures(coverage) {
        let is_inside = |other: &Coverage| folder(survey, other).is_within(own) && measures(other);
        let is_unread = coverage.elsewhere.iter().any(|(_, call)| call.action == Action::Other);
        return if survey.coverage.iter().any(is_inside) {
            Some("the counts of several packages are merged".into())
        } else {
            is_unread.then(|| "a command line is not understood".into())
        };
    }
    // rewire puts code in front of a file's own, and V8's offsets then point at the wrong lines.
    let rewires =
        || survey.graph.inside(own).any(|id| names_any(survey.graph.module(id), &["rewire"]));
    coverage
        .calls()
        .find_map(|call| command::line_for(call).err())
        .or_else(|| settings::obstacle(survey, coverage))
        .or_else(|| {
            (has_thresholds(coverage) && rewires())
                .then(|| "it miscounts the files that rewire loads".into())
        })
}

pub fn has_thresholds(coverage: &Coverage) -> bool {
    coverage.settings.options.get("check-coverage").is_some_and(|it| it == true)
        || coverage.calls().any(|call| {
            call.action == Action::Check
                || call.flags.iter().any(|flag| matches!(&*flag.name, "check-coverage" | "100"))
        })
}

/// If c8 could not take over, [`check`] has seen to it that nothing converts.
fn switches(plan: &Plan<'_>, coverage: &Coverage) -> bool {
    let converts = |id: ModuleId| plan.converts(id) && !plan.has(id, Constraint::AnyFormat);
    measures(coverage)
        && !goes_on_counting(plan.survey, coverage)
        && plan.survey.own_modules(coverage.package).any(converts)
}

/// A hook goes on compiling all that it counts to CommonJS.
fn goes_on_counting(survey: &Survey<'_>, coverage: &Coverage) -> bool {
    let Some(hooked) = survey.runners.of_package(coverage.package) else { return false };
    let compiled = compiled_scripts(survey, hooked);
    let is_counted_script = |id: &ModuleId| {
        !compiled.contains(id)
            && !survey.graph.module(*id).is_compiled()
            && !is_for_development(survey.path_in_package(*id))
    };
    let tests = survey.own_modules(coverage.package).filter(|id| survey.is_test(*id));
    let tests: Vec<_> = tests.collect();
    hooked.runs_tests
        && !tests.iter().any(|id| survey.runners.runs_as_module(*id))
        && !survey.reach(tests).iter().any(is_counted_script)
}

fn edit_settings(out: &mut FollowUp<'_>) {
    let plan = out.plan;
    settings::follow_renames(out);
    for coverage in plan.survey.coverage.iter().filter(|it| switches(plan, it)) {
        command::edit_files(out, coverage);
        let unused = settings::hand_over(out, coverage);
        let mut reason = "c8 now counts the coverage.".to_owned();
        if !unused.is_empty() {
            reason += &format!(" No longer needed: {}.", unused.join(", "));
        }
        let manifest = folder(plan.survey, coverage).child("package.json");
        out.report(&manifest, Remark::new(&NOW_C8, 0, reason));
    }
}
