//! What a small model gets wrong, and the way out that it is shown.

use serde_json::{Value, json};

use super::rig::{Queue, Rig, creation, id_in};
use crate::support::{Project, Server, assert_has};

fn shop() -> Project {
    Project::new(&[("lib/cart.js", "export function totalPrice() {}\n")])
}

#[test]
fn a_near_miss_is_shown_the_call_that_works() {
    let project = shop();
    let server = Server::start(&project);
    let file = "lib/cart.js";
    let mistakes = [
        ("source_read", json!({ "path": "lib/carts.js" })),
        ("source_read", json!({ "path": "cart.js" })),
        ("source_read", json!({ "path": "/mounted/elsewhere/lib/cart.js" })),
        ("source_read", json!({ "path": "src/cart.ts" })),
        ("source_read", json!({ "path": file, "symbol": "totalPrise" })),
        ("source_read", json!({ "file": file })),
        ("read_source", json!({ "path": file })),
        ("ast_find_refs", json!({ "file": file, "symbol": "totalPrice" })),
        ("ast_find_references", json!({ "file": "lib/Cart.js", "symbol": "totalPrice" })),
        ("ast_find_references", json!({ "file": file, "symbol": "total_price" })),
        ("ast_rename_symbol", json!({ "file": file, "symbol": "totalPrice", "newName": "sum" })),
        ("ast_move_file", json!({ "from": "lib/cart", "to": "lib/basket.js" })),
        ("source_edit", json!({ "file": "cart.js", "old_text": "{}", "new_text": "{ }" })),
    ];
    for (tool, arguments) in mistakes {
        let reply = server.call(tool, arguments).unwrap_err();
        let (_, call) = reply.split_once("A correct call: ").expect(&reply);
        let (tool, arguments) = call.lines().next().unwrap().split_once(' ').unwrap();
        let arguments: Value = serde_json::from_str(arguments).unwrap();
        assert!(arguments.to_string().contains(file), "{reply}");
        assert!(server.call(tool, arguments).is_ok(), "{reply}");
    }
}

#[test]
fn the_third_identical_failure_is_answered_differently() {
    let project = shop();
    let server = Server::start(&project);
    let fail = |arguments| server.call("source_read", arguments).unwrap_err();
    let first = fail(json!({ "path": "lib/carts.js", "line": 1 }));
    fail(json!({ "path": "elsewhere.js" }));
    assert!(fail(json!({ "line": "1", "path": "lib/carts.js" })).starts_with("Error in"));
    insta::assert_snapshot!(fail(json!({ "path": "lib/carts.js", "line": 1, "symbol": null })));

    // The call is still tried, and a success ends the streak.
    project.write("lib/carts.js", "1;\n");
    server.call("source_read", json!({ "path": "lib/carts.js", "line": 1 })).unwrap();
    std::fs::remove_file(project.root.join("lib/carts.js")).unwrap();
    assert_eq!(fail(json!({ "path": "lib/carts.js", "line": 1 })), first);
}

#[test]
fn a_wrong_id_leads_to_the_recap() {
    let project = shop();
    let server = Server::start(&project);
    for id in ["job-000000000000", "patch-000000000000", "the last one"] {
        let reply = server.call("job_status", json!({ "id": id })).unwrap_err();
        assert_has(&reply, &["Error in \"id\"", "A correct call: job_status {}"]);
    }
}

#[test]
fn a_slip_in_an_id_leads_to_that_id() {
    let rig = Rig::new(Queue::Sqlite, shop(), &[]);
    let frozen = rig.freeze_engine();
    let job = rig.submit("source_edit", creation("a.js", None));
    drop(frozen);
    let patch = id_in(&rig.result(&job).unwrap(), "patch-");
    for (slip, id) in [(&job[..15], &job), (&patch[6..], &patch), (&patch.to_uppercase(), &patch)] {
        let reply = rig.status(json!({ "id": slip })).unwrap_err();
        assert!(reply.ends_with(&format!("job_status {}", json!({ "id": id }))), "{reply}");
    }
    let read =
        |on_patch: &str| rig.run("source_read", json!({ "path": "a.js", "on_patch": on_patch }));
    assert_has(&read(&patch[..17]).unwrap_err(), &[&format!("\"on_patch\":\"{patch}\"")]);
    assert_has(&read(&job).unwrap(), &["1;"]);
}

#[test]
fn asking_again_for_a_failed_job_is_a_loop_of_its_own() {
    let rig = Rig::new(Queue::Sqlite, shop(), &[]);
    let frozen = rig.freeze_engine();
    let job = rig.submit("source_edit", creation("lib/cart.js", None));
    drop(frozen);
    let [first, second, third] = [(); 3].map(|()| rig.result(&job).unwrap_err());
    assert_eq!(first, second);
    assert_has(&third, &["Stop:", "Tried: job_status", "has ended for good", "already exists"]);
}
