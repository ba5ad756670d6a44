use std::cell::Cell;
use std::path::Path;
use std::sync::Arc;

use regraft_base::edit::Leeway;
use regraft_base::patch::PatchId;
use regraft_host::sandbox::Limits;

use super::*;
use crate::prover::Runner;
use crate::reading::Observed;
use crate::{Baseline, Check, Conditions, Tell};

const FORMS: [&str; 3] = ["a()", "b()", "unused()"];

/// A project whose check is a function of the files and forms in a patch. `None` passes.
struct Project<F> {
    check: F,
    runs: Cell<usize>,
    conditions: Conditions,
}

impl<F: Fn(&[&str], usize) -> Option<String>> Runner for Project<F> {
    fn conditions(&self) -> &Conditions {
        &self.conditions
    }

    fn repository(&self) -> &Path {
        Path::new("/repo")
    }

    fn run(&self, changes: &Changes, _: &[(&Check, Duration)], _: &Tell) -> Result<Vec<Observed>> {
        let text = if let Changes::Patch(text) = changes { text } else { "" };
        self.runs.set(self.runs.get() + 1);
        let failure = (self.check)(&text.split(' ').collect::<Vec<_>>(), self.runs.get());
        Ok(vec![Observed::of_text(Some(failure.is_some().into()), &failure.unwrap_or_default())])
    }

    fn passes_with_nothing_hidden(&self, _: &[(&Check, Duration)], _: &Tell) -> Result<Vec<bool>> {
        unreachable!("nothing is hidden")
    }
}

/// Holding `0.js` holds the last file too. Returns what was given up, and the number of runs.
fn narrow(files: usize, check: impl Fn(&[&str], usize) -> Option<String>) -> (Narrowing, usize) {
    let make = |narrowing: &Narrowing| {
        let is_held = |number: usize| {
            narrowing.held.contains_key(&RelPath::new(&format!("{number}.js")).unwrap())
        };
        let converted = (0..files).filter(|it| !(is_held(*it) || (*it == files - 1 && is_held(0))));
        let files: Vec<_> =
            converted.map(|it| RelPath::new(&format!("{it}.js")).unwrap()).collect();
        let forms = FORMS[..2]
            .iter()
            .filter(|it| !narrowing.without.contains_key(**it) && !files.is_empty());
        let text =
            files.iter().map(RelPath::as_str).chain(forms.copied()).collect::<Vec<_>>().join(" ");
        let leeway = Leeway { forms: FORMS.map(str::to_owned).into(), files };
        Ok(Candidate { id: PatchId::of(text.as_bytes()), changes: Changes::Patch(text), leeway })
    };
    let [time_limit, total_time_limit] = Conditions::time_limits(None, None);
    let (limits, allow_read, private) = (Limits::chosen(None, None, None), Vec::new(), Vec::new());
    let conditions =
        Conditions { time_limit, total_time_limit, limits, is_confined: true, allow_read, private };
    let (project, tell): (_, Tell) =
        (Project { check, runs: Cell::new(0), conditions }, Arc::new(|_| {}));
    let baseline =
        Baseline::with(&project, &[Check::given(&RelPath::root(), "test")], None, &tell).unwrap();
    let whole = make(&Narrowing::default()).unwrap();
    let narrowed = Prover::with(&project, baseline, tell).narrow(whole, &make).unwrap().unwrap();
    (narrowed.narrowing, project.runs.get())
}

fn held(narrowing: &Narrowing) -> Vec<&str> {
    narrowing.held.keys().map(RelPath::as_str).collect()
}

#[test]
fn one_file_among_500_is_found_within_15_runs_wherever_it_is() {
    for culprit in (1..499).step_by(31).chain([498]).map(|it| format!("{it}.js")) {
        let (narrowing, runs) =
            narrow(500, |patch, _| patch.contains(&&*culprit).then(|| "bad input".into()));
        assert_eq!((held(&narrowing), narrowing.without.len()), (vec![&*culprit], 0));
        assert!(runs <= 15, "{culprit}: {runs}");
        assert_eq!(
            narrowing.held.values().next().unwrap(),
            "With it converted, `test` failed (status 1): \"bad input\"."
        );
    }
}

