//! JSON-RPC batches, over HTTP and on stdio.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Project, Server};

fn batch() -> Value {
    let read = json!({ "name": "source_read", "arguments": { "path": "package.json" }, "_meta": { "progressToken": 1 } });
    json!([
        { "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": read },
        { "jsonrpc": "2.0", "method": "notifications/roots/list_changed" },
        { "jsonrpc": "2.0", "id": "b", "method": "ping" },
        { "jsonrpc": "2.0", "id": 3, "method": "no/such" },
        { "jsonrpc": "2.0", "id": 4, "method": "ping", "params": 5 },
        7,
    ])
}

#[track_caller]
fn assert_answers_the_batch(reply: &str) {
    let answers: Vec<Value> = serde_json::from_str(reply).expect(reply);
    let to = |id: Value| answers.iter().find(|it| it["id"] == id).expect(reply);
    assert_eq!(answers.len(), 5, "{reply}");
    assert_eq!(to(json!(1))["result"]["isError"], false, "{reply}");
    assert_eq!(to(json!("b"))["result"], json!({}));
    assert_eq!(to(json!(3))["error"]["code"], -32601);
    assert_eq!(to(Value::Null)["error"]["code"], -32600);
}

#[test]
fn a_batch_is_answered_over_http() {
    let project = Project::example();
    let server = Server::start(&project);
    assert_answers_the_batch(&server.send("POST /mcp", &[], &batch().to_string()).body);
    assert_eq!(server.send("POST /mcp", &[], &json!([batch()[1]]).to_string()).status, 202);
}

#[test]
fn a_batch_is_answered_on_stdio() {
    let project = Project::example();
    let mut command = project.regraft(&["serve", "--workspace", ".", "--stdio"]);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut server = command.spawn().unwrap();
    let hello = json!({ "jsonrpc": "2.0", "id": 0, "method": "initialize", "params": {
        "protocolVersion": "2025-03-26", "capabilities": {}, "clientInfo": { "name": "t", "version": "1" }
    } });
    let ready = json!({ "jsonrpc": "2.0", "method": "notifications/initialized" });
    let mut stdin = server.stdin.take().unwrap();
    writeln!(stdin, "{hello}\n{ready}\n{}", batch()).unwrap();
    let lines = std::io::BufRead::lines(std::io::BufReader::new(server.stdout.take().unwrap()));
    assert_answers_the_batch(&lines.map(Result::unwrap).find(|it| it.starts_with('[')).unwrap());
    drop(stdin);
    assert!(server.wait().unwrap().success());
}
