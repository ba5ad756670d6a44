//! `regraft serve`: starting, the token, stdio and stopping.

use std::fs::{self, Permissions};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::support::{Project, RunExt, Server};

#[test]
fn the_generated_token_is_private_kept_and_never_logged() {
    let project = Project::example();
    let first = Server::start(&project);
    let authorization = first.authorization().to_owned();
    let secret = authorization.strip_prefix("Bearer ").unwrap();
    assert_eq!((first.ping(&[]).status, secret.len()), (200, 64));
    assert!(!first.stop(Signal::TERM).contains(secret));

    let mut state_dirs = fs::read_dir(project.outside("home/.local/state/regraft/server")).unwrap();
    let file = state_dirs.next().unwrap().unwrap().path().join("token");
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(Server::start(&project).authorization(), authorization);

    let xdg = project.outside("xdg");
    let elsewhere = Server::spawn(Server::command(&project).env("XDG_STATE_HOME", xdg));
    assert_ne!(elsewhere.authorization(), authorization);
}

#[test]
fn a_token_from_the_environment_is_used_and_never_shown() {
    let project = Project::example();
    let server = Server::spawn(Server::command(&project).env("REGRAFT_TOKEN", "sesame"));
    assert_eq!(server.authorization(), "Bearer ${REGRAFT_TOKEN}");
    assert_eq!(server.ping(&[("Authorization", "bearer sesame")]).status, 200);
    assert!(!server.stop(Signal::TERM).contains("sesame"));
    assert_eq!(project.shell("find ../home -name token").success().stdout, "");
}

#[test]
fn an_unusable_or_exposed_token_stops_the_start() {
    let project = Project::example();
    for token in ["two words", " "] {
        let run = Server::command(&project).env("REGRAFT_TOKEN", token).run();
        run.fails(2, "REGRAFT_TOKEN does not hold a usable token");
    }
    let file = project.outside("home/token");
    let start_with = |text: &str, mode| {
        fs::write(&file, text).unwrap();
        fs::set_permissions(&file, Permissions::from_mode(mode)).unwrap();
        Server::command(&project).env("REGRAFT_STATE_DIR", "../home").run()
    };
    start_with("", 0o600).fails(2, "token does not hold a usable token");
    start_with("sesame", 0o644).fails(1, "token is not private");
}

#[test]
fn directories_inside_the_repository_are_refused() {
    let project = Project::example();
    let before = project.fingerprint();
    for flag in ["--state-dir", "--patch-dir"] {
        let run = Server::command(&project).args([flag, "own"]).run();
        assert!(run.fails(1, "inside the repository").stderr.contains(flag));
    }
    let run = Server::command(&project).env("XDG_STATE_HOME", &project.root).run();
    run.fails(1, "inside the repository");
    assert_eq!(project.fingerprint(), before);
}

#[test]
fn no_auth_is_for_loopback_only() {
    let project = Project::example();
    let server = Server::spawn(Server::command(&project).arg("--no-auth"));
    assert!(server.config["headers"].is_null());
    assert_eq!(server.ping(&[]).status, 200);
    assert_eq!(server.ping(&[("Host", "site.example")]).status, 403);

    let arguments = ["serve", "--workspace", ".", "--no-auth", "--listen", "0.0.0.0:0"];
    project.regraft(&arguments).run().fails(1, "--no-auth would open the workspace");
}

#[test]
fn bad_settings_are_named() {
    let project = Project::example();
    let server = Server::start(&project);
    let serve =
        |arguments: &[&str]| project.regraft(&["serve", "--workspace"]).args(arguments).run();
    serve(&["missing"]).fails(2, "cannot open the folder missing");
    serve(&[".", "--listen", &server.address]).fails(2, "cannot listen on");
    serve(&[".", "--stdio", "--no-auth"]).fails(2, "cannot be used with");
    for name in ["*", "http://regraft"] {
        Server::command(&project).args(["--allow-host", name]).run().fails(2, "not a host name");
    }
}

#[test]
fn signals_end_it_cleanly() {
    let project = Project::example();
    for signal in [Signal::INT, Signal::TERM] {
        assert!(Server::start(&project).stop(signal).contains("shutting down"));
    }
}

/// A stdio server that has answered `initialize` with the first line of its stdout.
fn initialized_over_stdio(project: &Project) -> Child {
    let mut command = project.regraft(&["serve", "--workspace", ".", "--stdio"]);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let request = json!({
        "jsonrpc": "2.0",
        "id": 1,
        "method": "initialize",
        "params": {
            "protocolVersion": "2025-11-25",
            "capabilities": {},
            "clientInfo": { "name": "test", "version": "1" },
        },
    });
    writeln!(child.stdin.as_mut().unwrap(), "{request}").unwrap();
    let line = BufReader::new(child.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    let answer: Value = serde_json::from_str(&line).unwrap();
    assert_eq!(answer["result"]["serverInfo"]["name"], "regraft");
    child
}

#[test]
fn stdio_keeps_stdout_for_the_protocol_and_ends_with_stdin() {
    let project = Project::example();
    let output = initialized_over_stdio(&project).wait_with_output().unwrap();
    assert!(output.status.success() && output.stdout.is_empty(), "{output:?}");

    let unused = project.regraft(&["serve", "--workspace", ".", "--stdio"]).run().success();
    assert!(unused.stdout.is_empty() && unused.stderr.contains("mcpServers"), "{unused:?}");
}

#[test]
fn stdio_ends_on_a_signal_while_stdin_is_open() {
    let project = Project::example();
    let mut child = initialized_over_stdio(&project);
    let _open = child.stdin.take();
    kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(0));
}
