//! `regraft doctor`.

mod local;
mod remote;
mod stand_in;

use crate::support::Run;

/// What the check `name` printed after its name, with the remedy if there is one.
#[track_caller]
fn line(run: &Run, status: &str, name: &str) -> String {
    let start = format!("{status:9}{name:17}");
    let (_, rest) = run.stdout.split_once(&start).unwrap_or_else(|| panic!("{run:#?}"));
    let mut lines = rest.lines();
    let (found, help) = (lines.next(), lines.next().filter(|line| line.starts_with("help:")));
    found.into_iter().chain(help).collect::<Vec<_>>().join("\n")
}

/// Expects `name` to be the last check, and the only one that fails.
#[track_caller]
fn assert_fails(run: &Run, name: &str, cause: &str, remedy: &str) {
    let said = line(run, "failed", name);
    assert_eq!((run.status, &*run.stderr), (Some(1), ""), "{run:#?}");
    assert!(run.stdout.trim_end().ends_with(&said), "{run:#?}");
    assert_explains(&said, cause, remedy);
}

#[track_caller]
fn assert_warns(run: &Run, name: &str, cause: &str, remedy: &str) {
    assert_eq!(run.status, Some(0), "{run:#?}");
    assert_explains(&line(run, "warning", name), cause, remedy);
}

#[track_caller]
fn assert_explains(said: &str, cause: &str, remedy: &str) {
    let (found, help) = said.split_once("\nhelp:").expect(said);
    assert!(found.contains(cause) && help.contains(remedy), "{said}");
}
