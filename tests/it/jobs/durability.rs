//! What was acknowledged outlasts the server, and a cleaned tmp directory.

use std::fs;

use rusqlite::Connection;
use rustix::process::Signal;
use serde_json::json;

use super::rig::{Queue, Rig, creation, id_in};
use crate::support::{Project, TOOL, assert_has, eventually};

on_both_queues!(
    jobs_complete_after_kill_9_with_one_patch_each,
    a_job_outlasts_a_clean_shutdown,
    a_result_outlasts_the_server,
    a_vanished_patch_is_delivered_again,
    the_same_call_joins_its_job_and_gets_the_same_patch,
    a_deleted_store_is_written_again,
    old_jobs_expire,
);

fn jobs_complete_after_kill_9_with_one_patch_each(queue: Queue) {
    let mut rig = Rig::new(queue, Project::example(), &[]);
    let frozen = rig.freeze_engine();
    let running = rig.submit(TOOL, json!({}));
    rig.status_once(&running, "is running");
    let queued = rig.submit("source_edit", creation("new.js", None));
    rig.status_once(&queued, "is queued behind 1 job");
    drop(rig.take_server());
    drop(frozen);
    assert_eq!(rig.inbox(), [""; 0]);

    rig.start();
    let mut patches = [running, queued].map(|job| id_in(&rig.result(&job).unwrap(), "patch-"));
    assert!(rig.project.emitted(&patches[0]).ends_with(&rig.project.migrate(&[]).stdout));
    let mut inbox = rig.inbox();
    inbox.sort();
    patches.sort();
    assert_eq!(inbox, patches);
}

fn a_job_outlasts_a_clean_shutdown(queue: Queue) {
    let mut rig = Rig::new(queue, Project::example(), &[]);
    let frozen = rig.freeze_engine();
    let job = rig.submit(TOOL, json!({}));
    rig.status_once(&job, "is running");
    rig.take_server().stop(Signal::TERM);
    drop(frozen);
    rig.start();
    assert_eq!(vec![id_in(&rig.result(&job).unwrap(), "patch-")], rig.inbox());
}

fn a_result_outlasts_the_server(queue: Queue) {
    let mut rig = Rig::new(queue, Project::example(), &[]);
    let frozen = rig.freeze_engine();
    let failing = json!({ "file": "missing.js", "old_text": "a", "new_text": "b" });
    let jobs = [rig.submit(TOOL, json!({})), rig.submit("source_edit", failing)];
    drop(frozen);
    let before = jobs.each_ref().map(|job| rig.result(job));
    assert!(before[0].is_ok() && before[1].is_err(), "{before:?}");
    drop(rig.take_server());
    rig.start();
    assert_eq!(jobs.map(|job| rig.result(&job)), before);
}

fn a_vanished_patch_is_delivered_again(queue: Queue) {
    let mut rig = Rig::new(queue, Project::example(), &[]);
    let id = rig.create("new.js", None);
    let (file, text) = (rig.project.inbox().remove(0), rig.project.emitted(&id));
    fs::remove_file(&file).unwrap();
    eventually("the patch is back", || fs::read_to_string(&file).ok().filter(|it| *it == text));

    // As after a reboot.
    drop(rig.take_server());
    fs::remove_dir_all(file.ancestors().nth(2).unwrap()).unwrap();
    rig.start();
    assert_eq!(rig.project.emitted(&id), text);
}

fn the_same_call_joins_its_job_and_gets_the_same_patch(queue: Queue) {
    let rig = Rig::new(queue, Project::example(), &[]);
    let frozen = rig.freeze_engine();
    let job = rig.submit(TOOL, json!({}));
    assert_eq!(rig.submit(TOOL, json!({ "path": null })), job);
    drop(frozen);
    let patch = id_in(&rig.result(&job).unwrap(), "patch-");
    assert_eq!(id_in(&rig.run(TOOL, json!({})).unwrap(), "patch-"), patch);
    assert_eq!(rig.inbox(), [patch]);
}

fn a_deleted_store_is_written_again(queue: Queue) {
    let mut rig = Rig::new(queue, Project::example(), &[]);
    let frozen = rig.freeze_engine();
    let before = rig.submit("source_edit", creation("a.js", None));
    // In one step, since the server may be quick to put it back.
    fs::rename(rig.project.outside("state/jobs"), rig.project.outside("deleted")).unwrap();
    fs::remove_dir_all(rig.project.outside("deleted")).unwrap();
    let after = rig.submit("source_edit", creation("b.js", None));
    drop((rig.take_server(), frozen));
    rig.start();
    for job in [before, after] {
        assert_has(&rig.result(&job).unwrap(), &["Made patch-"]);
    }
}

fn old_jobs_expire(queue: Queue) {
    let mut rig = Rig::new(queue, Project::example(), &[]);
    let frozen = rig.freeze_engine();
    let [old, recent] = ["a.js", "b.js"].map(|it| rig.submit("source_edit", creation(it, None)));
    drop(frozen);
    rig.result(&recent).unwrap();
    drop(rig.take_server());
    let store = Connection::open(rig.store_path()).unwrap();
    for (job, days) in [(&old, 8), (&recent, 6)] {
        let sql = "UPDATE jobs SET ended = ended - ? * 86400 WHERE id = ?";
        assert_eq!(store.execute(sql, (days, job)).unwrap(), 1);
    }
    rig.start();
    assert_has(&rig.result(&old).unwrap_err(), &["has expired", "job_status {}"]);
    assert_has(&rig.result(&recent).unwrap(), &["Made patch-"]);
}
