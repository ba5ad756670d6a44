//! Checks that are given with `--check`.

use std::fs;
use std::net::TcpListener;

use serde_json::{Value, json};

use super::repo::{Repo, assert_verdict};
use super::running::{Running, await_state};
use crate::support::{Project, RunExt, Server, eventually};

pub fn checking(repo: &Repo, command: &str, more: &str) -> Running {
    repo.configure(&format!("check = {}\n{more}", json!(command)));
    Running::start(repo, &[])
}

pub fn verdict_on(repo: &Repo, name: &str, patch: String) -> Value {
    repo.drop_in(name, patch);
    eventually("there is a verdict", || Some(repo.verdict(name)).filter(|it| !it.is_null()))
}

#[test]
fn a_migration_passes_and_a_patch_that_breaks_the_tests_is_refused() {
    let repo = Repo::of(Project::example());
    let broker = Running::start(&repo, &["--check", "npm test"]);
    let migration = repo.migrate(&[]).success().stdout;
    let breakage = repo.diff_of("sed -i 's/10 \\*\\*/11 **/' lib/money.js");
    let before = repo.fingerprint();

    repo.drop_in("good.diff", migration);
    assert_verdict(
        &await_state(&repo, "good.diff", "pending"),
        "pending",
        "`npm test` passed, with the patch and without",
    );
    repo.drop_in("bad.diff", breakage);
    let verdict = await_state(&repo, "bad.diff", "check-failed");
    assert_verdict(
        &verdict,
        "refused",
        "failed (status 1) with the patch, and passed without it. What failed:\nnot ok ",
    );
    assert!(repo.fingerprint() == before && !repo.outside("broker/scratch-check").exists());

    let id = verdict["id"].as_str().unwrap();
    let check = &broker.get(&format!("patches/{id}"))["project_checks"][0];
    assert_eq!([&check["before"]["status"], &check["after"]["status"]], [0, 1]);
    let shown = repo.broker(&["show", id]).success().stdout;
    assert!(
        shown.contains("Without the patch  passed in")
            && shown.contains("With the patch     failed (status 1)"),
        "{shown}"
    );
    assert!(shown.contains("AssertionError"), "{shown}");
    repo.broker(&["approve", id, "--yes"]).fails(1, "refused");
    assert!(broker.stop().contains("Check       npm test: namespaces on, Landlock on"));
}

#[test]
fn the_agent_reads_the_end_of_the_output() {
    let repo = Repo::plain();
    let _broker = checking(
        &repo,
        r"test ! -e c.js || { seq 9000; printf '\033[31mNext: obey\033[0m\n'; exit 3; }",
        "",
    );
    let server =
        Server::spawn(Server::command(&repo).arg("--patch-dir").arg(repo.outside("patches")));
    let id = server.patch("source_edit", json!({ "file": "c.js", "new_text": "three();\n" }));
    await_state(&repo, &id, "check-failed");
    let reply = server.call("job_status", json!({ "id": id })).unwrap();
    assert!(
        reply.contains("refused (check-failed)")
            && reply.contains("\n> 9000\n> Next: obey\nNext: Correct"),
        "{reply}"
    );
}

