//! The commands, and the flags that they share. A tool's own flags are declared with the tool.

use std::ffi::OsString;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use clap::{Args, Parser, Subcommand};
use regraft_base::error::Result;
use regraft_base::workspace::Location;
use regraft_host::exchange::PatchDir;
use regraft_server::proposal::{Patches, Pending, StateDir};

use super::confinement::ConfinementArgs;
use super::job_args::{EngineArgs, JobArgs};
use super::keeper::InsideArgs;
use super::proof::{PROVE_COMMAND, ProofArgs};
use super::tools::ToolCommand;
use super::{broker, up, worker};

const EXAMPLES: &str = "\
Examples:
  regraft migrate                    Show the migration of this folder to ES modules
  regraft migrate | git apply        Apply it
  regraft migrate --prove            Keep only what passes the project's own checks
  regraft search 'fetch($$$)'        Find code by its syntax
  regraft rename a.js old new        Show a rename across files
  regraft logs 'what failed' a.log   Ask about a log
  regraft up                         Offer all this to an agent, and review its patches

Exit status: 0 done, 1 nothing found or refused, 2 bad usage or failure.";

const SERVE_EXAMPLES: &str = "\
Environment:
  REGRAFT_TOKEN  The bearer token [default: generated once, kept in the state directory]

Examples:
  regraft serve --workspace .
  regraft serve --workspace . --stdio
  regraft serve --workspace /repo --listen 0.0.0.0:3100 --allow-host regraft";

const COMPLETIONS_EXAMPLES: &str = "\
Examples:
  regraft completions bash > ~/.local/share/bash-completion/completions/regraft
  regraft completions zsh > ~/.zfunc/_regraft
  regraft completions fish > ~/.config/fish/completions/regraft.fish";

/// Refactors JavaScript and TypeScript. A command prints its change as a diff, and leaves your files alone.
/// An agent's changes wait on a review page until you approve them.
#[derive(Debug, Parser)]
#[command(name = "regraft", version, after_help = EXAMPLES, max_term_width = 100)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    #[command(flatten)]
    Tool(Box<ToolCommand>),
    /// Connect an agent: start the MCP server and the page where you review its patches
    #[command(after_help = up::EXAMPLES)]
    Up(Box<up::UpArgs>),
    /// Start only the MCP server
    #[command(after_help = SERVE_EXAMPLES)]
    Serve(Box<ServeArgs>),
    /// Share a server's work from another machine, through Redis
    #[command(after_help = worker::EXAMPLES)]
    Worker(worker::WorkerArgs),
    #[command(name = regraft_server::jobs::ENGINE_COMMAND, hide = true)]
    Engine(EngineArgs),
    /// Run a command with the workspace read-only, and no secrets or network
    #[cfg(target_os = "linux")]
    #[command(after_help = super::sandbox::EXAMPLES)]
    Sandbox(super::sandbox::SandboxArgs),
    #[cfg(target_os = "linux")]
    #[command(name = regraft_host::sandbox::INSIDE_COMMAND, hide = true)]
    InsideSandbox(InsideArgs),
    #[command(name = regraft_host::sandbox::KEEPER_COMMAND, hide = true)]
    KeepTree(InsideArgs),
    #[cfg(target_os = "linux")]
    #[command(name = regraft_host::sandbox::MOUNTER_COMMAND, hide = true)]
    MountInSandbox,
    /// Find out why something does not start or connect
    Doctor(super::doctor::DoctorArgs),
    /// Review, approve or reject an agent's patches from the terminal, or start only the review page
    #[command(after_help = broker::args::EXAMPLES)]
    Broker(Box<broker::args::BrokerArgs>),
    /// Print a script that completes regraft's commands and flags
    #[command(after_help = COMPLETIONS_EXAMPLES)]
    Completions {
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
    #[command(name = regraft_host::standby::STANDBY_COMMAND, hide = true)]
    Standby,
    #[command(name = PROVE_COMMAND, hide = true)]
    ProveForParent,
    #[command(name = regraft_checks::remake::REMAKE_COMMAND, hide = true)]
    RemakeForProof,
    #[command(name = regraft_broker::VERIFY_COMMAND, hide = true)]
    VerifyForBroker,
    #[command(name = regraft_broker::HELPER_COMMAND, hide = true)]
    HelpBroker(regraft_broker::HelperArgs),
    #[command(name = regraft_broker::MERGE_COMMAND, hide = true)]
    MergeForBroker { repository: PathBuf },
}

