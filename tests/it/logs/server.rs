//! `log_search`.

use std::fs;

use serde_json::json;

use super::word;
use crate::support::{Project, Server, assert_has};

fn serve(project: &Project) -> Server {
    fs::create_dir_all(project.outside("var")).unwrap();
    Server::spawn(Server::command(project).args(["--logs", "../var"]))
}

#[test]
fn a_frame_leads_to_its_source() {
    let project = Project::new(&[
        (".gitignore", "*.log\n"),
        ("lib/a.js", "one();\ntwo();\n"),
        ("ci.log", "npm error build failed\n"),
    ]);
    let server = serve(&project);
    fs::write(
        project.outside("var/app"),
        "TypeError: two is not a function\n    at /srv/shop/lib/a.js:2:1\n",
    )
    .unwrap();
    let reply = server
        .call("log_search", json!({ "query": "why did it fail", "path": "", "since": null }))
        .unwrap();
    assert_has(&reply, &["of 2 files", "ci.log:1", "app:1", "  Source: lib/a.js:2\n"]);
    for path in ["lib/a.js:2", "lib/a.js:2:1"] {
        assert_eq!(
            server.call("source_read", json!({ "path": path })).unwrap(),
            "lib/a.js, lines 2-2 of 2.\n2: two();"
        );
    }
    assert_has(
        &server.call("log_search", json!({ "query": "two", "cursor": "app:2" })).unwrap(),
        &["1: TypeError"],
    );
}

#[test]
fn each_page_ends_with_the_call_for_the_next() {
    let log: String = (1..=99).map(|n| format!("ERROR {}\n", word(n))).collect();
    let pages =
        serve(&Project::new(&[("a.log", &log)])).pages("log_search", json!({ "query": "errors" }));
    assert!(pages.len() > 1);
    assert_eq!(pages.concat().matches("  ERROR ").count(), 99);
}

#[test]
fn it_reads_only_the_log_folders_and_the_workspace() {
    let project = Project::new(&[
        ("a.log", "text\n"),
        (".env", "text\n"),
        (".npmrc", "text\n"),
        (".gitignore", "local\n"),
        ("local/keys.yml", "text\n"),
    ]);
    fs::write(project.outside("home/a.log"), "text\n").unwrap();
    let server = serve(&project);
    let refusal = |path: &str| {
        server.call("log_search", json!({ "query": "text", "path": path })).unwrap_err()
    };
    for (path, cause) in [
        ("../home/a.log", "is outside"),
        ("~/a.log", "is outside"),
        (".env", "credentials"),
        (".npmrc", "credentials"),
        ("local/keys.yml", "git ignores it"),
        ("local", "git ignores it"),
    ] {
        assert_has(&refusal(path), &["Error in \"path\"", cause, "This is final"]);
    }
    assert_has(&refusal("b.log"), &["The logs are: a.log."]);
    assert_has(
        &server.call("log_search", json!({ "query": "/(/" })).unwrap_err(),
        &["Error in \"query\"", "unclosed group"],
    );

    project.shell("mv ../var ../old; mkdir ../var").success();
    assert_has(
        &server.call("log_search", json!({ "query": "text" })).unwrap(),
        &["1 record", "var: the sandbox does not cover it"],
    );
}
