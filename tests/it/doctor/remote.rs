//! With a URL.

use std::fs;
use std::net::TcpStream;

use rustix::process::Signal;
use serde_json::{Value, json};

use super::stand_in::{self, Bystander, response};
use super::{assert_fails, assert_warns, line};
use crate::support::{Project, Run, RunExt, Server};

fn doctor(project: &Project, url: &str) -> Run {
    project.regraft(&["doctor", url]).run()
}

fn url(address: &str) -> String {
    format!("http://{address}/mcp")
}

/// The resolver reads `127.1` as 127.0.0.1, while to regraft it is a name like any other.
fn url_by_name(server: &Server) -> String {
    url(&server.address.replace("127.0.0.1", "127.1"))
}

fn doctor_against(answer: impl Fn(&str) -> String + Send + 'static) -> Run {
    doctor(&Project::new(&[]), &url(&stand_in::serve(answer)))
}

fn result(result: Value) -> String {
    response("200 OK", &json!({ "jsonrpc": "2.0", "id": 1, "result": result }).to_string())
}

fn handshake(name: &str) -> String {
    result(json!({ "serverInfo": { "name": name, "version": "1" } }))
}

/// A server that gets as far as the listing, and opens no event stream.
fn doctor_against_listing(listing: String) -> Run {
    doctor_against(move |request| match request {
        "" => response("405 Method Not Allowed", ""),
        _ if request.contains("initialize") => handshake("regraft"),
        _ => listing.clone(),
    })
}

#[test]
fn every_step_passes_against_the_local_server() {
    let project = Project::example();
    let server = Server::start(&project);
    let run = doctor(&project, &url(&server.address)).success();
    for step in ["name lookup", "connection", "Host", "token", "transport", "legacy SSE"] {
        line(&run, "ok", step);
    }
    let tools = server.rpc("tools/list", json!({}))["tools"].as_array().unwrap().len();
    assert_eq!(line(&run, "ok", "tool listing"), format!("{tools} tools"));
    assert!(!run.stdout.contains(&server.authorization()["Bearer ".len()..]));
    let log = server.stop(Signal::TERM);
    assert!(!log.contains(" refused "), "{log}");
}

#[test]
fn a_url_that_no_client_could_use_is_bad_usage() {
    let project = Project::new(&[]);
    let cases = [
        ("localhost:0", "whole URL"),
        ("ws://localhost:0/mcp", "whole URL"),
        ("http://localhost:70000/mcp", "its port"),
        ("http://me:secret@localhost:0/mcp", "REGRAFT_TOKEN"),
    ];
    for (url, cause) in cases {
        doctor(&project, url).fails(2, cause);
    }
}

#[test]
fn a_name_that_does_not_resolve() {
    // A label of over 63 bytes cannot be put in a DNS query, so none is sent.
    let run = doctor(&Project::new(&[]), &url(&format!("{}.invalid", "x".repeat(64))));
    assert_fails(&run, "name lookup", "cannot look up xxx", "named network");
}

#[test]
fn a_port_where_nothing_listens() {
    // The near end of a connection is a port that nobody else can take.
    let far_end = Bystander::new();
    let connection = TcpStream::connect(far_end.address()).unwrap();
    let run = doctor(&Project::new(&[]), &url(&connection.local_addr().unwrap().to_string()));
    assert_fails(&run, "connection", "refused", "Start `regraft serve`");
}

#[test]
fn a_port_that_gives_no_http_answer() {
    for answer in ["", "SSH-2.0-other\r\n\r\n"] {
        assert_fails(&doctor_against(|_| answer.into()), "connection", "no answer", "0.0.0.0");
    }
}

#[test]
fn https_to_the_plain_server() {
    let project = Project::example();
    let server = Server::start(&project);
    let run = doctor(&project, &format!("https://{}/mcp", server.address));
    assert_fails(&run, "connection", "no answer", "use http://");
}

#[test]
fn a_host_that_is_not_allowed() {
    let project = Project::example();
    let server = Server::start(&project);
    assert_fails(&doctor(&project, &url_by_name(&server)), "Host", "403", "--allow-host 127.1");
}