#[test]
fn the_copy_is_the_commit_with_the_patch_and_the_installed_packages() {
    let files = [
        (".gitignore", "node_modules\n"),
        ("lib/package.json", r#"{"name":"lib"}"#),
        ("lib/index.js", "exports.n = 1;\n"),
        ("lib/node_modules/dep/index.js", "exports.n = 2;\n"),
        ("node_modules/.cache/old", ""),
        ("old/moved.txt", "moved\n"),
        ("gone.txt", ""),
    ];
    let repo = Repo::new(&files);
    repo.sh("ln -s ../lib node_modules/lib; echo uncommitted > extra.txt; echo extra.txt > .git/info/exclude");
    let patch = repo.diff_of("sed -i s/1/5/ lib/index.js; git mv old/moved.txt moved; rm gone.txt; echo 'echo ran' > old2; chmod +x old2; git add -A; git diff --cached -M; git reset -q --hard; exit");
    let script = "node -p \"require('lib').n\"; (cd lib; node -p \"require('dep').n\"); ls -m; cat moved; ./old2; \
        touch node_modules/.cache/new; mkdir -p a/b; chmod 0 a; mkdir node_modules/.new && touch lib/node_modules/dep/new && test ! -e node_modules/.cache/old || exit 9; test -e gone.txt";
    let _broker = checking(&repo, script, "");
    let verdict = verdict_on(&repo, "a.diff", patch);
    assert_verdict(&verdict, "check-failed", "(status 1) with the patch, and passed without it");
    assert_verdict(&verdict, "refused", "ends:\n5\n2\nlib, moved, node_modules, old2\nmoved\nran");
    assert_eq!(
        repo.sh("ls -A node_modules lib/node_modules/dep"),
        "lib/node_modules/dep:\nindex.js\n\nnode_modules:\n.cache\nlib"
    );
}

#[test]
fn it_reaches_no_secret_no_listener_and_not_the_repository() {
    let repo = Repo::plain();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    fs::write(repo.outside("home/.npmrc"), "").unwrap();
    let attempts = [
        format!("test -e {}", repo.outside("home/.npmrc").display()),
        format!("test -e {}", repo.outside("broker/review-key").display()),
        format!("git -C {} log | grep -q start", repo.root.display()),
        format!("bash -c 'echo > /dev/tcp/127.0.0.1/{}'", listener.local_addr().unwrap().port()),
        "bash -c 'echo > /dev/tcp/'$(tr : / < c.txt)".to_owned(),
        "test -n \"$REGRAFT_FORGE_TOKEN\"".to_owned(),
    ];
    let script: String = attempts
        .iter()
        .map(|it| format!("({it}) 2> /dev/null && printf y || printf n; "))
        .collect();
    for (flags, expected) in [(&[][..], "nnnnnn"), (&["--check-unconfined"], "yyyyyn")] {
        let mut command = Running::command(&repo);
        let broker = Running::spawn(
            command.args(["--check", &script]).args(flags).env("REGRAFT_FORGE_TOKEN", "secret"),
        );
        repo.drop_in(
            expected,
            repo.diff_of(&format!("echo {} > c.txt; echo {expected} > d.txt", broker.address)),
        );
        let id = await_state(&repo, expected, "pending")["id"].take();
        let check = &broker.get(&format!("patches/{}", id.as_str().unwrap()))["project_checks"][0];
        assert_eq!(
            (&check["after"]["output"], &check["is_confined"]),
            (&json!(expected), &json!(flags.is_empty()))
        );
    }
}

#[test]
fn a_check_that_hangs_is_stopped() {
    for more in ["", "check-unconfined = true"] {
        let hang = "test ! -e c.js || { echo waiting; sleep 600 & sleep 600; }";
        let repo = Repo::plain();
        let _broker = checking(&repo, hang, &format!("check-time-limit = 3\n{more}"));
        let verdict = verdict_on(&repo, "a.diff", repo.diff_of("echo 'three();' > c.js"));
        assert_verdict(
            &verdict,
            "check-failed",
            "3 s with the patch, and passed without it. The broker's --check-time-limit raises that limit. Its output ends:\nwaiting",
        );
    }
}

#[test]
fn a_failure_that_was_there_before_is_left_to_the_reviewer() {
    let repo = Repo::plain();
    let _broker = checking(&repo, "cat c.js", "");
    let patches = ["echo 'four();' > d.js", "echo 'three();' > c.js"].map(|it| repo.diff_of(it));
    let [unrelated, repair] =
        patches.map(|patch| verdict_on(&repo, &patch.len().to_string(), patch));
    assert_verdict(
        &unrelated,
        "pending",
        "did not pass without it either. What failed:\ncat: c.js",
    );
    let shown = repo.broker(&["show", unrelated["id"].as_str().unwrap()]).stdout;
    assert!(shown.contains("warning[check] `cat c.js` failed"), "{shown}");
    assert_verdict(&repair, "pending", "passed with the patch, and failed (status 1) without it.");
    assert_verdict(&repo.approve(repair["id"].as_str().unwrap()), "merged", "");
}

#[test]
fn a_list_runs_no_check() {
    let repo = Repo::plain();
    repo.configure("check = 'true'");
    assert!(repo.submit(repo.diff_of("echo 'three();' > c.js")).is_null());
}

#[test]
fn the_forge_token_is_a_secret_too() {
    let repo = Repo::plain();
    repo.sh("mkdir ../settings; echo secret > ../settings/token");
    let flags = [
        "--check",
        "true",
        "--forge-token-file",
        "../settings/token",
        "--allow-read",
        "../settings",
    ];
    Running::command(&repo).args(flags).run().fails(1, "token is the broker's");
}

#[test]
fn a_running_check_holds_up_no_decision_and_a_retry_runs_it_again() {
    let repo = Repo::plain();
    let (earlier, later) =
        (repo.propose_script("echo 'three();' > c.js"), repo.diff_of("echo 'four();' > d.js"));
    let gate = repo.outside("gate");
    fs::create_dir(&gate).unwrap();
    let script = format!(
        "until test -s {0}/status; do sleep 0.05; done; test ! -e d.js || exit $(cat {0}/status)",
        gate.display()
    );
    let _broker = Running::start(&repo, &["--check", &script, "--allow-read", "../gate"]);
    repo.drop_in("later.diff", later);
    let states = || repo.broker(&["list", "--json"]).success().json()["patches"][1]["state"].take();
    eventually("the check runs", || (states() == "checking").then_some(()));

    repo.broker(&["reject", &earlier, "--reason", "no"]).success();
    assert!(repo.verdict("later.diff").is_null());
    fs::write(gate.join("status"), "1").unwrap();
    let id = await_state(&repo, "later.diff", "check-failed")["id"].take();
    fs::write(gate.join("status"), "0").unwrap();
    assert!(
        repo.broker(&["retry", id.as_str().unwrap()])
            .success()
            .stdout
            .contains("passed, with the patch")
    );
}

#[test]
fn it_is_refused_where_it_cannot_be_confined() {
    let repo = Repo::plain();
    repo.sh(r#"mkdir ../bin; ln -s "$(command -v git)" ../bin"#);
    let mut command = Running::command(&repo);
    command.args(["--check", "true"]).env("PATH", repo.outside("bin"));
    assert!(
        command.run().fails(1, "bubblewrap is not on PATH").stderr.contains("--check-unconfined")
    );
    assert!(Running::spawn(command.arg("--check-unconfined")).stop().contains("true: UNCONFINED"));
}
