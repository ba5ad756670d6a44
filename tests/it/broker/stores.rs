//! The store, and those of other releases. Each in `testdata/formats` is a dump that is never edited.

use std::fs;

use rusqlite::Connection;

use super::repo::{Repo, assert_verdict, creation};
use super::running::Running;
use crate::support::RunExt;

fn store_of(repo: &Repo) -> Connection {
    fs::create_dir_all(repo.outside("broker")).unwrap();
    Connection::open(repo.outside("broker/store.sqlite")).unwrap()
}

#[test]
fn a_version_1_store_opens_whole() {
    opens_whole(include_str!("../../../testdata/formats/broker-v1.sql"));
}

#[test]
fn a_version_2_store_opens_whole() {
    opens_whole(include_str!("../../../testdata/formats/broker-v2.sql"));
}

fn opens_whole(dump: &str) {
    let repo = Repo::plain();
    store_of(&repo).execute_batch(dump).unwrap();
    let listed = repo.broker(&["list", "--json"]).success().json();
    let patches = listed["patches"].as_array().unwrap();
    let states: Vec<_> = patches.iter().map(|it| it["state"].as_str().unwrap()).collect();
    assert_eq!(states, ["pending", "merged", "reverted", "rejected", "refused"]);
    for patch in patches {
        let shown = repo.broker(&["show", patch["id"].as_str().unwrap()]).success().stdout;
        assert!(shown.contains("\n@@ -"), "{shown}");
    }
    assert_eq!(repo.broker(&["log"]).stdout.lines().count(), 10);

    repo.broker(&["approve", patches[0]["id"].as_str().unwrap(), "--yes"]).success();
    assert_eq!(repo.sh("cat a.js; git log -1 --format=%s"), "uno();\nSay it in Spanish");
}

#[test]
fn a_newer_store_is_refused_unchanged() {
    let repo = Repo::plain();
    store_of(&repo).pragma_update(None, "user_version", 99).unwrap();
    let before = fs::read(repo.outside("broker/store.sqlite")).unwrap();
    repo.broker(&["list"]).fails(2, "version 99");
    assert_eq!(fs::read(repo.outside("broker/store.sqlite")).unwrap(), before);
}

#[test]
fn a_different_diff_cannot_take_over_an_id() {
    let repo = Repo::plain();
    let diff = creation("c.js", "1;");
    let id = repo.propose(&diff);
    // As if the first diff were another one, whose hash starts with the same digits.
    store_of(&repo)
        .execute_batch("UPDATE reviews SET record = json_set(record, '$.diff_hash', 'other')")
        .unwrap();
    assert_verdict(&repo.submit(&diff), "same-id", &id);
    assert_eq!(repo.verdict(&id)["state"], "pending");
}

#[test]
fn a_closed_patch_keeps_its_diff_and_not_its_files() {
    let filler: String = (0..100_000).map(|line| format!("// {line}\n")).collect();
    let repo = Repo::new(&[("a.js", &format!("zero();\n{filler}"))]);
    let change = |name: &str| repo.propose_script(&format!("sed -i '1s/.*/{name}();/' a.js"));
    let ids = ["one", "two", "three", "four", "five", "six"].map(change);
    let diff_of =
        |id: &str| repo.broker(&["show", id]).stdout.split("===").nth(1).unwrap()[..40].to_owned();
    let diffs = ids.each_ref().map(|id| diff_of(id));
    for id in &ids[1..] {
        repo.broker(&["reject", id, "--reason", "no"]).success();
    }
    repo.approve(&ids[0]);
    assert!(
        repo.outside("broker/store.sqlite").metadata().unwrap().len() < filler.len() as u64 * 5
    );
    let blobs: u32 =
        store_of(&repo).query_row("SELECT count(*) FROM blobs", [], |it| it.get(0)).unwrap();
    assert_eq!((blobs, ids.each_ref().map(|id| diff_of(id))), (0, diffs));

    // Of the two sides, git now has only the new one.
    repo.sh("git reset -q --soft HEAD~; git commit -q --amend -m squashed; rm .git/ORIG_HEAD");
    repo.sh("git reflog expire --expire=now --all; git gc -q --prune=now");
    repo.broker(&["revert", &ids[0], "--yes"]).success();
    assert_eq!(repo.read("a.js"), format!("zero();\n{filler}"));
    repo.broker(&["retry", &ids[1]]).success();
}

#[test]
fn a_patch_that_was_stale_for_a_while_can_be_approved() {
    let repo = Repo::plain();
    let id = repo.propose_script("echo 'uno();' > a.js; rm b.js; echo 'tres();' > c.js");
    repo.sh("echo mine >> a.js");
    repo.broker(&["list"]).success();
    assert_eq!(repo.verdict(&id)["state"], "stale");
    repo.sh("git checkout -q .");
    repo.approve(&id);
    assert_eq!(repo.sh("cat *.js"), "uno();\ntres();");
}

#[test]
fn a_second_store_cannot_take_from_the_inbox_of_a_running_broker() {
    let repo = Repo::plain();
    let running = Running::start(&repo, &[]);
    for command in [&["list"][..], &["run", "--listen", "127.0.0.1:0"]] {
        let other = repo.command(command).args(["--broker-dir", "../other"]).run();
        other.fails(2, &format!("another store, {}", repo.outside("broker").display()));
    }
    repo.broker(&["list"]).success();
    running.stop();
    repo.broker(&["list", "--broker-dir", "../other"]).success();
}
