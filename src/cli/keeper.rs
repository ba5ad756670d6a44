//! The hidden command that stands above a check which has no jail.

use std::ffi::OsString;
use std::process::ExitCode;

use clap::Args;
use regraft_base::error::Result;
use regraft_host::sandbox::{self, SandboxError, exit_code};

#[derive(Debug, Args)]
pub struct InsideArgs {
    /// A policy or limits, as JSON.
    pub orders: String,
    #[arg(last = true, required = true)]
    pub command: Vec<OsString>,
}

pub fn keep_tree(args: &InsideArgs) -> Result<ExitCode> {
    let status = sandbox::keep_tree(&args.orders, &args.command).map_err(SandboxError::Start)?;
    Ok(exit_code(status).into())
}
