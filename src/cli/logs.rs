//! Runs a log search, and prints its answer.

use std::path::PathBuf;

use regraft_base::error::Result;
use regraft_base::workspace::Location;
use regraft_logs::Scope;
use regraft_server::engine::{Engine, Outcome, Work};

use super::confinement::ConfinementArgs;
use super::list::Found;
use super::progress_bar;
use super::terminal::{self, shell_command};

pub fn run(
    location: Location,
    work: &Work,
    logs: Vec<PathBuf>,
    confinement: &ConfinementArgs,
) -> Result<Found> {
    confinement.enter_as_dry_run(&location, &logs, None, work)?;
    let engine = Engine::one_shot(location)?.with_logs(Scope::Named(logs));
    let Outcome::Logs(answer) = progress_bar::watch(|progress| engine.run(work, None, progress))?
    else {
        unreachable!("a log search answers with logs")
    };
    let last_line = answer.more.map(|more| more.line(&[shell_command(["--cursor", &more.cursor])]));
    terminal::print(&(answer.text + &last_line.unwrap_or_default()))?;
    Ok(if answer.has_match { Found::Something } else { Found::Nothing })
}
