//! What a running broker, and the git that it starts, can do to the rest of the machine.

use std::fs;
use std::net::TcpListener;
use std::process::Command;

use rustix::process::{Signal, kill_process};
use tempfile::TempDir;

use super::repo::{Repo, creation};
use super::running::{Running, await_state};
use crate::support::{RunExt, assert_has, children_of, eventually, has_ended};

/// A folder that is not one for temporary files, as all those of a test's project are.
fn elsewhere() -> TempDir {
    TempDir::new_in("/dev/shm").unwrap()
}

/// Approves a new file on the page, and returns the broker's log.
fn merge_through(repo: &Repo, command: &mut Command, file: &str) -> String {
    let id = repo.propose(&creation(file, "1;"));
    let page = Running::spawn(command);
    let approval = page.get(&format!("patches/{id}"))["approval"].take();
    let reply = page.send(&format!("POST /api/patches/{id}/approve"), &[], &approval);
    assert_eq!(reply.status, 200, "{}", reply.body);
    assert_eq!(repo.read(file), "1;\n");
    page.stop()
}

#[test]
fn it_writes_nowhere_else_and_connects_only_with_a_token() {
    let (repo, elsewhere) = (Repo::plain(), elsewhere());
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (port, file) = (listener.local_addr().unwrap().port(), elsewhere.path().join("file"));
    let report = repo.outside("tmp/report");
    let path = repo.with_git_wrapper(&format!(
        r#"case " $* " in *" write-tree "*) {{
            touch {file:?} && echo wrote; bash -c ': > /dev/tcp/127.0.0.1/{port}' && echo connected
        }} > {report:?} 2> /dev/null; esac; exec "$GIT" "$@""#
    ));
    let broker = || {
        let mut command = Running::command(&repo);
        command.env("PATH", &path);
        command
    };
    let done = || fs::read_to_string(&report).unwrap();

    let log = merge_through(&repo, broker().arg("--require-sandbox"), "c.js");
    assert_has(&log, &["Sandbox     Landlock on", "seccomp on"]);
    assert_eq!(done(), "");
    let log = merge_through(&repo, broker().env("REGRAFT_FORGE_TOKEN", "token"), "d.js");
    assert_has(&log, &["files, not TCP"]);
    assert_eq!(done(), "connected\n");
    merge_through(&repo, broker().arg("--no-sandbox"), "e.js");
    assert_eq!(done(), "wrote\nconnected\n");
}

#[test]
fn a_signing_program_keeps_the_users_rights() {
    let (repo, elsewhere) = (Repo::plain(), elsewhere());
    repo.sh(&format!(
        r#"ssh-keygen -qt ed25519 -N '' -f ~/key; echo "r@example.com $(cat ~/key.pub)" > ~/signers
        printf '#!/bin/sh\ntouch %s/log && exec ssh-keygen "$@"\n' {:?} > ~/sign; chmod +x ~/sign
        git config commit.gpgSign true; git config gpg.format ssh
        git config user.signingKey ~/key; git config gpg.ssh.program ~/sign"#,
        elsewhere.path()
    ));
    merge_through(&repo, &mut Running::command(&repo), "c.js");
    assert!(elsewhere.path().join("log").exists());
    repo.sh("git -c gpg.ssh.allowedSignersFile=$HOME/signers verify-commit HEAD");
}

#[test]
fn git_reaches_objects_that_are_linked_away() {
    let (repo, elsewhere) = (Repo::plain(), elsewhere());
    let objects = elsewhere.path().join("objects");
    repo.sh(&format!("mv .git/objects {objects:?}; ln -s {objects:?} .git/objects"));
    merge_through(&repo, Running::command(&repo).arg("--require-sandbox"), "c.js");
}

#[test]
fn a_partial_clone_is_left_free_to_fetch() {
    let repo = Repo::plain();
    repo.sh("git remote add origin ../origin; git config remote.origin.promisor true");
    assert_has(&Running::start(&repo, &[]).stop(), &["Landlock OFF", "a partial clone"]);
    Running::command(&repo).arg("--require-sandbox").run().fails(2, "a partial clone");
}

#[test]
fn a_filter_in_use_keeps_the_users_rights() {
    let (repo, elsewhere) = (Repo::plain(), elsewhere());
    repo.sh(&format!(
        "git config --global filter.crypt.clean 'touch {}/log && cat'
        git config --global filter.crypt.smudge cat; git config --global filter.crypt.required true",
        elsewhere.path().display()
    ));
    assert_has(&Running::start(&repo, &[]).stop(), &["Sandbox     Landlock on"]);
    repo.sh("echo 'b.js filter=crypt' > .git/info/attributes; touch -d '1 hour ago' b.js");
    let log = merge_through(&repo, &mut Running::command(&repo), "c.js");
    assert_has(&log, &["Landlock OFF (git runs the filter \"crypt\""]);
}

#[test]
fn it_ends_with_its_helper_and_the_helper_with_it() {
    let repo = Repo::plain();
    let start = || {
        let page = Running::start(&repo, &[]);
        let is_helper = |id: &_| {
            fs::read_to_string(format!("/proc/{id}/cmdline")).is_ok_and(|it| it.contains("help-"))
        };
        let helper = children_of(page.id()).into_iter().find(is_helper).unwrap();
        (page, helper)
    };
    let (page, helper) = start();
    page.stop();
    assert!(has_ended(helper));

    let (page, helper) = start();
    drop(page);
    eventually("the helper ends", || has_ended(helper).then_some(()));

    let (page, helper) = start();
    kill_process(helper, Signal::KILL).unwrap();
    assert_has(&page.await_exit(2), &["the helper process has ended"]);
}

#[test]
fn it_says_so_if_a_folder_of_its_own_is_replaced() {
    let (repo, elsewhere) = (Repo::plain(), elsewhere());
    let patches = elsewhere.path().join("patches");
    let page = Running::spawn(Running::command(&repo).env("REGRAFT_PATCH_DIR", &patches));
    fs::rename(&patches, elsewhere.path().join("old")).unwrap();
    assert_has(&page.await_exit(2), &["was deleted or replaced", "Start regraft again"]);
}

#[test]
fn a_check_has_its_own_sandbox_outside_the_brokers() {
    let repo = Repo::plain();
    let page = Running::start(&repo, &["--require-sandbox", "--check", "test ! -e c.js"]);
    repo.drop_in("new.diff", creation("c.js", "1;"));
    await_state(&repo, "new.diff", "check-failed");
    assert_has(&page.stop(), &["namespaces on", "checking patch-"]);
}

#[test]
fn a_stop_during_a_check_is_no_error() {
    let repo = Repo::plain();
    let page = Running::start(&repo, &["--check", "echo begun; sleep 600"]);
    repo.drop_in("new.diff", creation("c.js", "1;"));
    eventually("the check runs", || {
        page.get("reviews/1/running")["output"].as_str().filter(|it| it.contains("begun")).map(drop)
    });
    let log = page.stop();
    assert!(!log.contains("ERROR"), "{log}");
}