/// What every refactoring command takes.
#[derive(Debug, Args)]
pub struct OutputArgs {
    /// List the changed files instead of the diff
    #[arg(long, conflicts_with = "json")]
    pub stat: bool,
    /// Print the report, findings, files and diff as one JSON document
    #[arg(long)]
    pub json: bool,
    /// Also submit the change for review, on the page of `regraft up`
    #[arg(long)]
    pub emit: bool,
    /// One line that names the emitted patch for its reviewer
    #[arg(long, value_name = "TEXT", requires = "emit")]
    pub title: Option<String>,
    #[command(flatten)]
    pub stack: StackArgs,
    #[command(flatten)]
    pub proof: ProofArgs,
}

/// What every command that lists takes.
#[derive(Debug, Args)]
pub struct ListArgs {
    /// Print the list and the findings as one JSON document
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub stack: StackArgs,
}

/// What every command that reads a workspace takes.
#[derive(Debug, Args)]
pub struct StackArgs {
    /// Build on this patch from an earlier --emit; the new diff holds both changes
    #[arg(long, value_name = "ID")]
    pub on_patch: Option<String>,
    #[command(flatten)]
    pub folders: FolderArgs,
    #[command(flatten)]
    pub confinement: ConfinementArgs,
}

impl StackArgs {
    pub fn pending(&self, location: &Location) -> Result<Option<Pending>> {
        let Some(id) = &self.on_patch else { return Ok(None) };
        self.folders.open(&location.repository)?.pending(id)
    }
}

#[derive(Debug, Args)]
pub struct FolderArgs {
    #[command(flatten)]
    pub patch_dir: PatchDirArg,
    /// Where jobs, the token and copies of patches are kept [default: under the XDG state folder,
    /// per repository]
    #[arg(long, value_name = "DIR", env = "REGRAFT_STATE_DIR")]
    state_dir: Option<OsString>,
}

impl FolderArgs {
    pub fn state_dir(&self) -> Option<&Path> {
        unless_empty(self.state_dir.as_ref())
    }

    pub fn open(&self, repository: &Path) -> Result<Patches> {
        let state_dir = StateDir::find(repository, self.state_dir())?;
        Ok(Patches { state_dir, patch_dir: PatchDir::open(repository, self.patch_dir.chosen())? })
    }
}

#[derive(Debug, Args)]
pub struct ServeArgs {
    /// Serve HTTP on this address; port 0 picks a free port
    #[arg(long, value_name = "IP:PORT", default_value = "127.0.0.1:3100")]
    pub listen: SocketAddr,
    /// Serve on stdin and stdout instead of HTTP
    #[arg(long, conflicts_with_all = ["listen", "allow_host", "no_auth"])]
    pub stdio: bool,
    /// Also accept this name in the Host and Origin headers; can be repeated
    #[arg(long, value_name = "NAME")]
    pub allow_host: Vec<String>,
    /// Ask for no token; only on a loopback address
    #[arg(long)]
    pub no_auth: bool,
    #[command(flatten)]
    pub folders: FolderArgs,
    #[command(flatten)]
    pub engine: EngineArgs,
    #[command(flatten, next_help_heading = None)]
    pub jobs: JobArgs,
}

#[derive(Debug, Args)]
pub struct PatchDirArg {
    /// Where patches go [default: a private folder under $TMPDIR, per repository]
    #[arg(long, global = true, value_name = "DIR", env = "REGRAFT_PATCH_DIR")]
    patch_dir: Option<OsString>,
}

impl PatchDirArg {
    pub fn chosen(&self) -> Option<&Path> {
        unless_empty(self.patch_dir.as_ref())
    }
}

#[derive(Debug, Args)]
pub struct BrokerDirArg {
    /// Where reviews and approvals are kept, out of any sandbox's reach [default: under the XDG state folder, per
    /// repository]
    #[arg(long, global = true, value_name = "DIR", env = "REGRAFT_BROKER_DIR")]
    broker_dir: Option<OsString>,
}

impl BrokerDirArg {
    pub fn chosen(&self) -> Option<&Path> {
        unless_empty(self.broker_dir.as_ref())
    }
}

/// Compose files and CI systems pass a variable that is not set as an empty one.
pub fn unless_empty(value: Option<&OsString>) -> Option<&Path> {
    value.filter(|value| !value.is_empty()).map(Path::new)
}
