//! What regraft does in the namespaces, before the command starts.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitStatus};

use super::relay;
use crate::error::Result;
use crate::error::sandbox::SandboxError;
use crate::sandbox::confine;
use crate::sandbox::policy::{Network, Policy, Right};

pub fn run_inside(policy: &str, words: &[OsString]) -> Result<ExitStatus> {
    let (program, arguments) = words.split_first().expect("a command is required");
    let policy: Policy =
        serde_json::from_str(policy).map_err(|error| SandboxError::Start(error.into()))?;
    // Scripts open these again, as /dev/stdout and /dev/stderr.
    let outputs = ["/proc/self/fd/1", "/proc/self/fd/2"].into_iter().filter(|it| has_a_path(it));
    let policy = policy
        .allow(Right::Read, ["/proc"])
        .allow(Right::Write, ["/dev"])
        .allow(Right::Deposit, outputs);
    confine(&policy)?;

    let mut command = Command::new(program);
    command.args(arguments);
    let ended = match &policy.network {
        Network::Private { relayed } if !relayed.is_empty() => {
            relay::serve_inside(relayed).map_err(SandboxError::Start)?;
            command.status()
        }
        _ => Err(command.exec()),
    };
    ended.map_err(|source| SandboxError::Program { program: program.into(), source }.into())
}

/// Landlock takes no rule for a pipe, a socket or a file in memory, and asks for none.
fn has_a_path(descriptor: &str) -> bool {
    let target = Path::new(descriptor).read_link().unwrap_or_default();
    target.is_absolute() && !target.to_string_lossy().starts_with("/memfd:")
}
