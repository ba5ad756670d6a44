//! The list of tools, and what they share, by way of `ast_migrate_cjs_to_esm`.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use crate::support::{Project, RunExt, Server, TOOL, assert_has};

/// The header and the diff of the patch that `reply` names.
fn named_patch(project: &Project, reply: &str) -> (Value, String) {
    let id = reply.strip_prefix("Made ").and_then(|rest| rest.split(',').next()).expect(reply);
    let patch = project.emitted(id);
    let (header, diff) = patch.split_once('\n').unwrap();
    (serde_json::from_str(header).unwrap(), diff.to_owned())
}

#[test]
fn the_listing_is_flat_and_self_explanatory() {
    let project = Project::example();
    let listing = Server::start(&project).rpc("tools/list", json!({}));
    let bytes = listing.to_string().len();
    assert!(bytes <= 8000, "{bytes} bytes");
    let lines = listing["tools"].as_array().unwrap().iter().map(|tool| {
        let parts = ["name", "description", "inputSchema", "annotations"].map(|key| &tool[key]);
        parts.map(|it| it.as_str().map_or_else(|| it.to_string(), str::to_owned) + "\n").concat()
    });
    insta::assert_snapshot!(lines.collect::<Vec<_>>().join("\n"));
}

#[test]
fn a_call_leaves_the_workspace_alone_and_makes_the_patch_that_the_cli_prints() {
    let project = Project::example();
    let before = project.fingerprint();
    let reply = Server::start(&project).call(TOOL, json!({})).unwrap();
    assert_eq!(project.fingerprint(), before);
    assert_eq!(named_patch(&project, &reply).1, project.migrate(&[]).stdout);
}

#[test]
fn concurrent_calls_make_one_patch() {
    let project = Project::example();
    let server = Server::start(&project);
    let replies = std::thread::scope(|scope| {
        let calls = [(); 4].map(|()| scope.spawn(|| server.call(TOOL, json!({})).unwrap()));
        calls.map(|call| call.join().unwrap())
    });
    assert!(replies.iter().all(|reply| *reply == replies[0]), "{replies:?}");
    assert_eq!(project.inbox().len(), 1);
}

#[test]
fn arguments_are_read_leniently() {
    let project = Project::example();
    let server = Server::start(&project);
    let header = |arguments| named_patch(&project, &server.call(TOOL, arguments).unwrap()).0;

    let loose = header(json!({
        "path": project.root, "target_node": 22, "esm_only": "true", "title": " Go\nmodern ",
    }));
    let expected = json!({ "only": [project.root], "target_node": "22", "esm_only": true });
    assert_eq!((&loose["arguments"], &loose["title"]), (&expected, &json!("Go modern")));

    let absent =
        header(json!({ "path": "", "target_node": null, "esm_only": null, "other": null }));
    assert_eq!(absent["arguments"], json!({ "only": [], "target_node": null, "esm_only": false }));
    assert_eq!(header(json!({ "target_node": 20.19 }))["arguments"]["target_node"], "20.19");
}

#[test]
fn arguments_may_come_as_json_text() {
    let project = Project::new(&[("a.js", "one();\n")]);
    let server = Server::start(&project);
    let read = |arguments| server.call("source_read", arguments);
    let (arguments, listing) = (json!({ "path": "a.js" }), read(json!({})).unwrap());
    let text = json!(arguments.to_string());
    for packed in [json!(text.to_string()), json!({ "arguments": arguments }), text] {
        assert_eq!(read(packed).unwrap(), read(arguments.clone()).unwrap());
    }
    for nothing in [json!(""), json!(" "), json!(null)] {
        assert_eq!(read(nothing).unwrap(), listing);
    }
    for (wrong, cause) in [(json!("{path: 1}"), "column 2"), (json!("[1]"), "[1]"), (json!(7), "7")]
    {
        let expected =
            ["no JSON object", cause, "Give one object", "A correct call: source_read {"];
        assert_has(&read(wrong).unwrap_err(), &expected);
    }
}

