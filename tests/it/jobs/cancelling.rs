//! A call that its client cancels.

use std::io::{BufRead, BufReader, Write, read_to_string};
use std::process::Stdio;

use rustix::process::Pid;
use serde_json::{Value, json};

use super::processes::{Frozen, engine_of};
use super::rig::{Rig, creation, id_in};
use crate::support::{Project, assert_has, watch_until};

fn call(id: u32, file: &str) -> Value {
    let params = json!({ "name": "source_edit", "arguments": creation(file, None) });
    json!({ "jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params })
}

fn cancellation(id: u32) -> Value {
    json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": id } })
}

fn recap_once(rig: &Rig, is_awaited: impl Fn(&String) -> bool) -> String {
    watch_until("the recap is as awaited", || rig.status(json!({})).unwrap(), is_awaited)
}

fn session(rig: &Rig) -> String {
    let hello = json!({ "jsonrpc": "2.0", "id": 0, "method": "initialize", "params": {
        "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": { "name": "t", "version": "1" }
    } });
    let head = rig.server().send("POST /mcp", &[], &hello.to_string()).head;
    head.lines().find_map(|line| line.strip_prefix("mcp-session-id: ")).expect(&head).to_owned()
}

#[test]
fn a_notification_cancels_the_call_of_its_own_client() {
    let rig = Rig::patient();
    let frozen = rig.freeze_engine();
    let sessions = [session(&rig), session(&rig)];
    let [first, second] = sessions.each_ref().map(|it| [("Mcp-Session-Id", &**it)]);
    let cancelled = rig.server().begin(&first, &call(7, "a.js"));
    let job = id_in(&recap_once(&rig, |it| it.contains("a.js")), "job-");
    let kept = rig.server().begin(&second, &call(7, "b.js"));
    recap_once(&rig, |it| it.contains("b.js"));

    assert_eq!(rig.server().send("POST /mcp", &first, &cancellation(7).to_string()).status, 202);
    assert_has(&read_to_string(cancelled).unwrap(), &[" 202 ", "content-length: 0"]);
    drop(frozen);
    let made = read_to_string(kept).unwrap();
    assert_eq!(rig.inbox(), [id_in(&made, "patch-")]);
    assert_has(&rig.result(&job).unwrap(), &["was cancelled, and made no patch"]);
}

#[test]
fn closing_the_response_cancels_only_from_2026_07_28_on() {
    let rig = Rig::patient();
    let frozen = rig.freeze_engine();
    let modern =
        rig.server().begin_modern("tools/call", call(1, "a.js")["params"].take(), json!({}));
    let job = id_in(&recap_once(&rig, |it| it.contains("a.js")), "job-");
    let earlier = rig.server().begin(&[], &call(1, "b.js"));
    recap_once(&rig, |it| it.contains("b.js"));

    drop((earlier, modern));
    assert_has(&rig.result(&job).unwrap(), &["was cancelled, and made no patch"]);
    drop(frozen);
    recap_once(&rig, |it| it.contains("patch-") && it.contains("Add b.js"));
    assert_eq!(watch_until("it arrives", || rig.inbox(), |it| !it.is_empty()).len(), 1);
}

#[test]
fn a_notification_that_fits_two_calls_cancels_neither() {
    let rig = Rig::patient();
    let frozen = rig.freeze_engine();
    let calls = ["a.js", "b.js"].map(|file| rig.server().begin(&[], &call(1, file)));
    recap_once(&rig, |it| it.contains("a.js") && it.contains("b.js"));
    rig.server().send("POST /mcp", &[], &cancellation(1).to_string());
    drop(frozen);
    for call in calls {
        assert_has(&read_to_string(call).unwrap(), &["Made patch-"]);
    }
}

#[test]
fn a_job_goes_on_while_another_call_wants_it() {
    let rig = Rig::patient();
    let frozen = rig.freeze_engine();
    // A progress report shows that a call is waiting for the job.
    let waiting = |id| {
        let mut call = call(id, "a.js");
        call["params"]["_meta"] = json!({ "progressToken": id });
        let mut lines = BufReader::new(rig.server().begin(&[], &call)).lines().map(Result::unwrap);
        assert!(lines.any(|line| line.contains("notifications/progress")));
        lines
    };
    let (mut first, mut second) = (waiting(1), waiting(2));
    rig.server().send("POST /mcp", &[], &cancellation(1).to_string());
    assert!(first.all(|line| !line.contains("result")));
    drop(frozen);
    assert!(second.any(|line| line.contains("Made patch-")));
}

#[test]
fn a_notification_cancels_a_call_on_stdio() {
    let project = Project::example();
    let mut command = project.regraft(&["serve", "--workspace", ".", "--stdio"]);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut server = command.spawn().unwrap();
    let mut stdin = server.stdin.take().unwrap();
    let mut lines = BufReader::new(server.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut exchange = |message: Value, awaited: &str| {
        writeln!(stdin, "{message}").unwrap();
        assert!(awaited.is_empty() || lines.any(|line| line.contains(awaited)));
    };
    let hello = json!({ "jsonrpc": "2.0", "id": 0, "method": "initialize", "params": {
        "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": { "name": "t", "version": "1" }
    } });
    exchange(hello, "serverInfo");
    exchange(call(1, "a.js"), "Made patch-");
    let _frozen = Frozen::new(engine_of(Pid::from_child(&server)));
    let mut doomed = call(2, "b.js");
    doomed["params"]["_meta"] = json!({ "progressToken": 1 });
    exchange(doomed, "running");
    exchange(cancellation(2), "");
    // This could not end unless the frozen engine was.
    exchange(call(3, "c.js"), "Made patch-");
    drop(stdin);
    assert!(server.wait().unwrap().success());
    assert_eq!(project.inbox().len(), 2);
}

#[test]
fn a_loop_is_counted_for_each_client() {
    let rig = Rig::patient();
    let params = json!({ "name": "source_read", "arguments": { "path": "nowhere.js" } });
    let call = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params });
    let fail = |header| rig.server().send("POST /mcp", &[header], &call.to_string()).body;
    let sessions = [session(&rig), session(&rig)];
    let [first, second] = sessions.each_ref().map(|it| ("Mcp-Session-Id", &**it));
    let usual = fail(first);
    for client in [second, ("User-Agent", "one"), ("User-Agent", "another"), first] {
        assert_eq!(fail(client), usual);
    }
    assert_ne!(fail(first), usual);
}
