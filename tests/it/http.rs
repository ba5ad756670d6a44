//! Which HTTP requests get in, and what the log says of the others.

mod batches;
mod sse;

use rustix::process::Signal;

use crate::support::{Project, Server, assert_has};

const PING: &str = r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#;
const REVISION: (&str, &str) = ("MCP-Protocol-Version", "2025-11-25");

/// Expects one line of the log for each of `reasons`, in order.
#[track_caller]
fn assert_logged(server: Server, reasons: &[&str]) {
    let log = server.stop(Signal::TERM);
    let refusals: Vec<_> = log.lines().filter(|line| line.contains(" refused ")).collect();
    assert_eq!(refusals.len(), reasons.len(), "{log}");
    for (line, reason) in refusals.iter().zip(reasons) {
        assert!(line.contains(reason), "{line}");
    }
}

#[test]
fn only_the_whole_token_gets_in() {
    let project = Project::example();
    let server = Server::start(&project);
    let right = server.authorization().to_owned();
    let cases = [
        ("", "there is no Authorization header"),
        ("Bearer", "holds no bearer token"),
        (&right.replace("Bearer", "Basic"), "holds no bearer token"),
        (&right[..right.len() - 1], "the token is wrong"),
        (&format!("{right}0"), "the token is wrong"),
        ("Bearer ${REGRAFT_TOKEN}", "the name of a variable"),
    ];
    for (authorization, _) in cases {
        let response = server.ping(&[("Authorization", authorization)]);
        assert_eq!(response.status, 401, "{authorization}");
        assert!(response.head.contains("www-authenticate: Bearer"), "{response:?}");
    }
    assert_eq!(server.ping(&[]).status, 200);
    assert_logged(server, &cases.map(|(_, reason)| reason));
}

#[test]
fn foreign_hosts_and_origins_are_refused_even_with_the_token() {
    let project = Project::example();
    let server = Server::start(&project);
    assert_eq!(server.ping(&[("Host", "localhost"), ("Origin", "http://localhost:1")]).status, 200);
    for header in [("Host", "regraft:3100"), ("Host", ""), ("Origin", "https://site.example")] {
        assert_eq!(server.ping(&[header]).status, 403, "{header:?}");
    }
    assert_eq!(server.ping(&[("Origin", "http://localhost"), ("Origin", "null")]).status, 403);
    assert_logged(
        server,
        &[
            r#"the Host "regraft:3100" is not allowed; if that name is yours, pass it to --allow-host"#,
            r#"the Host "" is not allowed"#,
            r#"the Origin "https://site.example" is not allowed"#,
            r#"the Origin "http://localhost, null" is not allowed"#,
        ],
    );
}

#[test]
fn allow_host_adds_a_name() {
    let project = Project::example();
    let server = Server::spawn(Server::command(&project).args(["--allow-host", "regraft"]));
    assert_eq!(server.ping(&[("Host", "regraft:3100"), ("Origin", "http://regraft")]).status, 200);
    assert_eq!(server.ping(&[]).status, 200);
    assert_eq!(server.ping(&[("Host", "regraft.example")]).status, 403);
}

#[test]
fn header_text_is_logged_escaped_and_short() {
    let project = Project::example();
    let server = Server::start(&project);
    let origin = format!("\u{9b}2J{}\u{202e}", "x".repeat(5000));
    assert_eq!(server.ping(&[("Origin", &origin)]).status, 403);
    let log = server.stop(Signal::TERM);
    assert!(log.contains("\\u009b2J") && log.contains("\\u202e") && log.len() < 2000, "{log}");
}

#[test]
fn a_misconfigured_client_is_explained_in_the_log() {
    let project = Project::example();
    let server = Server::start(&project);
    assert_eq!(server.send("POST /sse?token=hidden", &[], "").status, 404);
    assert_eq!(server.send("GET /mcp", &[REVISION], "").status, 405);
    assert_eq!(server.ping(&[("Accept", "text/html")]).status, 406);
    assert_logged(server, &["POST /sse from", "Not Acceptable"]);
}

#[test]
fn a_request_over_four_mebibytes_is_refused() {
    let project = Project::example();
    let server = Server::start(&project);
    let post = |path, bytes| {
        server.send(&format!("POST {path}"), &[], &(" ".repeat(bytes - PING.len()) + PING)).status
    };
    assert_eq!(post("/mcp", 4 << 20), 200);
    assert_eq!(post("/mcp", (4 << 20) + 1), 413);
    // Far more than the sockets hold, so the answer arrives only if the server reads on.
    assert_eq!(post("/mcp?stream=0", 32 << 20), 413);
    assert_logged(server, &["413: the request is over 4 MiB; make the change in smaller calls"; 2]);
}

#[test]
fn health_needs_no_token_and_says_nothing_else() {
    let project = Project::example();
    let server = Server::start(&project);
    let response = server.send("GET /health", &[("Authorization", ""), ("Host", "probe")], "");
    assert_eq!((response.status, &*response.body), (200, "ok\n"));
    assert_eq!(server.send("GET /health/more", &[("Authorization", "")], "").status, 404);
    assert_logged(server, &["GET /health/more"]);
}

#[test]
fn a_page_on_an_allowed_origin_passes_its_preflight_and_reads_the_answer() {
    let project = Project::example();
    let server = Server::start(&project);
    let preflight = |origin| {
        let asked = [
            ("Origin", origin),
            ("Authorization", ""),
            ("Access-Control-Request-Method", "POST"),
            ("Access-Control-Request-Headers", "authorization,mcp-method"),
        ];
        server.send("OPTIONS /mcp", &asked, "")
    };
    let (page, allowed) = ("http://localhost:6274", "allow-origin: http://localhost:6274");
    let passed = preflight(page);
    assert_eq!(passed.status, 200);
    assert_has(&passed.head, &[allowed, "allow-headers: authorization,mcp-method", "POST"]);
    assert_has(
        &server.ping(&[("Origin", page)]).head,
        &[allowed, "expose-headers: mcp-session-id"],
    );
    assert_has(&server.ping(&[("Origin", page), ("Authorization", "")]).head, &[" 401 ", allowed]);

    let foreign = preflight("https://site.example");
    assert!(foreign.status == 403 && !foreign.head.contains("allow-origin"), "{foreign:?}");
}

#[test]
fn there_is_no_oauth_login_to_discover() {
    let project = Project::example();
    let server = Server::start(&project);
    for request in [
        "GET /.well-known/oauth-protected-resource/mcp",
        "GET /.well-known/oauth-authorization-server",
        "GET /.well-known/openid-configuration",
        "POST /register",
    ] {
        assert_eq!(server.send(request, &[("Authorization", "")], "").status, 404, "{request}");
    }
}