#[test]
fn a_mistake_names_its_field_and_shows_a_correct_call() {
    let project = Project::example();
    let server = Server::start(&project);
    let mistakes = [
        (TOOL, json!({ "path": ["lib"] })),
        (TOOL, json!({ "path": "src" })),
        (TOOL, json!({ "target_node": "latest" })),
        (TOOL, json!({ "target_node": 20.10 })),
        (TOOL, json!({ "esm_only": "perhaps" })),
        (TOOL, json!({ "title": {} })),
        (TOOL, json!({ "directory": "lib" })),
        ("migrate", json!({})),
    ];
    let replies = mistakes.map(|(tool, arguments)| server.call(tool, arguments).unwrap_err());
    insta::assert_snapshot!(replies.join("\n\n"));
    assert!(project.inbox().is_empty());

    let (_, shown) = replies[0].split_once(&format!("A correct call: {TOOL} ")).unwrap();
    server.call(TOOL, serde_json::from_str(shown).unwrap()).unwrap();
}

#[test]
fn of_two_mistakes_the_first_in_the_schema_is_named() {
    let project = Project::example();
    let server = Server::start(&project);
    let rename = json!({ "file": "index.js", "symbol": "a", "line": "top" });
    let rewrite = json!({ "pattern": "a", "replacement": [], "path": [] });
    for (tool, arguments, first) in
        [("ast_rename_symbol", rename, "new_name"), ("ast_rewrite", rewrite, "replacement")]
    {
        assert_has(&server.call(tool, arguments).unwrap_err(), &[&format!("Error in {first:?}")]);
    }
}

#[test]
fn a_wrong_path_is_blamed_on_an_argument_that_the_tool_has() {
    let project = Project::example();
    let arguments = json!({ "file": null, "path": "./lib//missing.js" });
    let reply = Server::start(&project).call("source_read", arguments).unwrap_err();
    assert_has(&reply, &["Error in \"path\""]);
}

#[test]
fn an_agents_rule_is_never_the_path_of_a_file() {
    let project = Project::new(&[("a.js", "one();\n"), ("rule.yml", "pattern: one()\n")]);
    let rule = project.root.join("rule.yml");
    let found = project.regraft(&["search", "--rule"]).arg(&rule).run().success();
    assert_has(&found.stdout, &["a.js:1:1"]);
    let reply = Server::start(&project).call("ast_search", json!({ "rule": rule })).unwrap_err();
    assert_has(&reply, &["Error in \"rule\""]);
}

#[test]
fn huge_mistakes_get_short_replies() {
    let project = Project::example();
    let server = Server::start(&project);
    let huge = "é\x1b\n".repeat(20_000);
    for name in ["path", "target_node", "esm_only", "title", &huge] {
        let reply = server.call(TOOL, json!({ name: huge })).unwrap_err();
        assert!(reply.contains("A correct call") && !reply.contains('\x1b'), "{reply}");
    }
    assert!(server.call(&huge, json!({})).unwrap_err().contains("The tools are"));
}

#[test]
fn a_path_outside_the_workspace_is_refused_with_those_allowed() {
    let project = Project::example();
    let home = project.outside("home");
    symlink(&home, project.root.join("link")).unwrap();
    let server = Server::start(&project);
    for path in ["..", home.to_str().unwrap(), "link"] {
        let reply = server.call(TOOL, json!({ "path": path })).unwrap_err();
        assert!(reply.contains("is outside the workspace") && reply.contains("lib/"), "{reply}");
    }
    assert!(project.inbox().is_empty());
}

#[test]
fn nothing_to_do_makes_no_patch() {
    let project = Project::new(&[("index.mjs", "export default 1;\n")]);
    let reply = Server::start(&project).call(TOOL, json!({})).unwrap();
    assert!(reply.starts_with("Nothing to change, so no patch was made."), "{reply}");
    assert!(project.inbox().is_empty());
}

#[test]
fn an_unconfined_server_outlives_its_folders() {
    let project = Project::example();
    let server = Server::spawn(Server::command(&project).arg("--no-sandbox"));
    fs::remove_dir_all(project.outside("tmp")).unwrap();
    server.call(TOOL, json!({})).unwrap();
    assert_eq!(project.inbox().len(), 1);

    fs::remove_dir_all(&project.root).unwrap();
    assert!(server.call(TOOL, json!({})).unwrap_err().contains("cannot open the folder"));
}
