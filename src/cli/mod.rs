//! Arguments and terminal output.
//!
//! Must never know: syntax trees.

mod answer;
mod args;
mod broker;
mod change;
mod check_view;
mod client_config;
mod confinement;
mod diff_view;
mod doctor;
#[cfg(target_os = "linux")]
mod ebpf;
#[cfg(unix)]
mod exhaustion;
mod job_args;
mod json;
mod keeper;
mod list;
mod log;
mod logs;
mod progress_bar;
mod proof;
mod remake;
#[cfg(target_os = "linux")]
mod sandbox;
mod serve;
mod summary;
mod terminal;
mod tools;
mod up;
mod worker;

use std::backtrace::{Backtrace, BacktraceStatus};
use std::panic::{self, PanicHookInfo};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use regraft_base::error::{Error, Result};

use self::args::{Cli, Command};
use self::terminal::{Page, style};

const NOTHING_FOUND: u8 = 1;
const REFUSED: u8 = 1;
const FAILED: u8 = 2;
/// The variable by which a program knows that it runs in `regraft sandbox`.
const SANDBOX_MARK: &str = "REGRAFT_SANDBOX";

/// Runs the command that the process's arguments name, and returns its exit status.
pub fn run() -> ExitCode {
    panic::set_hook(Box::new(report_panic));
    regraft_host::child::end_with_launcher();
    match Cli::try_parse() {
        Ok(cli) => dispatch(&cli.command).unwrap_or_else(|error| report_error(&error)),
        Err(help) if !help.use_stderr() => help.exit(),
        Err(usage) => {
            // Clap would echo the offending argument as it is.
            let mut page = Page::for_stderr();
            page.lines(&usage.to_string());
            page.print_to_stderr();
            ExitCode::from(FAILED)
        }
    }
}

fn dispatch(command: &Command) -> Result<ExitCode> {
    let done = |()| ExitCode::SUCCESS;
    match command {
        Command::Tool(command) => command.run(),
        Command::Up(args) => up::run(args),
        Command::Serve(args) => serve::run(args).map(done),
        Command::Worker(args) => worker::run(args).map(done),
        Command::Engine(args) => worker::run_engine(args).map(done),
        #[cfg(target_os = "linux")]
        Command::Sandbox(args) => sandbox::run(args),
        #[cfg(target_os = "linux")]
        Command::InsideSandbox(args) => sandbox::run_inside(args),
        Command::KeepTree(args) => keeper::keep_tree(args),
        #[cfg(target_os = "linux")]
        Command::MountInSandbox => sandbox::serve_mounts().map(done),
        Command::Doctor(args) => doctor::run(args),
        Command::Broker(args) => broker::run(args).map(done),
        Command::Completions { shell } => print_completions(*shell).map(done),
        Command::Standby => regraft_host::standby::wait_for_role().map(done),
        Command::ProveForParent => proof::prove_for_parent().map(done),
        Command::RemakeForProof => remake::remake_for_parent().map(done),
        Command::VerifyForBroker => regraft_broker::verify_for_parent().map(done),
        Command::HelpBroker(args) => {
            log::start();
            regraft_broker::help_parent(args).map(done)
        }
        Command::MergeForBroker { repository } => {
            regraft_broker::merge_for_parent(repository).map(done)
        }
    }
}

fn print_completions(shell: clap_complete::Shell) -> Result<()> {
    // The generator would offer the hidden commands too.
    let all = Cli::command();
    let visible = all.get_subcommands().filter(|command| !command.is_hide_set()).cloned();
    let mut command =
        clap::Command::new("regraft").version(env!("CARGO_PKG_VERSION")).subcommands(visible);
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "regraft", &mut script);
    terminal::print(&String::from_utf8_lossy(&script)).map(drop)
}

fn report_error(error: &Error) -> ExitCode {
    let mut page = Page::for_stderr();
    page.styled(style::ERROR, "error:").line(&format!(" {error}"));
    page.styled(style::HINT, "help:").line(&format!(" {}", error.remedy()));
    page.print_to_stderr();
    ExitCode::from(if error.is_refusal() { REFUSED } else { FAILED })
}

/// A panic's message can quote the repository's text, which the default hook prints raw.
fn report_panic(info: &PanicHookInfo<'_>) {
    let mut page = Page::for_stderr();
    page.lines(&info.to_string());
    let backtrace = Backtrace::capture();
    if backtrace.status() == BacktraceStatus::Captured {
        page.lines(&backtrace.to_string());
    }
    page.print_to_stderr();
}
