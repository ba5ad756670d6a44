//! What regraft does in the namespaces, before the command starts.

use std::ffi::OsString;
use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitStatus};

use regraft_base::error::Result;

use super::{gate, mounts, relay, signals};
use crate::sandbox::SandboxError;
use crate::sandbox::confine;
use crate::sandbox::policy::{Content, Policy, Right};

pub fn run_inside(policy: &str, words: &[OsString]) -> Result<ExitStatus> {
    let (program, arguments) = words.split_first().expect("a command is required");
    let policy: Policy =
        serde_json::from_str(policy).map_err(|error| SandboxError::Start(error.into()))?;
    fill_copy(&policy).and_then(|()| gate::pass()).map_err(SandboxError::Start)?;
    if let Some(limits) = policy.limits {
        limits.set_backstops();
    }
    // Scripts open these again, as /dev/stdin, /dev/stdout and /dev/stderr.
    let [input, output, errors] =
        [0, 1, 2].map(|number| Some(format!("/proc/self/fd/{number}")).filter(|it| is_a_file(it)));
    let policy = policy
        .allow(Right::Read, ["/proc"])
        .allow(Right::Write, ["/dev"])
        .allow(Right::Read, input)
        .allow(Right::Deposit, output.into_iter().chain(errors));
    confine(&policy)?;

    let mut command = Command::new(program);
    command.args(arguments).current_dir(&policy.folder).env("PWD", &policy.folder);
    let relayed = policy.network.relayed();
    let ended = if relayed.is_empty() {
        signals::release();
        Err(command.exec())
    } else {
        relay::serve_inside(relayed)?;
        signals::release();
        let child = command.spawn();
        signals::hold();
        child.and_then(|mut child| child.wait())
    };
    ended.map_err(|source| SandboxError::Program { program: program.into(), source }.into())
}

fn fill_copy(policy: &Policy) -> io::Result<()> {
    let copy = policy.grants.iter().find(|grant| matches!(grant.content, Content::CopyOf(_)));
    let Some(copy) = copy else { return Ok(()) };
    let original = Path::new(mounts::ORIGINAL).join(".");
    let status = Command::new("cp").arg("-RP").arg(original).arg(&copy.path).status()?;
    if status.success() { Ok(()) } else { Err(io::Error::other("the copy could not be made")) }
}

/// Landlock takes no rule for a pipe, a socket or a file in memory, and asks for none.
fn is_a_file(descriptor: &str) -> bool {
    let target = Path::new(descriptor).read_link().unwrap_or_default();
    target.is_absolute()
        && !target.to_string_lossy().starts_with("/memfd:")
        && !Path::new(descriptor).is_dir()
}
