//! The tool `source_read`.

use std::os::unix::fs::symlink;

use serde_json::json;

use crate::support::{Project, Server};

const TOOL: &str = "source_read";

/// Each file is long enough to be outlined.
fn project() -> Project {
    let padded = |text: &str| format!("{text}\n/* {} */\n", "-".repeat(1500));
    let cart = padded(include_str!("../../testdata/read/cart.js"));
    let store = padded(include_str!("../../testdata/read/store.ts"));
    Project::new(&[("lib/cart.js", &cart), ("lib/store.ts", &store), ("lib/store.tsx", &store)])
}

#[test]
fn shows_outlines_and_definitions() {
    let project = project();
    let server = Server::start(&project);
    let calls = [
        json!({ "path": "lib/cart.js" }),
        json!({ "path": "lib/store.ts" }),
        json!({ "path": "lib/cart.js", "symbol": "Cart.size" }),
        json!({ "path": "lib/cart.js", "symbol": "total" }),
        json!({ "path": "lib/cart.js", "symbol": "total", "line": "28" }),
        json!({ "symbol": "Cart.clear" }),
        json!({ "path": "lib/store.tsx", "symbol": "open" }),
        json!({ "path": "lib/store.ts", "symbol": "cache" }),
        json!({ "path": "lib", "symbol": "Key" }),
        json!({ "path": "lib/cart.js", "symbol": "local" }),
        json!({ "path": "lib/cart.js", "line": 99 }),
    ];
    let replies = calls.map(|call| {
        let (Ok(reply) | Err(reply)) = server.call(TOOL, call.clone());
        format!("{call}\n{reply}")
    });
    insta::assert_snapshot!(replies.join("\n\n"));
}

#[test]
fn lists_a_folder() {
    let project = Project::new(&[
        (".env", "SECRET=1\n"),
        (".gitignore", "dist\n"),
        ("dist/a.js", ""),
        ("index.js", ""),
        ("lib/a.js", ""),
        ("lib/deep/b.js", ""),
    ]);
    insta::assert_snapshot!(Server::start(&project).call(TOOL, json!({})).unwrap(), @r"
    The folder . has 5 items.
    lib/ (2 files)
    .env (may hold credentials)
    .gitignore
    dist/ (ignored)
    index.js
    ");
}

#[test]
fn a_short_file_is_shown_whole_and_as_text() {
    let project =
        Project::new(&[("a.js", "\u{feff}const a = '\x1b';\r\n\r\n\tb();"), ("empty", "")]);
    project.write("image.png", b"\x89PNG\0");
    let server = Server::start(&project);
    let read = |path| server.call(TOOL, json!({ "path": path }));
    assert_eq!(
        read("a.js").unwrap(),
        "a.js, lines 1-3 of 3.\n1: const a = '\\u001b';\n2:\n3: \tb();"
    );
    assert_eq!(read("empty").unwrap(), "empty is empty.");
    assert!(read("image.png").unwrap_err().contains("is not UTF-8 text"));
}

#[test]
fn pages_hold_every_byte_even_of_a_long_line() {
    let text: String =
        (0..40).map(|line| format!("{line} {}\n", "é x".repeat(line * 20))).collect();
    let project = Project::new(&[("notes.md", &text)]);
    let pages = Server::start(&project).pages(TOOL, json!({ "path": "notes.md", "line": 1 }));
    let mut read = String::new();
    for row in pages.iter().flat_map(|page| page.lines().skip(1)) {
        match row.split_once(' ').unwrap() {
            ("Left", _) => {}
            ("+", piece) => read.push_str(piece),
            (_, line) => read.extend(["\n", line]),
        }
    }
    assert_eq!(read[1..], text[..text.len() - 1]);
}

#[test]
fn no_tool_opens_git_or_credentials() {
    let project = Project::new(&[(".env", "SECRET=hunter2\n"), ("tls/server.pem", "hunter2\n")]);
    symlink(".env", project.root.join("settings.js")).unwrap();
    let server = Server::start(&project);
    for path in [".env", "tls/server.pem", "settings.js", ".git/config", ".git/absent", ".git"] {
        for (tool, arguments) in [
            (TOOL, json!({ "path": path })),
            ("ast_search", json!({ "pattern": "$A", "path": path })),
            ("source_edit", json!({ "file": path, "old_text": "hunter2", "new_text": "" })),
            ("source_edit", json!({ "file": path, "new_text": "" })),
            ("ast_move_file", json!({ "from": path, "to": "open.txt" })),
        ] {
            let reply = server.call(tool, arguments).unwrap_err();
            let is_refused =
                reply.contains("may hold credentials") || reply.contains("symbolic link");
            assert!(is_refused, "{tool} {path}: {reply}");
        }
    }
    assert!(server.call("ast_search", json!({ "pattern": "$A" })).unwrap().starts_with("No match"));
}

#[test]
fn tokens_are_masked_and_stay_so() {
    let settings = "save-exact=true\n//registry.test/:_authToken=hunter2\n";
    let project = Project::new(&[(".npmrc", settings)]);
    let server = Server::start(&project);
    let read =
        |on_patch: &str| server.call(TOOL, json!({ "path": ".npmrc", "on_patch": on_patch }));
    assert!(read("").unwrap().ends_with("1: save-exact=true\n2: //registry.test/:_authToken=***"));

    let edit = |old| json!({ "file": ".npmrc", "old_text": old, "new_text": "x" });
    let [right, wrong] =
        ["=hunter", "=fisher"].map(|guess| server.call("source_edit", edit(guess)));
    assert!(right.is_err() && right == wrong, "{right:?}");
    assert!(server.call("source_edit", edit("true")).unwrap_err().contains("would show a token"));
    assert!(project.inbox().is_empty());

    let moved = server.call("ast_move_file", json!({ "from": ".npmrc", "to": "open.txt" }));
    assert!(moved.unwrap_err().contains("would not be masked"));
}

#[test]
fn a_token_below_its_name_stays_out_of_replies_and_patches() {
    let settings = "npmAuthToken:\n  hunter2\na: 1\nb: 2\nc: 3\nd: 4\n";
    let project = Project::new(&[(".yarnrc.yml", settings)]);
    let server = Server::start(&project);
    let read = server.call(TOOL, json!({ "path": ".yarnrc.yml", "line": 2 })).unwrap();
    assert!(read.contains("2:   ***\n3: a: 1"), "{read}");

    let edit = |old| json!({ "file": ".yarnrc.yml", "old_text": old, "new_text": "x" });
    assert!(server.call("source_edit", edit("hunter")).unwrap_err().contains("is not in"));
    assert!(server.call("source_edit", edit("3")).unwrap_err().contains("would show a token"));
    assert!(!project.emitted(&server.patch("source_edit", edit("4"))).contains("hunter2"));
}
