//! `regraft logs`.

use std::path::PathBuf;

use clap::Args;
use regraft_base::error::Result;
use regraft_base::workspace::Location;
use regraft_logs::{Options, Scope};
use regraft_server::engine::{Engine, Outcome, Request};

use super::confinement::ConfinementArgs;
use super::list::Found;
use super::progress_bar;
use super::terminal::{self, shell_command};

const EXAMPLES: &str = "\
Examples:
  regraft logs 'why did the build fail' ci.log
  regraft logs ECONNREFUSED /var/log/shop --since 2h
  regraft logs '/took \\d{4,}ms/' app.log app.log.1.gz
  regraft logs timeout app.log --cursor app.log:5120
  npm test 2>&1 | regraft logs 'which tests failed' -";

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub struct LogsArgs {
    /// Words, an error message, a question or a /regex/
    query: String,
    /// Log files, folders of them, or - for stdin
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Leave out what is older: 2026-03-01, 2026-03-01T14:30:00Z, 14:30, or an age such as 2h
    #[arg(long, value_name = "TIME")]
    since: Option<String>,
    /// Leave out what is newer
    #[arg(long, value_name = "TIME")]
    until: Option<String>,
    /// A cursor from the last answer for more groups, or a FILE:LINE for the lines around it
    #[arg(long, allow_hyphen_values = true)]
    cursor: Option<String>,
    /// The project that stack frames are looked up in
    #[arg(long, value_name = "DIR", default_value = ".")]
    workspace: PathBuf,
    #[command(flatten)]
    confinement: ConfinementArgs,
}

pub fn run(args: &LogsArgs) -> Result<Found> {
    let location = Location::find(&args.workspace)?;
    let LogsArgs { query, since, until, cursor, .. } = args;
    let (query, since, until, cursor) =
        (query.clone(), since.clone(), until.clone(), cursor.clone());
    let request = Request::Logs(Options { query, path: None, since, until, cursor });

    args.confinement.enter_as_dry_run(&location, &args.paths, None)?;
    let engine = Engine::one_shot(location)?.with_logs(Scope::Named(args.paths.clone()));
    let Outcome::Logs(answer) =
        progress_bar::watch(|progress| engine.run(&request, None, progress))?
    else {
        unreachable!("a log search answers with logs")
    };
    let last_line = answer.more.map(|more| more.line(&[shell_command(["--cursor", &more.cursor])]));
    terminal::print(&(answer.text + &last_line.unwrap_or_default()))?;
    Ok(if answer.has_match { Found::Something } else { Found::Nothing })
}
