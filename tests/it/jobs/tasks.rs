//! MCP's tasks extension.

use serde_json::{Value, json};

use super::rig::{Queue, Rig, creation};
use crate::support::{Project, assert_has, watch_until};

fn ask(rig: &Rig, method: &str, params: Value, capabilities: Value) -> Value {
    let response = std::io::read_to_string(rig.server().begin_modern(method, params, capabilities));
    let response = response.unwrap();
    serde_json::from_str(response.split_once("\r\n\r\n").unwrap().1).expect(&response)
}

fn with_tasks(rig: &Rig, method: &str, params: Value) -> Value {
    ask(rig, method, params, json!({ "extensions": { "io.modelcontextprotocol/tasks": {} } }))
}

#[test]
fn a_job_is_a_task_for_a_client_that_declares_them() {
    let mut rig = Rig::new(Queue::Sqlite, Project::example(), &[]);
    let frozen = rig.freeze_engine();
    let edit = |arguments| json!({ "name": "source_edit", "arguments": arguments });
    let start = |arguments| {
        let created = with_tasks(&rig, "tools/call", edit(arguments))["result"].take();
        assert_eq!(
            (&created["resultType"], &created["status"]),
            (&json!("task"), &json!("working"))
        );
        json!({ "taskId": created["taskId"] })
    };
    let (made, cancelled) = (start(creation("a.js", None)), start(creation("b.js", None)));
    let failed = start(json!({ "file": "nowhere.js", "old_text": "a", "new_text": "b" }));
    let plain = ask(&rig, "tools/call", edit(creation("a.js", None)), json!({}));
    assert_has(&plain["result"]["content"].to_string(), &["Not done yet"]);
    assert!(with_tasks(&rig, "tasks/cancel", cancelled.clone())["error"].is_null());

    drop((rig.take_server(), frozen));
    rig.start();
    let ended = |task: &Value| {
        let get = || with_tasks(&rig, "tasks/get", task.clone())["result"].take();
        watch_until("the task ends", get, |it| it["status"] != "working")
    };
    assert_has(&ended(&made).to_string(), &[r#""status":"completed""#, "Made patch-"]);
    assert_eq!(ended(&cancelled)["status"], "cancelled");
    let failure = ended(&failed);
    assert_has(&failure.to_string(), &[r#""status":"completed""#, r#""isError":true"#]);
    assert_eq!([ended(&failed), ended(&failed)], [failure.clone(), failure]);
    assert_eq!(rig.inbox().len(), 1);
    assert_eq!(with_tasks(&rig, "tasks/get", json!({ "taskId": "none" }))["error"]["code"], -32602);
}
