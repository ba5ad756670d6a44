//! A running `regraft broker run`.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use super::repo::Repo;
use crate::support::{Response, send_http, watch_until};

pub struct Running {
    child: Child,
    pub address: String,
    pub key: String,
}

impl Running {
    pub fn command(repo: &Repo) -> Command {
        repo.command(&["run", "--listen", "127.0.0.1:0"])
    }

    pub fn start(repo: &Repo, flags: &[&str]) -> Self {
        Self::spawn(Self::command(repo).args(flags))
    }

    pub fn spawn(command: &mut Command) -> Self {
        let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut running = Self { child, address: String::new(), key: String::new() };
        let mut link = String::new();
        BufReader::new(running.child.stdout.take().unwrap()).read_line(&mut link).unwrap();
        let Some((origin, key)) = link.trim().split_once("/#key=") else {
            panic!("{}", running.log())
        };
        (running.address, running.key) = (origin.replace("http://", ""), key.to_owned());
        running
    }

    /// Sends what the page would, but for `changes`.
    pub fn send(&self, request: &str, changes: &[(&str, &str)], body: &Value) -> Response {
        let (origin, key) = (format!("http://{}", self.address), format!("Bearer {}", self.key));
        let usual =
            [("Origin", &*origin), ("Authorization", &key), ("Sec-Fetch-Site", "same-origin")];
        send_http(&self.address, request, &usual, changes, &body.to_string())
    }

    pub fn get(&self, path: &str) -> Value {
        serde_json::from_str(&self.send(&format!("GET /api/{path}"), &[], &Value::Null).body)
            .unwrap()
    }

    /// Expects a clean exit, and returns the log.
    pub fn stop(self) -> String {
        kill_process(self.id(), Signal::TERM).unwrap();
        self.await_exit(0)
    }

    /// Returns the log.
    pub fn await_exit(mut self, status: i32) -> String {
        let log = self.log();
        assert_eq!(self.child.wait().unwrap().code(), Some(status), "{log}");
        log
    }

    pub fn id(&self) -> Pid {
        Pid::from_child(&self.child)
    }

    fn log(&mut self) -> String {
        std::io::read_to_string(self.child.stderr.take().unwrap()).unwrap()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Returns the verdict, once a running broker has given it that state or code.
#[track_caller]
pub fn await_state(repo: &Repo, name: &str, state: &str) -> Value {
    let has_state = |verdict: &Value| verdict["state"] == state || verdict["code"] == state;
    watch_until(&format!("{name} is {state}"), || repo.verdict(name), has_state)
}
