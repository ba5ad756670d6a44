//! Each limit refuses clearly, and loses nothing.

use serde_json::json;

use super::rig::{Queue, Rig, creation};
use crate::support::{Project, Server, assert_has};

on_both_queues!(
    a_full_queue_refuses_until_it_has_room,
    pending_patches_are_limited_and_a_stack_counts_once,
    a_stack_has_a_greatest_depth,
);

fn a_full_queue_refuses_until_it_has_room(queue: Queue) {
    let rig = Rig::new(queue, Project::example(), &["--max-queue", "2"]);
    let frozen = rig.freeze_engine();
    let jobs = ["a.js", "b.js"].map(|file| rig.submit("source_edit", creation(file, None)));
    // To call again is the remedy, so it never counts as a loop.
    for _ in 0..4 {
        let refusal = rig.run("source_edit", creation("c.js", None)).unwrap_err();
        assert_has(&refusal, &["Error: the queue is full, with 2 jobs", "Nothing was started"]);
    }
    drop(frozen);
    rig.result(&jobs[1]).unwrap();
    rig.create("c.js", None);
    assert_eq!(rig.inbox().len(), 3);
}

fn pending_patches_are_limited_and_a_stack_counts_once(queue: Queue) {
    let rig = Rig::new(queue, Project::example(), &["--max-pending", "2"]);
    let [first, second] = ["a.js", "b.js"].map(|file| rig.create(file, None));
    let refusal = rig.run("source_edit", creation("c.js", None)).unwrap_err();
    assert_has(&refusal, &["wait for review", "on_patch", "--max-pending"]);
    assert_eq!(rig.inbox().len(), 2);
    assert_eq!(rig.create("a.js", None), first);
    rig.create("c.js", Some(&second));

    rig.status(json!({ "id": first, "cancel": true })).unwrap();
    rig.create("d.js", None);
}

fn a_stack_has_a_greatest_depth(queue: Queue) {
    let rig = Rig::new(queue, Project::example(), &["--max-steps", "2"]);
    let top = rig.create("b.js", Some(&rig.create("a.js", None)));
    let refusal = rig.run("source_edit", creation("c.js", Some(&top))).unwrap_err();
    assert_has(&refusal, &["\"on_patch\"", "already holds 2 steps", "Stop until a person"]);
    rig.run("source_read", json!({ "path": "b.js", "on_patch": top })).unwrap();
}

#[test]
fn a_flood_of_calls_is_refused_as_tool_errors() {
    let project = Project::example();
    let server = Server::spawn(Server::command(&project).args(["--max-rate", "1"]));
    let refusal = (0..300).find_map(|_| server.call("job_status", json!({})).err()).unwrap();
    assert_has(&refusal, &["the limit of 1 a second", "Wait a second"]);
    assert!(server.rpc("tools/list", json!({}))["tools"].is_array());
}

#[test]
fn arguments_that_are_too_large_are_a_tool_error() {
    let project = Project::example();
    let arguments = json!({ "file": "a.txt", "new_text": "a".repeat(3 << 20) });
    let refusal = Server::start(&project).call("source_edit", arguments).unwrap_err();
    assert_has(&refusal, &["the limit is 2048 KiB", "smaller steps"]);
}
