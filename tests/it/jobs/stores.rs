//! Stores of other releases. `testdata/formats/jobs-v1.sql` is a dump that is never edited.

use std::fs;

use rusqlite::Connection;
use serde_json::json;

use super::rig::{Queue, Rig, id_in};
use crate::support::{Project, RunExt, assert_has};

/// A stopped server, and an empty database in the place of its store.
fn rig_with_blank_store() -> (Rig, Connection) {
    let project = Project::new(&[("a.js", "const one = require('./b');\none();\n")]);
    project.write("b.js", "module.exports = function one() {};\n");
    let mut rig = Rig::new(Queue::Sqlite, project, &[]);
    drop(rig.take_server());
    let path = rig.store_path();
    for extension in ["sqlite", "sqlite-wal", "sqlite-shm"] {
        let _ = fs::remove_file(path.with_extension(extension));
    }
    (rig, Connection::open(path).unwrap())
}

#[test]
fn a_version_1_store_opens_whole() {
    let (mut rig, store) = rig_with_blank_store();
    store.execute_batch(include_str!("../../../testdata/formats/jobs-v1.sql")).unwrap();
    // Or else all of it would have expired.
    let rejuvenate = "UPDATE jobs SET created = unixepoch(), ended = unixepoch() + ended * 0; \
                      UPDATE patches SET made = unixepoch()";
    store.execute_batch(rejuvenate).unwrap();
    let mut listing = store.prepare("SELECT id FROM jobs ORDER BY number").unwrap();
    let jobs: Vec<String> = listing.query_map((), |row| row.get(0)).unwrap().flatten().collect();
    rig.start();

    // Five that had ended, and then an open one for each tool.
    let replies: Vec<_> = jobs.iter().map(|job| rig.result(job).unwrap_or_else(|it| it)).collect();
    let expected = [
        "Verdict: rejected",
        "Error in \"file\"",
        "was cancelled",
        "no patch was made",
        "1 match",
        "Made patch-",
        "Made patch-",
        "Made patch-",
        "Made patch-",
        "Made patch-",
        "1 match",
        "references",
        "require('./b')",
    ];
    assert_eq!(replies.len(), expected.len());
    replies.iter().zip(expected).for_each(|(reply, part)| assert_has(reply, &[part]));
    let rejected = format!("{} [rejected] Add c (Not needed)", id_in(&replies[0], "patch-"));
    assert_has(&rig.status(json!({})).unwrap(), &[&rejected]);
    assert_eq!(rig.inbox().len(), 5);
}

#[test]
fn a_newer_store_is_refused_unchanged() {
    let (rig, store) = rig_with_blank_store();
    store.pragma_update(None, "user_version", 99).unwrap();
    let before = fs::read(rig.store_path()).unwrap();
    let mut serve = rig.project.regraft(&["serve", "--stdio", "--workspace", ".", "--state-dir"]);
    serve.arg(rig.project.outside("state")).run().fails(2, "version 99");
    assert_eq!(fs::read(rig.store_path()).unwrap(), before);
}

#[test]
fn a_damaged_store_is_named_with_its_remedy() {
    let (rig, _) = rig_with_blank_store();
    fs::write(rig.store_path(), "not a database\n".repeat(100)).unwrap();
    let run = |words: &[&str]| {
        let mut command = rig.project.regraft(words);
        command.args(["--workspace", ".", "--state-dir"]).arg(rig.project.outside("state")).run()
    };
    run(&["serve", "--stdio"]).fails(2, "Move it away");
    let doctor = run(&["doctor"]);
    assert_eq!(doctor.status, Some(1));
    assert_has(&doctor.stdout, &[rig.store_path().to_str().unwrap(), "Move it away"]);
}
