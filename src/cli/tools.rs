//! A subcommand for each tool that has one: the tool's own flags, then those of its action.

use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{ArgMatches, Args, FromArgMatches, Subcommand};
use regraft_base::error::Result;
use regraft_base::workspace::Location;
use regraft_server::engine::Work;
use regraft_server::toolkit::{Action, Builder, Command, Request};
use regraft_server::tools;

use super::args::{ListArgs, OutputArgs};
use super::list::Found;
use super::{NOTHING_FOUND, change, list, logs};

/// The help opens with these. The other commands follow in the order of the tools.
const FIRST: [&str; 3] = ["migrate", "search", "rewrite"];

#[derive(Clone, Copy, Debug)]
struct Entry {
    tool: &'static str,
    command: &'static Command,
    builder: &'static dyn Builder,
    output: Output,
}

#[derive(Clone, Copy, Debug)]
enum Output {
    Diff,
    List,
    Logs,
}

fn entries() -> impl Iterator<Item = Entry> {
    tools::ALL.iter().filter_map(|tool| {
        let (builder, output) = match tool.action {
            Action::Refactors(builder) | Action::ListsOrRefactors(builder) => {
                (builder, Output::Diff)
            }
            Action::LooksUp(builder) => (builder, Output::List),
            Action::SearchesLogs(builder) => (builder, Output::Logs),
            Action::Reports(_) => return None,
        };
        Some(Entry { tool: tool.name, command: tool.command.as_ref()?, builder, output })
    })
}

impl Entry {
    fn named(name: &str) -> Option<Self> {
        entries().find(|entry| entry.command.name == name)
    }

    fn subcommand(self) -> clap::Command {
        let Command { name, about, examples } = *self.command;
        let own = self.builder.add_flags(clap::Command::new(name)).next_help_heading("Output");
        let all = match self.output {
            Output::Diff => OutputArgs::augment_args(own),
            Output::List => ListArgs::augment_args(own),
            Output::Logs => logs::LogsArgs::augment_args(own),
        };
        // Last, since clap takes the doc comment of each struct of flags for the command's own.
        all.about(about).long_about(None).after_help(examples)
    }
}

#[derive(Debug)]
pub struct ToolCommand {
    entry: Entry,
    matches: ArgMatches,
}

impl ToolCommand {
    pub fn run(&self) -> Result<ExitCode> {
        let (inputs, work) = self.entry.builder.read_command_line(&self.matches)?;
        let request = Request { tool: self.entry.tool, work };
        let location = Location::find(&inputs.workspace)?;
        let found = match self.entry.output {
            Output::Diff if matches!(request.work, Work::Refactoring(_)) => {
                change::run(&location, request, &self.flags())?;
                return Ok(ExitCode::SUCCESS);
            }
            Output::Diff | Output::List => list::run(&location, request, &self.flags())?,
            Output::Logs => logs::run(location, request.work, inputs.logs, &self.flags())?,
        };
        Ok(match found {
            Found::Something => ExitCode::SUCCESS,
            Found::Nothing => ExitCode::from(NOTHING_FOUND),
        })
    }

    fn flags<T: FromArgMatches>(&self) -> T {
        T::from_arg_matches(&self.matches).expect("clap has checked them")
    }
}

impl Subcommand for ToolCommand {
    fn augment_subcommands(command: clap::Command) -> clap::Command {
        let mut entries: Vec<_> = entries().collect();
        let rank = |name| FIRST.iter().position(|first| *first == name).unwrap_or(FIRST.len());
        entries.sort_by_key(|entry| rank(entry.command.name));
        command.subcommands(entries.into_iter().map(Entry::subcommand))
    }

    fn augment_subcommands_for_update(command: clap::Command) -> clap::Command {
        Self::augment_subcommands(command)
    }

    fn has_subcommand(name: &str) -> bool {
        Entry::named(name).is_some()
    }
}

impl FromArgMatches for ToolCommand {
    fn from_arg_matches(matches: &ArgMatches) -> clap::error::Result<Self> {
        if let Some((name, matches)) = matches.subcommand()
            && let Some(entry) = Entry::named(name)
        {
            return Ok(Self { entry, matches: matches.clone() });
        }
        Err(clap::Error::new(ErrorKind::InvalidSubcommand))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> clap::error::Result<()> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use crate::cli::args::Cli;

    /// Such as a tool's own `--json`, or a required positional after an optional one.
    #[test]
    fn no_flags_clash() {
        Cli::command().debug_assert();
    }
}
