//! `regraft sandbox`.

use std::ffi::OsString;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, io};

use super::SANDBOX_MARK;
use super::keeper::InsideArgs;
use clap::{Args, value_parser};
use regraft_base::error::Result;
use regraft_base::real_path;
use regraft_base::wording::{excerpt, list};
use regraft_base::workspace::Location;
use regraft_host::exchange::{Folder, PatchDir, secrets, state_home};
use regraft_host::hiding::{Allowed, Hiding};
use regraft_host::sandbox::{
    self, CommandPaths, Jail, Limits, Policy, SandboxError, Terminal, exit_code, signals,
};
use tempfile::TempDir;

use super::args::{BrokerDirArg, PatchDirArg};
use super::confinement::AllowReadArg;
use super::ebpf::EbpfArgs;
use super::terminal::{shell_command, warn};

/// The exit status that a shell gives for it.
const NO_SUCH_PROGRAM: u8 = 127;
const KILLED: u8 = 137;
const MAX_HIDDEN_BYTES: usize = 200;

pub const EXAMPLES: &str = "\
The command can read the workspace and the installed programs, write to a private /tmp and home
folder, and put patches in $REGRAFT_PATCH_DIR/inbox. Credential files are hidden from it, unless
--allow-read names them. The exit status is the command's.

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
    limits: LimitArgs,
    #[command(flatten)]
    ebpf: EbpfArgs,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Limits")]
struct LimitArgs {
    /// End it if its processes hold more memory than this [default: 1024 a core, at least 4096, at most half of the machine's]
    #[arg(long, value_name = "MIB")]
    memory_limit: Option<NonZero<u64>>,
    /// End it if it has more processes and threads than this [default: 256 a core, at least 1024]
    #[arg(long, value_name = "COUNT")]
    process_limit: Option<NonZero<u64>>,
    /// End it if its files take more than this [default: half of the default for memory]
    #[arg(long, value_name = "MIB")]
    scratch_limit: Option<NonZero<u64>>,
}

pub fn run(args: &SandboxArgs) -> Result<ExitCode> {
    let location = Location::find(&args.workspace)?;
    let variables: Vec<_> = args.env.iter().map(|given| variable(given)).collect::<Result<_>>()?;
    signals::hold();
    if let Some(status) = args.ebpf.run_guarded(&location)? {
        return Ok(exit_code(status).into());
    }
    let patch_dir = PatchDir::open(&location.repository, args.patch_dir.chosen())?;
    let allowed = Allowed::new(args.allow_read.given())?;
    let readable = [allowed.paths.clone(), location.git_folders_outside()].concat();
    let policy = args.ebpf.adjust(policy(args, &location, &readable, &patch_dir)?, &location);
    let jail = Jail::new().map_err(SandboxError::NoNamespaces)?;
    match jail.layers.require_all() {
        Err(missing) if args.require_sandbox => return Err(missing.into()),
        Err(_) => warn(&format!("the namespaces are in force, with {}", jail.layers)),
        Ok(()) => {}
    }

    let _kept = patch_dir.lock_against_cleaning();
    let terminal = Terminal::if_interactive();
    let (store, _temporary) = store_for(&location).map_err(SandboxError::Start)?;
    let run = || {
        let mut launch = jail.prepare(&policy, &location.root, &args.command, terminal, &store)?;
        let patch_dir = real_path::resolve(patch_dir.path());
        launch.command.env("REGRAFT_PATCH_DIR", patch_dir).env(SANDBOX_MARK, "1").envs(variables);
        let folders = [readable, vec![args.ebpf.folder_to_screen(&location)]].concat();
        let hiding = Hiding::new(&folders, allowed, &launch, &store);
        hiding.failures().for_each(|failure| warn(&failure));
        let running = hiding.start(launch, Default::default(), || {})?;
        signals::forward(&running.jail, policy.generations(), terminal);
        running.attend()
    };
    let (status, passed, withheld) = run().map_err(SandboxError::Start)?;
    if let Some(limit) = passed {
        super::report_error(
            &SandboxError::Limit { limit: limit.to_string(), flag: limit.flag() }.into(),
        );
        return Ok(KILLED.into());
    }
    if !status.success() && !withheld.notable.is_empty() {
        warn_of_hidden(&withheld.notable, &location.root);
    }
    Ok(exit_code(status).into())
}

/// A program's own error about a masked key would not say that the sandbox is the cause.
fn warn_of_hidden(files: &[PathBuf], workspace: &Path) {
    let names = files.iter().map(|file| file.strip_prefix(workspace).unwrap_or(file).display());
    let names = excerpt(&list(names), MAX_HIDDEN_BYTES);
    warn(&format!("hidden from the command: {names}. If it needs one, give --allow-read FILE"));
}

pub fn run_inside(args: &InsideArgs) -> Result<ExitCode> {
    match sandbox::run_inside(&args.orders, &args.command) {
        Err(error) if matches!(error.downcast(), Some(SandboxError::Program { .. })) => {
            super::report_error(&error);
            Ok(NO_SUCH_PROGRAM.into())
        }
        ended => Ok(exit_code(ended?).into()),
    }
}

pub fn serve_mounts() -> Result<()> {
    Ok(sandbox::serve_mounts().map_err(SandboxError::Start)?)
}

/// A container's user may have no home folder, and then nothing is kept for the next start.
fn store_for(Location { repository, .. }: &Location) -> io::Result<(PathBuf, Option<TempDir>)> {
    let lasting = state_home("screens", repository).and_then(|path| {
        let folder = Folder::outside(repository, &path, "XDG_STATE_HOME").ok()?;
        folder.create().and_then(|()| folder.make_private()).ok()?;
        Some(folder.path().to_owned())
    });
    match lasting {
        Some(path) => Ok((path, None)),
        None => TempDir::new().map(|folder| (folder.path().to_owned(), Some(folder))),
    }
}

fn policy(
    args: &SandboxArgs,
    location: &Location,
    readable: &[PathBuf],
    patch_dir: &PatchDir,
) -> Result<Policy> {
    let Location { root, repository, .. } = location;
    // The kernel's own refusal cannot name the flag.
    if root != repository && !readable.iter().any(|allowed| repository.starts_with(allowed)) {
        let flag = shell_command(["--allow-read", &repository.to_string_lossy()]);
        warn(&format!("git and the packages of the rest of the repository need {flag}"));
    }
    let inbox = patch_dir.inbox()?;
    let paths = CommandPaths {
        program: &args.command[0],
        workspace: root,
        repository,
        readable,
        inbox: inbox.path(),
        verdicts: &patch_dir.verdicts_path(),
    };
    let LimitArgs { memory_limit, process_limit, scratch_limit } = args.limits;
    let limits = Limits::chosen(memory_limit, process_limit, scratch_limit);
    Policy::command(&paths, &args.allow_port, limits, &secrets(args.broker_dir.chosen()))
}

fn variable(given: &str) -> Result<(&str, OsString)> {
    let assigned = given.split_once('=').filter(|(name, _)| !name.is_empty());
    let variable = assigned
        .map(|(name, value)| (name, value.into()))
        .or_else(|| Some((given, env::var_os(given)?)));
    Ok(variable.ok_or_else(|| SandboxError::NoVariable(given.to_owned()))?)
}
