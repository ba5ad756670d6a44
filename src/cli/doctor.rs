//! `regraft doctor`.

use std::process::ExitCode;

use clap::Args;

use crate::error::Result;

#[derive(Debug, Args)]
pub struct DoctorArgs {}

pub fn run(_args: &DoctorArgs) -> Result<ExitCode> {
    todo!()
}
