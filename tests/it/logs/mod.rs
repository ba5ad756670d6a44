//! `log_search` and `regraft logs`.

mod answers;
mod files;
mod formats;
mod server;
mod times;

use crate::support::{Project, Run, RunExt};

/// Checks the budget.
fn logs(project: &Project, arguments: &[&str]) -> Run {
    let run = project.regraft(&["logs"]).args(arguments).run();
    assert!(run.stdout.len() <= 2048, "{} bytes: {}", run.stdout.len(), run.stdout);
    run
}

/// The answer about one log.
#[track_caller]
fn ask(log: impl AsRef<[u8]>, arguments: &[&str]) -> String {
    let project = Project::new(&[]);
    project.write("a.log", log);
    logs(&project, &[arguments, &["a.log"]].concat()).success().stdout
}

/// Lines that differ in more than their numbers.
fn word(number: usize) -> String {
    number.to_string().bytes().map(|digit| char::from(digit - b'0' + b'a')).collect()
}