#[test]
fn the_stored_token_goes_only_to_a_loopback_url() {
    let project = Project::example();
    let server = Server::spawn(Server::command(&project).args(["--allow-host", "127.1"]));
    let url = url_by_name(&server);
    assert_fails(&doctor(&project, &url), "token", "only to a loopback URL", "REGRAFT_TOKEN");

    let token = &server.authorization()["Bearer ".len()..];
    project.regraft(&["doctor", &url]).env("REGRAFT_TOKEN", token).run().success();
    assert!(server.stop(Signal::TERM).contains("there is no Authorization header"));
}

#[test]
fn a_token_that_is_wrong_unusable_or_missing() {
    let project = Project::example();
    let server = Server::start(&project);
    let url = url(&server.address);
    let with = |token| project.regraft(&["doctor", &url]).env("REGRAFT_TOKEN", token).run();
    assert_fails(&with("wrong"), "token", "refuses the token in REGRAFT_TOKEN", "its log");
    assert_fails(&with("two words"), "token", "usable token", "printable ASCII");

    let elsewhere = Project::new(&[]);
    assert_fails(&doctor(&elsewhere, &url), "token", "has none", "REGRAFT_TOKEN");
    assert_eq!(fs::read_dir(elsewhere.outside("home")).unwrap().count(), 0);
}

#[test]
fn a_server_without_auth_needs_no_token() {
    let project = Project::example();
    let server = Server::spawn(Server::command(&project).arg("--no-auth"));
    let run = doctor(&project, &url(&server.address)).success();
    assert_eq!(line(&run, "ok", "token"), "none is asked for");
}

#[test]
fn a_wrong_path() {
    let project = Project::example();
    let server = Server::start(&project);
    let run = doctor(&project, &format!("http://{}/sse", server.address));
    assert_fails(&run, "transport", "404", "End the URL with /mcp");
}

#[test]
fn something_else_on_the_port() {
    let cases = [
        (response("200 OK", "<html>"), "<html>", "Compare the host and port"),
        (handshake("other"), "another MCP server answers: other", "Compare the host and port"),
        (response("502 Bad Gateway", ""), "502", "upstream"),
    ];
    for (answer, cause, remedy) in cases {
        assert_fails(&doctor_against(move |_| answer.clone()), "transport", cause, remedy);
    }
}

#[test]
fn a_servers_text_stays_text_and_short() {
    let run = doctor_against(|_| response("200 OK", &"\x1b[2J\nok \u{202e}".repeat(1000)));
    assert_fails(&run, "transport", "\\u001b[2J\\nok \\u202e", "Compare");
    assert!(!run.stdout.contains('\x1b') && run.stdout.len() < 1000, "{run:#?}");
}

#[test]
fn a_redirect_is_not_followed() {
    let target = Bystander::new();
    let status = format!("302 Found\r\nLocation: {}", url(&target.address()));
    let run = doctor_against(move |_| response(&status, ""));
    assert_fails(&run, "transport", &target.address(), "If you trust");
    assert!(!target.was_visited());
}

#[test]
fn a_proxy_is_named_and_not_used() {
    let project = Project::example();
    let (server, proxy) = (Server::start(&project), Bystander::new());
    let mut command = project.regraft(&["doctor", &url(&server.address)]);
    let run = command.env("http_proxy", format!("http://me:secret@{}", proxy.address())).run();
    assert_warns(&run, "proxy", &proxy.address(), "add 127.0.0.1 to NO_PROXY");
    assert!(!proxy.was_visited() && !run.stdout.contains("secret"), "{run:#?}");
    assert!(!command.env("NO_PROXY", "127.0.0.1").run().success().stdout.contains("warning"));
}

#[test]
fn a_missing_legacy_stream_is_only_a_warning() {
    let run = doctor_against_listing(result(json!({ "tools": [{}] })));
    assert_warns(&run, "legacy SSE", "no event stream", "streamable HTTP");
}

#[test]
fn a_listing_that_fails() {
    let cases = [
        (result(json!({ "tools": [] })), "is empty"),
        (response("200 OK", r#"{"error":{"message":"broken"}}"#), "broken"),
        (String::new(), "no answer"),
    ];
    for (listing, cause) in cases {
        assert_fails(&doctor_against_listing(listing), "tool listing", cause, "server's log");
    }
}
