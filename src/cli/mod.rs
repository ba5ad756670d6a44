//! Arguments and terminal output.
//!
//! Must never know: syntax trees.

mod args;
mod broker;
mod change;
mod client_config;
mod diff_view;
mod doctor;
mod job_args;
mod json;
mod list;
mod log;
mod progress_bar;
mod serve;
mod summary;
mod terminal;
mod tool_args;
mod tools;
mod worker;

use std::backtrace::{Backtrace, BacktraceStatus};
use std::panic::{self, PanicHookInfo};
use std::process::ExitCode;

use clap::Parser;

use self::args::{Cli, Command};
use self::list::Found;
use self::terminal::{Page, style};
use crate::error::{Error, Result};

const NOTHING_FOUND: u8 = 1;
const REFUSED: u8 = 1;
const FAILED: u8 = 2;

/// Runs the command that the process's arguments name, and returns its exit status.
pub fn run() -> ExitCode {
    panic::set_hook(Box::new(report_panic));
    let result = match Cli::try_parse() {
        Ok(Cli { command: Command::Migrate(args) }) => tools::migrate(&args),
        Ok(Cli { command: Command::Search(args) }) => return status(tools::search(&args)),
        Ok(Cli { command: Command::Rewrite(args) }) => tools::rewrite(&args),
        Ok(Cli { command: Command::Refs(args) }) => return status(tools::refs(&args)),
        Ok(Cli { command: Command::Rename(args) }) => tools::rename(&args),
        Ok(Cli { command: Command::Doctor(args) }) => {
            return doctor::run(&args).unwrap_or_else(|error| report_error(&error));
        }
        Ok(Cli { command: Command::Move(args) }) => tools::move_file(&args),
        Ok(Cli { command: Command::Serve(args) }) => serve::run(&args),
        Ok(Cli { command: Command::Worker(args) }) => worker::run(&args),
        Ok(Cli { command: Command::Engine(args) }) => worker::run_engine(&args),
        Ok(Cli { command: Command::Broker(args) }) => broker::run(&args),
        Ok(Cli { command: Command::VerifyForBroker }) => crate::broker::verify_for_parent(),
        Err(help) if !help.use_stderr() => help.exit(),
        Err(usage) => {
            // Clap would echo the offending argument as it is.
            let mut page = Page::for_stderr();
            page.lines(&usage.to_string());
            page.print_to_stderr();
            return ExitCode::from(FAILED);
        }
    };
    result.map_or_else(|error| report_error(&error), |()| ExitCode::SUCCESS)
}

fn status(found: Result<Found>) -> ExitCode {
    match found {
        Ok(Found::Something) => ExitCode::SUCCESS,
        Ok(Found::Nothing) => ExitCode::from(NOTHING_FOUND),
        Err(error) => report_error(&error),
    }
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
