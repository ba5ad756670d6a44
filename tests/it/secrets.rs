//! No reply has a secret or depends on one, and every patch keeps the true bytes.

use serde_json::{Value, json};

use crate::support::{Project, RunExt, Server, assert_has};

const PASSWORD: &str = "MADEUPq7Zk2Vx9Lm4Rb8";
const KEY_LINE: &str = "MADEUPMADEUPMADEUPMADEUPMADEUPMADEUPMADEUPMADEUPMADEUPMADEUPMADE";

fn key() -> String {
    let lines = format!("{KEY_LINE}\n").repeat(8);
    format!("-----BEGIN PRIVATE KEY-----\n{lines}MADEUP==\n-----END PRIVATE KEY-----\n")
}

fn script() -> String {
    format!(
        "const user = 'app', password = '{PASSWORD}';\nconnect(user, password);\nconst pem = `{}`;\n",
        key()
    )
}

fn edit(file: &str, old_text: &str, new_text: &str) -> Value {
    json!({ "file": file, "old_text": old_text, "new_text": new_text })
}

/// The reply, be it an error or not.
#[track_caller]
fn clean(server: &Server, tool: &str, arguments: Value) -> String {
    let reply = server.call(tool, arguments).unwrap_or_else(|error| error);
    assert!(!reply.contains("MADEUP") && !reply.contains("u001a"), "{reply}");
    reply
}

