//! The tool `source_edit`.

use serde_json::{Value, json};

use crate::support::{Project, Server, assert_has};

const TOOL: &str = "source_edit";

fn edit(file: &str, old_text: &str, new_text: &str) -> Value {
    json!({ "file": file, "old_text": old_text, "new_text": new_text })
}

#[test]
fn replaces_deletes_and_creates() {
    let project =
        Project::new(&[("a.js", "f(1);\r\ng(2);\r\n"), ("b.md", "one two"), ("c.js", "")]);
    let server = Server::start(&project);
    for (arguments, expected) in [
        (edit("a.js", "1);\ng(", "1);\nh();\ng("), "f(1);\r\nh();\r\ng(2);\r\n"),
        (edit("b.md", " two", ""), "one"),
        (edit("c.js", "", "f();\n"), "f();\n"),
        (json!({ "file": "new/deep/d.ts", "new_text": "export {};\n" }), "export {};\n"),
        (json!({ "file": ".keep", "new_text": "" }), ""),
    ] {
        let file = arguments["file"].as_str().unwrap().to_owned();
        project.apply(&project.emitted(&server.patch(TOOL, arguments)));
        assert_eq!(project.read(&file), expected);
    }
}

#[test]
fn refuses_what_is_unclear_or_would_break() {
    let project = Project::new(&[
        (".gitignore", "dist/\n"),
        ("a.mjs", "export const a = 1;\n\nif (a) {\n\tlog(a);\n\tlog(a);\n}\n"),
        ("b.mjs", "import { a } from './a.mjs';\n"),
        ("lib/c.js", ""),
        ("package.json", "{\n  \"name\": \"a\"\n}\n"),
    ]);
    let server = Server::start(&project);
    let mistakes = [
        edit("a.mjs", "log(a)", ""),
        edit("a.mjs", "if (a) {\n  log(a);", ""),
        edit("a.mjs", "absent", ""),
        edit("a.mjs", "if (a) {", "if (a {"),
        edit("a.mjs", "export const", "const"),
        edit("b.mjs", "a.mjs", "z.mjs"),
        edit("package.json", "\"a\"", "\"a\","),
        edit("a.mjs", "", "new"),
        edit("absent.js", "old", "new"),
        edit("lib", "old", "new"),
        edit("a.mjs/inner.js", "", "new"),
        edit("dist/a.js", "", "new"),
        edit("node_modules/a/index.js", "", "new"),
        edit("new.js", "", "const = 1;\n"),
        json!({ "file": "a.mjs", "old_text": "a" }),
    ];
    let replies =
        mistakes.map(|call| format!("{call}\n{}", server.call(TOOL, call.clone()).unwrap_err()));
    insta::assert_snapshot!(replies.join("\n\n"));
    assert!(server.call(TOOL, edit("../a.js", "", "new")).unwrap_err().contains("is outside"));
    assert!(project.inbox().is_empty());
}

#[test]
fn a_file_that_is_broken_can_be_repaired() {
    let project = Project::new(&[("a.js", "f(;\n")]);
    let id = Server::start(&project).patch(TOOL, edit("a.js", "(;", "();"));
    project.apply(&project.emitted(&id));
    assert_eq!(project.read("a.js"), "f();\n");
}

#[test]
fn new_code_must_link_in_commonjs_and_typescript_too() {
    let project = Project::new(&[
        ("a.js", "// here\nrequire('./was-missing');\n"),
        ("index.ts", "export * from './types';\n"),
        ("types.ts", "export interface A {}\nexport type B = 1;\nexport declare const c: B;\n"),
        ("use.ts", "import { type A } from './index';\n"),
    ]);
    let server = Server::start(&project);
    for (arguments, fault) in [
        (edit("a.js", "// here", "require('./b');"), Some("a.js: \"./b\" does not resolve")),
        (edit("a.js", "// here", "try { require('./b'); } catch {}"), None),
        (edit("a.js", "// here", "require('./types');"), None),
        (edit("types.ts", "export interface", "interface"), Some("use.ts: \"./index\" has no")),
        (edit("types.ts", "export type", "type"), None),
        (edit("use.ts", "type A", "B, c"), None),
        (edit("use.ts", "type A", "D"), Some("has no export named \"D\"")),
    ] {
        let reply = server.call(TOOL, arguments);
        assert_eq!(reply.is_err(), fault.is_some(), "{reply:?}");
        assert!(reply.err().zip(fault).is_none_or(|(reply, fault)| reply.contains(fault)));
    }
}

#[test]
fn several_edits_and_a_deletion_are_verified_as_one() {
    let project = Project::new(&[
        ("a.mjs", "export const a = 1;\n"),
        ("b.mjs", "import { a } from './a.mjs';\n"),
    ]);
    let server = Server::start(&project);
    let deletion = json!({ "file": "a.mjs", "delete": true });
    assert_has(&server.call(TOOL, deletion.clone()).unwrap_err(), &["would break b.mjs"]);
    let edits =
        [deletion, edit("b.mjs", "a.mjs", "c.mjs"), edit("c.mjs", "", "export const a = 2;\n")];
    project.apply(&project.emitted(&server.patch(TOOL, json!({ "edits": edits }))));
    assert_eq!(
        project.shell("ls; cat b.mjs").stdout,
        "b.mjs\nc.mjs\nimport { a } from './c.mjs';\n"
    );
}
