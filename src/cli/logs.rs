//! Runs a log search, and prints its answer.

use std::path::PathBuf;

use clap::Args;
use regraft_base::error::Result;
use regraft_base::workspace::Location;
use regraft_logs::Scope;
use regraft_server::engine::{Engine, Outcome, Work};

use super::confinement::ConfinementArgs;
use super::list::Found;
use super::terminal::{self, Page, shell_command};
use super::{json, progress_bar};

#[derive(Debug, Args)]
pub struct LogsArgs {
    /// Print all the groups as one JSON document
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    confinement: ConfinementArgs,
}

pub fn run(
    location: Location,
    mut work: Work,
    logs: Vec<PathBuf>,
    args: &LogsArgs,
) -> Result<Found> {
    if let Work::LogSearch(options) = &mut work {
        options.wants_data = args.json;
    }
    let logs: Vec<_> = logs.into_iter().flat_map(expanded).collect();
    args.confinement.enter_as_dry_run(&location, &logs, None, &work)?;
    let engine = Engine::one_shot(location)?.with_logs(Scope::Named(logs));
    let Outcome::Logs(answer) = progress_bar::watch(|progress| engine.run(&work, None, progress))?
    else {
        unreachable!("a log search answers with logs")
    };
    if let Some(data) = answer.data.filter(|_| args.json) {
        let mut page = Page::for_stdout();
        json::logs(data, &mut page);
        terminal::print(page.as_str())?;
    } else {
        let last_line =
            answer.more.map(|more| more.line(&[shell_command(["--cursor", &more.cursor])]));
        terminal::print(&(answer.text + &last_line.unwrap_or_default()))?;
    }
    Ok(if answer.has_match { Found::Something } else { Found::Nothing })
}

/// A glob that matches nothing stays as it is, to be named as missing.
fn expanded(path: PathBuf) -> Vec<PathBuf> {
    let pattern = path.to_str().filter(|_| !path.exists());
    let found: Vec<_> = pattern.into_iter().flat_map(glob::glob).flatten().flatten().collect();
    if found.is_empty() { vec![path] } else { found }
}
