//! `regraft sandbox`.

use std::env;
use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::{Command, ExitCode, ExitStatus};

use clap::{Args, value_parser};

use super::args::{BrokerDirArg, PatchDirArg};
use super::confinement::AllowReadArg;
use super::terminal::{Page, style};
use crate::error::Result;
use crate::error::sandbox::SandboxError;
use crate::exchange::{PatchDir, secrets};
use crate::sandbox::{self, CommandPaths, Jail, Policy, Terminal, exit_code};
use crate::workspace::Location;

pub const EXAMPLES: &str = "\
The command can read the workspace and the installed programs, write to a private /tmp and home
folder, and put patches in $REGRAFT_PATCH_DIR/inbox. The exit status is the command's.

Examples:
  regraft sandbox --workspace . -- bash
  regraft sandbox --workspace . --allow-port 3100 --env REGRAFT_TOKEN -- my-agent
  sudo regraft sandbox --workspace . --ebpf --audit-log /var/log/regraft.jsonl -- bash";

#[derive(Debug, Args)]
pub struct SandboxArgs {
    /// The folder that the command reads, and starts in
    #[arg(long, value_name = "DIR")]
    workspace: PathBuf,
    /// The program and its arguments
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
    #[command(flatten)]
    patch_dir: PatchDirArg,
    #[command(flatten)]
    broker_dir: BrokerDirArg,
    #[command(flatten)]
    allow_read: AllowReadArg,
    /// Let it connect to this port of the machine's loopback; can be repeated
    #[arg(long, value_name = "PORT", value_parser = value_parser!(u16).range(1..), help_heading = "Sandbox")]
    allow_port: Vec<u16>,
    /// Pass this environment variable on; can be repeated
    #[arg(long, value_name = "NAME[=VALUE]", help_heading = "Sandbox")]
    env: Vec<String>,
    /// Fail where the kernel lacks Landlock or seccomp
    #[arg(long, help_heading = "Sandbox")]
    require_sandbox: bool,
    #[command(flatten)]
    ebpf: EbpfArgs,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "eBPF")]
struct EbpfArgs {
    /// Also deny the workspace's credential files, and log each denial; needs root
    #[arg(long)]
    ebpf: bool,
    /// More names to deny, one a line. A change to it holds at once
    #[arg(long, value_name = "FILE", requires = "ebpf")]
    deny_list: Option<PathBuf>,
    /// Append the denials here [default: under the XDG state folder, per repository]
    #[arg(long, value_name = "FILE", requires = "ebpf")]
    audit_log: Option<PathBuf>,
    /// Log writes to the workspace too, by leaving it to eBPF alone to refuse them
    #[arg(long, requires = "ebpf")]
    audit_writes: bool,
}

#[derive(Debug, Args)]
pub struct InsideArgs {
    policy: String,
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

pub fn run(args: &SandboxArgs) -> Result<ExitCode> {
    let location = Location::find(&args.workspace)?;
    let patch_dir = PatchDir::open(&location.repository, args.patch_dir.chosen())?;
    let inbox = patch_dir.inbox()?;
    let paths = CommandPaths {
        workspace: &location.root,
        repository: &location.repository,
        readable: &args.allow_read.resolved()?,
        inbox: inbox.path(),
        verdicts: &patch_dir.verdicts_path(),
    };
    let policy = Policy::command(&paths, &args.allow_port, &secrets(args.broker_dir.chosen()))?;
    let jail = Jail::new().map_err(SandboxError::NoNamespaces)?;
    match jail.layers.require_all() {
        Err(missing) if args.require_sandbox => return Err(missing.into()),
        Err(_) => warn(&format!("the namespaces are in force, with {}", jail.layers)),
        Ok(()) => {}
    }

    let _kept = patch_dir.lock_against_cleaning();
    let terminal = if io::stdin().is_terminal() { Terminal::Shared } else { Terminal::Withheld };
    let prepare = |policy: Policy| -> Result<Command> {
        let command = jail.command(&policy, &location.root, &args.command, terminal);
        let mut command = command.map_err(SandboxError::Start)?;
        command.env("REGRAFT_PATCH_DIR", crate::real_path::resolve(patch_dir.path()));
        command.envs(args.env.iter().filter_map(|given| variable(given)));
        Ok(command)
    };
    let status = match args.ebpf.ebpf {
        true => run_with_ebpf(&args.ebpf, &location, policy, prepare)?,
        false => prepare(policy)?.status().map_err(SandboxError::Start)?,
    };
    Ok(exit_code(status).into())
}

pub fn run_inside(args: &InsideArgs) -> Result<ExitCode> {
    Ok(exit_code(sandbox::run_inside(&args.policy, &args.command)?).into())
}

fn variable(given: &str) -> Option<(&str, OsString)> {
    let assigned = given.split_once('=').map(|(name, value)| (name, value.into()));
    assigned.or_else(|| Some((given, env::var_os(given)?)))
}

fn warn(text: &str) {
    let mut page = Page::for_stderr();
    page.styled(style::WARNING, "warning:").line(&format!(" {text}"));
    page.print_to_stderr();
}

#[cfg(feature = "ebpf")]
fn run_with_ebpf(
    args: &EbpfArgs,
    location: &Location,
    policy: Policy,
    prepare: impl FnOnce(Policy) -> Result<Command>,
) -> Result<ExitStatus> {
    use crate::error::Error;
    use crate::exchange::{Folder, state_home};
    use crate::sandbox::ebpf::{AuditLog, DenyList, Guard};
    use crate::workspace::credential_patterns;

    let deny_list = DenyList::load(&credential_patterns(), args.deny_list.as_deref())?;
    let mut guard = Guard::attach(&location.root, deny_list)?;

    let default = || Some(state_home("sandbox", &location.repository)?.join("audit.jsonl"));
    let path = args.audit_log.clone().or_else(default).ok_or(Error::NoStateDir)?;
    let path = crate::real_path::resolve(&path);
    let folder =
        Folder::outside(&location.repository, path.parent().unwrap_or(&path), "--audit-log")?;
    folder.create()?;
    let mut log = AuditLog::open(&path).map_err(|error| folder.failure(&path, error))?;

    let mut page = Page::for_stderr();
    page.line(&format!("eBPF is on. Denials are logged in {}", path.display()));
    page.print_to_stderr();
    let policy =
        if args.audit_writes { policy.leaving_writes_to_ebpf(&location.root) } else { policy };
    guard.run(prepare(policy)?, &mut log, &warn)
}

#[cfg(not(feature = "ebpf"))]
fn run_with_ebpf(
    _: &EbpfArgs,
    _: &Location,
    _: Policy,
    _: impl FnOnce(Policy) -> Result<Command>,
) -> Result<ExitStatus> {
    Err(SandboxError::Ebpf(sandbox::ebpf_layer().state.err().unwrap_or_default()).into())
}
