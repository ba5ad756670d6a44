//! `regraft doctor`.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use regraft_base::error::Result;
use regraft_server::doctor::remote::Url;
use regraft_server::doctor::{Outcome, SetUp, local, remote};

use super::REFUSED;
use super::args::{BrokerDirArg, PatchDirArg, unless_empty};
use super::job_args::RedisArgs;
use super::terminal::{self, Page, Reader, style};

const EXAMPLES: &str = "\
Environment:
  REGRAFT_TOKEN  The token to send [default: for a loopback URL, the one in the state directory]

Examples:
  regraft doctor                              Check this machine and this folder
  regraft doctor http://regraft:3100/mcp      Run it where the client runs

Exit status: 0 no check failed, 1 one did, 2 bad usage.";

const STATUS_WIDTH: usize = 9;
const NAME_WIDTH: usize = 17;

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub struct DoctorArgs {
    /// The URL in the client's configuration [default: check the local set-up instead]
    url: Option<Url>,
    /// The server's workspace
    #[arg(long, value_name = "DIR", default_value = ".")]
    workspace: PathBuf,
    #[command(flatten)]
    patch_dir: PatchDirArg,
    /// The server's state directory, if it is not the default
    #[arg(long, value_name = "DIR", env = "REGRAFT_STATE_DIR")]
    state_dir: Option<OsString>,
    #[command(flatten)]
    broker_dir: BrokerDirArg,
    #[command(flatten)]
    redis: RedisArgs,
}

pub fn run(args: &DoctorArgs) -> Result<ExitCode> {
    let redis = args.redis.address()?;
    let set_up = SetUp {
        workspace: &args.workspace,
        patch_dir: args.patch_dir.chosen(),
        state_dir: unless_empty(args.state_dir.as_ref()),
        broker_dir: args.broker_dir.chosen(),
        redis: redis.as_ref(),
    };
    let (mut status, mut printed) = (ExitCode::SUCCESS, Ok(Reader::Present));
    let mut report = |name, outcome| {
        if matches!(outcome, Outcome::Failed(_)) {
            status = ExitCode::from(REFUSED);
        }
        if printed.is_ok() {
            printed = terminal::print(describe(name, &outcome).as_str());
        }
    };
    match &args.url {
        Some(url) => remote::examine(url, &set_up, &mut report),
        None => local::examine(&set_up, &mut report),
    }
    printed.map(|_| status)
}

fn describe(name: &str, outcome: &Outcome) -> Page {
    let (colour, status, found, remedy) = match outcome {
        Outcome::Passed(found) => (style::ADDED, "ok", found, None),
        Outcome::Warning(it) => (style::WARNING, "warning", &it.cause, Some(&it.remedy)),
        Outcome::Failed(it) => (style::ERROR, "failed", &it.cause, Some(&it.remedy)),
    };
    let mut page = Page::for_stdout();
    page.styled(colour, &format!("{status:STATUS_WIDTH$}"));
    page.line(&format!("{name:NAME_WIDTH$}{found}"));
    if let Some(remedy) = remedy {
        page.styled(style::HINT, &format!("{:STATUS_WIDTH$}", "help:")).line(remedy);
    }
    page
}
