//! A child that waits to become another program, under a policy of its own.
//!
//! A confined process can start nothing. So it starts this beforehand, and pays for the program only
//! if it turns out to need it.

use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::thread;

use regraft_base::error::{ProcessError, Result};
use regraft_base::os;
use serde::{Deserialize, Serialize};

use crate::child::own_command;
use crate::sandbox::{Policy, confine};

pub const STANDBY_COMMAND: &str = "standby";

#[derive(Debug, Deserialize, Serialize)]
pub struct Role {
    pub program: PathBuf,
    pub arguments: Vec<String>,
    /// `None` leaves it unconfined.
    pub policy: Option<Policy>,
}

/// It ends when its pipes are dropped.
#[derive(Debug)]
pub struct Standby(Child);

impl Standby {
    pub fn spawn() -> io::Result<Self> {
        let mut command = own_command(STANDBY_COMMAND)?;
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .map(Self)
    }

    /// The pipes to the program. If it cannot start, they are closed.
    pub fn start(mut self, role: &Role) -> io::Result<(ChildStdin, ChildStdout)> {
        let (mut input, output) =
            self.0.stdin.take().zip(self.0.stdout.take()).expect("both are pipes");
        // A confined parent cannot open `/dev/null` for it.
        let mut complaints = self.0.stderr.take().expect("it is a pipe");
        thread::Builder::new().spawn(move || io::copy(&mut complaints, &mut io::sink()))?;
        writeln!(input, "{}", serde_json::to_string(role)?)?;
        Ok((input, output))
    }
}

/// The child's side.
pub fn wait_for_role() -> Result<()> {
    let Some(Role { program, arguments, policy }) = read_role().map_err(ProcessError::Output)?
    else {
        return Ok(());
    };
    policy.iter().try_for_each(|policy| confine(policy).map(drop))?;
    Err(ProcessError::Output(os::become_program(Command::new(program).args(arguments))).into())
}

fn read_role() -> io::Result<Option<Role>> {
    // With no buffer, since what follows the line is the program's.
    let mut input = os::stdin_as_file()?;
    let (mut line, mut byte) = (Vec::new(), [0]);
    while input.read(&mut byte)? == 1 {
        if byte == *b"\n" {
            return Ok(Some(serde_json::from_slice(&line)?));
        }
        line.extend(byte);
    }
    Ok(None)
}