#[test]
fn several_causes_are_all_found_and_no_other() {
    let (narrowing, _) = narrow(40, |patch, _| {
        ["3.js", "21.js", "22.js"].iter().any(|it| patch.contains(it)).then(String::new)
    });
    assert_eq!(held(&narrowing), ["21.js", "22.js", "3.js"]);
}

#[test]
fn a_file_that_only_holds_the_cause_with_it_is_not_held() {
    let (narrowing, _) = narrow(8, |patch, _| patch.contains(&"7.js").then(String::new));
    assert_eq!(held(&narrowing), ["7.js"]);
}

#[test]
fn a_plainer_form_comes_before_holding_a_file() {
    let (narrowing, _) =
        narrow(8, |patch, _| patch.contains(&"b()").then(|| "2.js:1:1: No b. (rule)".into()));
    assert_eq!(
        (narrowing.without.keys().collect::<Vec<_>>(), held(&narrowing)),
        (vec![&"b()".to_owned()], vec![])
    );
}

#[test]
fn a_form_and_a_file_can_both_be_to_blame() {
    let (narrowing, _) = narrow(8, |patch, _| {
        let named = patch
            .iter()
            .filter(|it| it.ends_with("js") && (patch.contains(&"a()") || **it == "5.js"));
        Some(named.map(|it| format!("{it}:1:1: Bad. (rule)\n")).collect::<String>())
            .filter(|it| !it.is_empty())
    });
    assert_eq!(
        (narrowing.without.keys().collect::<Vec<_>>(), held(&narrowing)),
        (vec![&"a()".to_owned()], vec!["5.js"])
    );
}

#[test]
fn the_files_that_the_output_names_need_no_bisection() {
    let (narrowing, runs) = narrow(500, |patch, _| {
        let first = ["17.js", "400.js"].into_iter().find(|it| patch.contains(it))?;
        Some(format!(
            "ReferenceError: a is not defined\n    at /repo/{first}:1:1\n    at /repo/2.js:1:1\n"
        ))
    });
    assert_eq!(held(&narrowing), ["17.js", "400.js"]);
    assert!(runs <= 7, "{runs}");
}

#[test]
fn a_flaky_check_costs_nothing_and_hides_no_real_cause() {
    for failures_in_a_row in 1..FAILURES_TO_BELIEVE {
        let is_unlucky = |run: usize| !(run - 1).is_multiple_of(failures_in_a_row + 1);
        let (narrowing, _) = narrow(8, |_, run| is_unlucky(run).then(|| "not ok 1 - races".into()));
        assert!(narrowing.is_empty(), "{failures_in_a_row}: {narrowing:?}");
    }
    let (narrowing, _) = narrow(8, |patch, run| match patch.contains(&"5.js") {
        true => Some("not ok 1 - loads".into()),
        false => (run % 2 == 0).then(|| "not ok 2 - races".into()),
    });
    assert_eq!(held(&narrowing), ["5.js"]);
}

#[test]
fn a_test_that_failed_by_chance_without_the_patch_does_not_excuse_it() {
    let (narrowing, _) = narrow(8, |patch, run| {
        (run <= 2 || patch.contains(&"5.js")).then(|| "not ok 1 - races\n# pass 3\n".into())
    });
    assert_eq!(held(&narrowing), ["5.js"]);
}

#[test]
fn tests_that_take_turns_at_failing_are_not_blamed_on_the_patch() {
    let (narrowing, _) = narrow(8, |patch, run| {
        let by_chance = ["a", "b", "c"][if patch.len() > 1 { run % 2 } else { 2 }];
        Some(format!("not ok 1 - {by_chance}\n# pass 3\n"))
    });
    assert!(narrowing.is_empty(), "{narrowing:?}");
}
