//! The ways from a tool's arguments to work for the engine.
//!
//! ```text
//! an agent's call ──┐
//!                   ├─▶ arguments ─▶ options ─▶ Work
//! a command line ───┘                   ▲
//! a stored job ─────────────────────────┘
//! ```

use std::fmt;
use std::path::PathBuf;

use clap::ArgMatches;
use regraft_base::error::Result;
use regraft_logs as logs;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Arguments, Given, Parameter};
use crate::engine::{Lookup, Refactoring, Work};

/// Arguments that ask for work by the engine.
pub trait ToOptions: Arguments + clap::Args + 'static {
    /// Jobs are stored with these, so a new field needs a default.
    type Options: DeserializeOwned;

    fn options(self) -> Result<Self::Options>;

    /// Only on the command line, before [`Self::options`]. Unlike an agent, a person may name any
    /// file of the machine, so this is the one place where an argument leads to the disk.
    fn inputs(&mut self) -> Result<Inputs> {
        Ok(Inputs::workspace("."))
    }
}

/// What a command line names to be read. A server is told the same when it starts.
#[derive(Debug)]
pub struct Inputs {
    pub workspace: PathBuf,
    pub logs: Vec<PathBuf>,
}

impl Inputs {
    pub fn workspace(folder: impl Into<PathBuf>) -> Self {
        Self { workspace: folder.into(), logs: Vec::new() }
    }
}

/// What a tool does. Each front end adds the arguments that go with it, such as `on_patch`.
#[derive(Clone, Copy, Debug)]
pub enum Action {
    Refactors(&'static dyn Builder),
    LooksUp(&'static dyn Builder),
    /// Its arguments say which.
    ListsOrRefactors(&'static dyn Builder),
    SearchesLogs(&'static dyn Builder),
    /// On jobs and patches, with no work for the engine.
    Reports(fn() -> Vec<Parameter>),
}

impl Action {
    pub const fn refactors<A: ToOptions<Options: Refactoring>>() -> Self {
        Self::Refactors(const { &BuilderFor::<A> { work: Work::refactoring } })
    }

    pub const fn looks_up<A: ToOptions<Options: Lookup>>() -> Self {
        Self::LooksUp(const { &BuilderFor::<A> { work: Work::lookup } })
    }

    pub const fn lists_or_refactors<A: ToOptions<Options: Into<Work>>>() -> Self {
        Self::ListsOrRefactors(const { &BuilderFor::<A> { work: Into::into } })
    }

    pub const fn searches_logs<A: ToOptions<Options = logs::Options>>() -> Self {
        Self::SearchesLogs(const { &BuilderFor::<A> { work: Work::LogSearch } })
    }

    pub fn builder(self) -> Option<&'static dyn Builder> {
        match self {
            Self::Refactors(it)
            | Self::LooksUp(it)
            | Self::ListsOrRefactors(it)
            | Self::SearchesLogs(it) => Some(it),
            Self::Reports(_) => None,
        }
    }

    /// The tool's own, in the order of their declaration.
    pub fn parameters(self) -> Vec<Parameter> {
        match self {
            Self::Refactors(it)
            | Self::LooksUp(it)
            | Self::ListsOrRefactors(it)
            | Self::SearchesLogs(it) => it.parameters(),
            Self::Reports(parameters) => parameters(),
        }
    }
}

/// A tool's arguments with their type erased, so that all tools fit in one table.
pub trait Builder: fmt::Debug + Sync {
    fn parameters(&self) -> Vec<Parameter>;
    fn read_call(&self, given: &Given) -> Result<Work>;

    fn add_flags(&self, command: clap::Command) -> clap::Command;
    /// `matches` are of a command that has the flags of [`Self::add_flags`].
    fn read_command_line(&self, matches: &ArgMatches) -> Result<(Inputs, Work)>;

    fn read_stored(&self, options: Value) -> serde_json::Result<Work>;
}

struct BuilderFor<A: ToOptions> {
    work: fn(A::Options) -> Work,
}

impl<A: ToOptions> Builder for BuilderFor<A> {
    fn parameters(&self) -> Vec<Parameter> {
        A::parameters()
    }

    fn read_call(&self, given: &Given) -> Result<Work> {
        A::read(given)?.options().map(self.work)
    }

    fn add_flags(&self, command: clap::Command) -> clap::Command {
        A::augment_args(command)
    }

    fn read_command_line(&self, matches: &ArgMatches) -> Result<(Inputs, Work)> {
        let mut arguments = A::from_arg_matches(matches).expect("clap has checked them");
        let inputs = arguments.inputs()?;
        Ok((inputs, (self.work)(arguments.options()?)))
    }

    fn read_stored(&self, options: Value) -> serde_json::Result<Work> {
        serde_json::from_value(options).map(self.work)
    }
}

impl<A: ToOptions> fmt::Debug for BuilderFor<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(std::any::type_name::<A>())
    }
}
