//! Stores of other releases. `testdata/formats/broker-v1.sql` is a dump that is never edited.

use std::fs;

use rusqlite::Connection;

use super::repo::{Repo, assert_verdict, creation};

fn store_of(repo: &Repo) -> Connection {
    fs::create_dir_all(repo.outside("broker")).unwrap();
    Connection::open(repo.outside("broker/store.sqlite")).unwrap()
}

#[test]
fn a_version_1_store_opens_whole() {
    let repo = Repo::plain();
    store_of(&repo).execute_batch(include_str!("../../../testdata/formats/broker-v1.sql")).unwrap();
    let listed = repo.broker(&["list", "--json"]).success().json();
    let patches = listed["patches"].as_array().unwrap();
    let states: Vec<_> = patches.iter().map(|it| it["state"].as_str().unwrap()).collect();
    assert_eq!(states, ["pending", "merged", "reverted", "rejected", "refused"]);
    for patch in patches {
        repo.broker(&["show", patch["id"].as_str().unwrap()]).success();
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
