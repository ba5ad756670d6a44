//! The checks that the broker finds by itself, and what it does when one gets worse.

use std::fs;

use serde_json::{Value, json};

use super::checks::verdict_on;
use super::repo::{Repo, assert_verdict, creation};
use super::running::{Running, await_state};
use crate::proof::glob_reader;
use crate::support::{assert_has, eventually};

fn with_scripts(manifest: Value, more: &[(&str, &str)]) -> Repo {
    let manifest = format!("{manifest:#}\n");
    Repo::new(&[&[("package.json", &*manifest), ("a.js", "exports.a = 1;\n")], more].concat())
}

fn tested() -> Repo {
    let test = ("test.js", "require('assert').equal(require('./a').a, 1);\n");
    with_scripts(json!({ "scripts": { "test": "node test.js" } }), &[test])
}

#[test]
fn they_run_by_default_and_the_commit_runs_once() {
    let repo = tested();
    let broker = Running::start(&repo, &[]);
    let verdict = verdict_on(&repo, "good", creation("b.js", "b();"));
    assert_verdict(&verdict, "pending", "`npm test` passed, with the patch and without it.");
    let verdict = verdict_on(&repo, "bad", repo.diff_of("echo 'x.y; exports.a = 1;' > a.js"));
    assert_verdict(&verdict, "check-failed", "What failed:\n");
    let log = broker.stop();
    assert_has(&log, &["Check       npm test: namespaces on"]);
    assert_eq!(log.matches("`npm test`, without the patch").count(), 1, "{log}");

    let _broker = Running::start(&repo, &["--no-check"]);
    let verdict = verdict_on(&repo, "unchecked", repo.diff_of("echo 'exports.a = 2;' > a.js"));
    assert_eq!(verdict["reason"], "It passed validation, and waits for a person.");
}

#[test]
fn without_a_running_broker_an_approval_runs_them() {
    let repo = tested();
    let id = repo.propose_script("echo 'x.y; exports.a = 1;' > a.js");
    repo.broker(&["approve", &id, "--yes"]).fails(1, "`npm test` failed (status 1) with the patch");
}

#[test]
fn a_patch_that_weakens_a_script_is_flagged_and_meets_the_committed_one() {
    let repo = tested();
    let _broker = Running::start(&repo, &[]);
    let weaken = "sed -i 's/node test.js/true/' package.json";
    let verdict = verdict_on(
        &repo,
        "a",
        repo.diff_of(&format!("{weaken}; echo 'x.y; exports.a = 1;' > a.js")),
    );
    assert_verdict(&verdict, "check-failed", "`npm test` failed");
    let shown = repo.broker(&["show", verdict["id"].as_str().unwrap()]).stdout;
    assert_has(
        &shown,
        &[
            "warning[weakens-check] package.json: It weakens `npm test`, which no longer gives test.js to node.",
        ],
    );
}

#[test]
fn what_keeps_them_from_running_is_said() {
    let repo = with_scripts(
        json!({ "scripts": { "test": "mocha" }, "devDependencies": { "mocha": "11" } }),
        &[],
    );
    let broker = Running::start(&repo, &[]);
    let missing =
        "The dependencies are not installed, so `npm test` cannot run. Run `npm install`.";
    assert_verdict(&verdict_on(&repo, "a", creation("b.js", "b();")), "pending", missing);
    assert_has(&broker.stop(), &[missing]);

    let repo = tested();
    repo.sh(r#"mkdir ../bin; ln -s "$(command -v git)" ../bin"#);
    let _broker = Running::spawn(Running::command(&repo).env("PATH", repo.outside("bin")));
    let verdict = verdict_on(&repo, "a", creation("b.js", "b();"));
    assert_verdict(
        &verdict,
        "pending",
        "does not run `npm test`, since the checks cannot be confined here",
    );
}

#[test]
fn a_check_that_gets_worse_without_newly_failing_is_a_warning() {
    let repo = Repo::new(&[("results", "ok 1 - a\nok 2 - b\nnot ok 3 - old\n")]);
    let _broker =
        Running::start(&repo, &["--check", "cat results; false", "--check", "grep ^ok results"]);
    let verdict = verdict_on(&repo, "a", repo.diff_of("sed -i '2s/ok/not ok/' results"));
    assert_verdict(&verdict, "pending", "is worse with it: it failed in a new way.");
    assert_verdict(&verdict, "pending", "passed 1 test instead of 2. What failed:\nnot ok 2 - b");
}

#[test]
fn a_migration_that_fails_is_narrowed_even_below_a_later_step() {
    let repo = Repo::of(glob_reader(4));
    let first = repo.emit(".", &["migrate"]);
    fs::remove_file(repo.inbox_entry(&format!("{first}.patch"))).unwrap();
    let whole = repo.emit(".", &["rewrite", "log($A)", "log($A, 1)", "--on-patch", &first]);
    let _broker = Running::start(&repo, &["--check", "sh check.sh"]);
    let verdict = await_state(&repo, &whole, "superseded");
    assert_verdict(
        &verdict,
        "superseded",
        "which holds back 1 file: lib/m3x.js. With it converted",
    );
    let narrowed = verdict["narrowed_to"].as_str().unwrap();
    assert_verdict(&repo.verdict(narrowed), "pending", "`sh check.sh` passed");
    assert_verdict(&repo.approve(narrowed), "merged", "");
    assert_eq!(repo.sh("sh check.sh; node index.js"), "4 1");
}

#[test]
fn a_patch_that_is_taken_back_during_its_checks_leaves_no_review() {
    let repo = Repo::plain();
    let gate = repo.outside("gate");
    fs::create_dir(&gate).unwrap();
    let wait = format!("until test -e {}/open; do sleep 0.05; done", gate.display());
    let broker = Running::start(&repo, &["--check", &wait, "--allow-read", "../gate"]);
    repo.drop_in("a", creation("c.js", "c();"));
    let patches = || broker.get("queue/9")["patches"].take();
    eventually("it is being checked", || (patches()[0]["state"] == "checking").then_some(()));
    fs::remove_file(repo.inbox_entry("a")).unwrap();
    fs::write(gate.join("open"), "").unwrap();
    eventually("it is gone", || (patches() == json!([])).then_some(()));
}