#[test]
fn files_are_masked_by_their_content() {
    let account = json!({ "type": "service_account", "private_key": key() }).to_string();
    let project = Project::new(&[
        ("deploy_key", &key()),
        ("account.json", &account),
        ("cluster", "users:\n- user:\n    token: MADEUP-2\n"),
        ("debug.log", "login password=MADEUP-4\n"),
        ("state.json", r#"{"terraform_version":"1.9.0","result":"MADEUP"}"#),
        ("a.js", &script()),
    ]);
    let server = Server::start(&project);
    for path in ["deploy_key", "account.json", "cluster", "debug.log", "state.json", "a.js"] {
        assert_has(&clean(&server, "source_read", json!({ "path": path })), &["***"]);
        clean(&server, "log_search", json!({ "query": "/./", "path": path }));
    }
    for (tool, arguments) in [
        ("source_read", json!({ "path": "deploy_key", "line": 10 })),
        ("source_read", json!({ "path": "a.js", "symbol": "password" })),
        ("ast_search", json!({ "pattern": "'app'" })),
        ("ast_search", json!({ "rule": "kind: template_string" })),
    ] {
        assert_has(&clean(&server, tool, arguments), &["***"]);
    }
    project.write("long.js", script() + &"work();\n".repeat(200));
    let outline = clean(&server, "source_read", json!({ "path": "long.js" }));
    assert_has(&outline, &["Outline", "password = '***'"]);
    let found = project.regraft(&["search", "const $A = $B, $C = $D", "--json"]).run().success();
    assert!(found.stdout.contains("'***'") && !found.stdout.contains("MADEUP"), "{}", found.stdout);
}

#[test]
fn a_right_guess_is_answered_like_a_wrong_one() {
    let project = Project::new(&[("a.js", &script()), ("a.vue", &script())]);
    let server = Server::start(&project);
    let calls = |guess: &str| {
        let rule = format!("{{kind: string_fragment, regex: '^{guess}'}}");
        [
            ("ast_search", json!({ "pattern": format!("'{guess}'") })),
            ("ast_search", json!({ "rule": rule })),
            ("ast_rewrite", json!({ "rule": rule, "replacement": "a" })),
            ("source_edit", edit("a.js", &format!("'{guess}"), "'a")),
            ("source_read", json!({ "symbol": guess })),
        ]
        .map(|(tool, arguments)| format!("{:?}", server.call(tool, arguments)).replace(guess, ""))
    };
    assert_eq!(calls(PASSWORD), calls("MADEUPq7Zk2Vx9Lm4Rb9"));
    assert_eq!(calls("MADEUPq"), calls("MADEUPx"));
}

#[test]
fn no_change_unmasks_a_secret_or_writes_a_mask() {
    let project = Project::new(&[("a.js", &script())]);
    let server = Server::start(&project);
    let outside = "{pattern: \"'app'\", inside: {pattern: 'const $A = $B, $C = $D', stopBy: end}}";
    for (tool, arguments, cause) in [
        ("source_edit", edit("a.js", ", password =", ", note ="), "would not be masked"),
        ("source_edit", edit("a.js", "password = '", "password = 'a b"), "would not be masked"),
        ("source_edit", edit("a.js", "BEGIN PRIVATE KEY", "A"), "would not be masked"),
        ("source_edit", edit("a.js", "password = '***'", "a = '***'"), "stands for a secret"),
        ("source_edit", edit("b.js", "", "let password = \"***\";"), "stands for a secret"),
        ("ast_rewrite", json!({ "pattern": "password", "replacement": "a" }), "not be masked"),
        ("ast_rewrite", json!({ "rule": outside, "replacement": "$D" }), "not be masked"),
        (
            "ast_rewrite",
            json!({ "pattern": "const $A = $B", "replacement": "f($B)" }),
            "[rewrite-secret]",
        ),
    ] {
        assert_has(&clean(&server, tool, arguments), &[cause]);
    }
    assert!(project.inbox().is_empty());
    server.patch("source_edit", edit("b.js", "", "let hidden = '***';"));
}

#[test]
fn a_diff_is_masked_and_its_patch_is_true() {
    let project = Project::new(&[("a.js", &script())]);
    let server = Server::start(&project);
    let diff = |id: &str| clean(&server, "job_status", json!({ "id": id, "show": "diff" }));

    // Its context starts in the middle of the key.
    let below = server.patch("source_edit", edit("a.js", "`;", "`.trim();"));
    assert_has(&diff(&below), &["  ***\n  ***\n  -----END", "+ `.trim();"]);

    let across = edit("a.js", "'app', password = '***';", "'web', password = '***'; // set");
    let across = server.patch("source_edit", across);
    assert_has(&diff(&across), &["+ const user = 'web', password = '***'; // set"]);
    project.apply(&project.emitted(&across));
    project.apply(&project.emitted(&below));
    assert_has(
        &project.read("a.js"),
        &[&format!("'web', password = '{PASSWORD}'; // set"), &key()],
    );
    // The file is no longer as either patch found it.
    assert_has(&(diff(&across) + &diff(&below)), &["password = '***'", "`.trim();"]);

    project.apply(&project.regraft(&["rewrite", "'web'", "'api'"]).run().success().stdout);
    assert_has(&project.read("a.js"), &[&format!("'api', password = '{PASSWORD}'")]);

    let removal = server.patch("source_edit", edit("a.js", "'***'; //", "process.env.A; //"));
    assert_has(&diff(&removal), &["- const user = 'api', password = '***'", "process.env.A"]);
}

#[test]
fn references_renames_and_moves_keep_a_secret_in() {
    let joined = format!("const token = '{PASSWORD}';\nrequire('./' + token).b;\n");
    let far = format!("const password = '{}';", PASSWORD.repeat(20));
    let project = Project::new(&[
        ("a.js", &script()),
        ("db.yml", "password: MADEUP\n"),
        ("joined.js", &joined),
        ("b.js", "exports.b = 1;\n"),
        ("package.json", "{}"),
        ("far.js", &format!("{far} f(password);\n")),
    ]);
    let server = Server::start(&project);
    let rename = |name| json!({ "file": "a.js", "symbol": "password", "new_name": name });
    for (tool, arguments, expected) in [
        ("ast_find_references", json!({ "file": "a.js", "symbol": "user" }), "password = '***'"),
        ("ast_find_references", json!({ "file": "far.js", "symbol": "password" }), "***'; f("),
        ("ast_rename_symbol", rename("note"), "would not be masked"),
        ("ast_rename_symbol", rename("dbPassword"), "Made "),
        ("ast_move_file", json!({ "from": "db.yml", "to": "db.md" }), "would not be masked"),
        ("ast_move_file", json!({ "from": "db.yml", "to": "config/db.yml" }), "Made "),
        ("ast_find_references", json!({ "file": "b.js", "symbol": "b" }), "\"./***\" does not"),
        ("ast_migrate_cjs_to_esm", json!({}), "\"./***\" does not"),
        // The line is cut in the middle of the secret.
        ("source_edit", edit("far.js", "f(", "f(("), "password = '***'"),
    ] {
        assert_has(&clean(&server, tool, arguments), &[expected]);
    }
}
