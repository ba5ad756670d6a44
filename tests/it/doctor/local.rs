//! With no URL.

use std::fs::{self, Permissions};
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Child, Stdio};

use super::{assert_fails, assert_warns, line};
use crate::support::{Project, Run, RunExt, Server};

fn doctor(project: &Project, arguments: &[&str]) -> Run {
    project.regraft_unprivileged(&["doctor"]).args(arguments).run()
}

fn set_mode(path: impl AsRef<Path>, mode: u32) {
    fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
}

struct RunningBroker(Child);

impl RunningBroker {
    fn start(project: &Project) -> Self {
        let identity = "git config user.name Tester && git config user.email tester@example.com";
        project.shell(&format!("{identity} && git add . && git commit -qm Start")).success();
        let mut command = project.regraft(&["broker", "run", "--listen", "127.0.0.1:0"]);
        let mut broker =
            Self(command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
        let link = BufReader::new(broker.0.stdout.take().unwrap()).lines().next();
        assert!(link.is_some(), "the broker did not start");
        // Once there is a verdict, the broker has made their folder.
        project.migrate(&["--emit"]).success();
        project.regraft(&["broker", "list"]).run().success();
        broker
    }
}

impl Drop for RunningBroker {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
fn a_fresh_checkout_lacks_only_the_broker() {
    let project = Project::example();
    let before = project.fingerprint();
    let run = doctor(&project, &[]);
    assert!(line(&run, "ok", "git").starts_with("git version 2."));
    assert_eq!(line(&run, "ok", "workspace"), project.root.to_str().unwrap());
    assert!(line(&run, "ok", "token").starts_with("none yet"));
    assert_warns(&run, "broker", "no broker is running", "regraft broker run");

    assert_eq!(project.fingerprint(), before);
    assert_eq!(project.inbox(), [] as [&Path; 0]);
    assert_eq!(fs::read_dir(line(&run, "ok", "state directory")).unwrap().count(), 0);
}

#[test]
fn git_that_is_missing_old_or_broken() {
    let project = Project::example();
    let run = || project.regraft(&["doctor"]).env("PATH", project.outside("home")).run();
    assert_fails(&run(), "git", "cannot run git", "2.31 or later");
    for (printed, cause) in [("git version 2.4.12", "too old"), ("hello", "as \"hello\"")] {
        // Written by a shell: a file that any thread here has open for writing cannot be run.
        project.shell(&format!("printf '#!/bin/sh\\necho {printed}' > ~/git")).success();
        set_mode(project.outside("home/git"), 0o755);
        assert_fails(&run(), "git", cause, "2.31 or later");
    }
}

#[test]
fn a_workspace_that_is_missing_or_not_a_checkout() {
    let project = Project::example();
    let run = doctor(&project, &["--workspace", "absent"]);
    assert_fails(&run, "workspace", "cannot open the folder absent", "Name a folder");
    fs::remove_dir_all(project.root.join(".git")).unwrap();
    assert_warns(&doctor(&project, &[]), "workspace", "in no git repository", "git init");
}

#[test]
fn folders_inside_the_repository_or_not_writable() {
    let project = Project::example();
    fs::create_dir_all(project.outside("closed/inbox")).unwrap();
    set_mode(project.outside("closed/inbox"), 0o500);
    let cases = [
        ("patch directory", "--patch-dir", "../closed"),
        ("state directory", "--state-dir", "../closed/inbox"),
    ];
    for (check, flag, closed) in cases {
        assert_fails(&doctor(&project, &[flag, "lib"]), check, "inside the repository", flag);
        assert_fails(&doctor(&project, &[flag, closed]), check, "Permission denied", flag);
    }
}

#[test]
fn the_token_is_the_one_that_the_server_would_use() {
    let project = Project::example();
    let authorization = Server::start(&project).authorization().to_owned();
    let file = line(&doctor(&project, &[]), "ok", "token");
    assert_eq!(authorization, format!("Bearer {}", fs::read_to_string(&file).unwrap().trim()));

    set_mode(&file, 0o644);
    assert_fails(&doctor(&project, &[]), "token", "lets other users in", "Remove it");

    let with = |token| project.regraft(&["doctor"]).env("REGRAFT_TOKEN", token).run();
    assert_eq!(line(&with("mine"), "ok", "token"), "REGRAFT_TOKEN");
    assert_fails(&with("two words"), "token", "usable token", "printable ASCII");
}

#[test]
fn a_broker_that_runs_watches_elsewhere_or_has_stopped() {
    let project = Project::example();
    let broker = RunningBroker::start(&project);
    assert_eq!(line(&doctor(&project, &[]), "ok", "broker"), "running");
    let run = doctor(&project, &["--patch-dir", "../other"]);
    assert_warns(&run, "broker", "another patch directory", "the same --patch-dir");
    drop(broker);
    assert_warns(&doctor(&project, &[]), "broker", "none is running as this user", "broker run");
}
