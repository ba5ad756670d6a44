//! One of the two children of `regraft up`, from both sides.
//!
//! A child prints [`Ready`] in the place of its banner, and stops when its stdin closes.

use std::env;
use std::io::{self, BufRead, BufReader};
use std::process::{Child, Stdio};

use regraft_base::os;
use regraft_host::sandbox::exit_code;
use regraft_host::serving::lifecycle;
use serde::{Deserialize, Serialize};

use crate::cli::FAILED;
use crate::cli::terminal::{self, Page};

const MARK: &str = "REGRAFT_PART_OF_UP";

#[derive(Deserialize, Serialize)]
pub struct Ready {
    pub url: String,
    /// The server's token, unless the user has supplied it.
    pub token: Option<String>,
    /// Labels and their lines, for the greeting.
    pub facts: Vec<(String, String)>,
}

pub fn is_part() -> bool {
    env::var_os(MARK).is_some()
}

impl Ready {
    pub fn report(&self) {
        lifecycle::stop_when_stdin_closes();
        // If the parent is gone, stdin has closed too.
        let _ = terminal::print(&format!("{}\n", serde_json::json!(self)));
    }
}

pub struct Part {
    name: &'static str,
    child: Child,
}

impl Part {
    /// It does not get the variables that are `withheld`.
    pub fn start(
        name: &'static str,
        arguments: Vec<String>,
        withheld: &[&str],
    ) -> io::Result<Self> {
        let mut command = regraft_host::child::own_program()?;
        command.args(arguments).env(MARK, "1").stdin(Stdio::piped()).stdout(Stdio::piped());
        for variable in withheld {
            command.env_remove(variable);
        }
        command.spawn().map(|child| Self { name, child })
    }

    /// `None` if it has failed, and said why on stderr.
    pub fn await_ready(&mut self) -> Option<Ready> {
        let line = BufReader::new(self.child.stdout.take()?).lines().next()?.ok()?;
        serde_json::from_str(&line).ok()
    }

    pub fn has_ended(&mut self) -> bool {
        !matches!(self.child.try_wait(), Ok(None))
    }

    pub fn ask_to_stop(&mut self) {
        self.child.stdin = None;
    }

    pub fn exit_code(mut self) -> u8 {
        let Ok(status) = self.child.wait() else { return FAILED };
        // In any other case it has said why.
        if os::ending_signal(status).is_some() {
            let mut page = Page::for_stderr();
            page.line(&format!("The {} was ended by {status}.", self.name));
            page.print_to_stderr();
        }
        exit_code(status)
    }
}
