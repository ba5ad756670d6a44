//! `regraft search` and `ast_search`.

use serde_json::{Value, json};

use crate::support::{Project, Run, RunExt, Server, assert_has};

fn search(project: &Project, arguments: &[&str]) -> Run {
    project.regraft(&["search"]).args(arguments).run()
}

fn texts(project: &Project, arguments: &[&str]) -> Vec<String> {
    let document = search(project, &[arguments, &["--json"]].concat()).json();
    let text = |it: &Value| format!("{} {}", it["file"], it["text"]).replace('"', "");
    document["matches"].as_array().unwrap().iter().map(text).collect()
}

#[test]
fn finds_syntax_in_every_language_and_not_in_comments_or_strings() {
    let project = Project::new(&[
        ("a.cjs", "// log(0)\nlog(log(1), 'log(2)');\n"),
        ("b.jsx", "<p>{log(3)}</p>;\n"),
        ("bin/run", "#!/usr/bin/env node\nlog(4)\n"),
        ("bin/shell", "#!/bin/sh\nlog(5)\n"),
        ("c.ts", "<number>log(\n  6,\n);\n"),
        ("d.tsx", "<p>{log(7) as string}</p>;\n"),
        ("node_modules/e/index.js", "log(8);\n"),
    ]);
    let run = search(&project, &["log($$$A)"]).success();
    insta::assert_snapshot!(run.stdout + &run.stderr, @r"
    a.cjs:2:1: log(log(1), 'log(2)');
    a.cjs:2:5: log(log(1), 'log(2)');
    b.jsx:1:5: <p>{log(3)}</p>;
    bin/run:2:1: log(4)
    c.ts:1:9: <number>log( 6, );
    d.tsx:1:5: <p>{log(7) as string}</p>;
    6 matches in 5 files, of 5 searched.
    ");
    assert_eq!(texts(&project, &["$A as $T"]), ["d.tsx log(7) as string"]);
    assert_eq!(texts(&project, &["log($A)", "--only", "bin"]), ["bin/run log(4)"]);
    assert_eq!(texts(&project, &["log($A)", "b.jsx"]), ["b.jsx log(3)"]);
}

#[test]
fn json_has_the_extent_and_the_captures() {
    let project = Project::new(&[("a.js", "é(f(1,\n  2, 3));\n")]);
    let document = search(&project, &["f($FIRST, $$$REST)", "--json"]).success().json();
    let expected = json!([{
        "file": "a.js", "line": 1, "column": 3, "end": { "line": 2, "column": 8 },
        "text": "f(1,\n  2, 3)", "captures": { "FIRST": "1", "REST": "2, 3" },
    }]);
    assert_eq!(document["matches"], expected);
}

#[test]
fn parses_only_the_files_that_have_every_literal() {
    let project = Project::new(&[
        ("both.js", "cache.clear(); a ?? b;\n"),
        ("one.js", "cache.get();\n"),
        ("other.js", "list.clear();\n"),
    ]);
    let parsed = |arguments: &[&str]| {
        search(&project, &[arguments, &["--json"]].concat()).json()["files_parsed"].clone()
    };
    assert_eq!(parsed(&["cache.clear()"]), 1);
    assert_eq!(parsed(&["$A.clear()"]), 2);
    assert_eq!(parsed(&["$A ?? $B"]), 1);
    assert_eq!(parsed(&["$A.$B()"]), 3);
    assert_eq!(parsed(&["--rule", "{any: [{pattern: $A.get()}, {pattern: list.$A()}]}"]), 2);
    assert_eq!(parsed(&["--rule", "{kind: call_expression, not: {pattern: cache.$A()}}"]), 3);
}

#[test]
fn a_rule_can_be_bare_or_a_whole_file() {
    let source = "class A { m() { f(1); f(x); } }\nf(2);\n";
    let project = Project::new(&[("a.js", source), ("b.ts", source), ("test/c.ts", source)]);
    let bare = "{pattern: f($A), inside: {kind: class_body, stopBy: end}, files: ['*.js']}";
    assert_eq!(texts(&project, &["--rule", bare]), ["a.js f(1)", "a.js f(x)"]);

    project.write(
        "rule.yml",
        "id: numbers\nlanguage: TypeScript\nmessage: found\nignores: ['test/**']\n\
         utils: {call: {pattern: f($A)}}\nrule: {matches: call}\nconstraints: {A: {kind: number}}\n",
    );
    assert_eq!(texts(&project, &["--rule", "rule.yml"]), ["b.ts f(1)", "b.ts f(2)"]);
}

#[test]
fn no_match_exits_with_1_and_shows_how_the_pattern_was_parsed() {
    let project = Project::new(&[("a.js", "x = { a: 1 };\n")]);
    let run = search(&project, &["a: $B"]);
    assert_eq!((run.status, &*run.stdout), (Some(1), ""));
    assert!(
        run.stderr.contains("Parsed as labeled_statement[statement_identifier:a : $B]"),
        "{run:?}"
    );
}

#[test]
fn a_bad_pattern_or_rule_is_explained() {
    let project = Project::new(&[("a.js", "f(1);\n")]);
    for (arguments, cause) in [
        (&["f("][..], "it has a syntax error"),
        (&["a(); b()"], "it is several statements"),
        (&[" "], "it is empty"),
        (&["$$$A"], "cannot stand alone"),
        (&["--rule", "kind: nope"], "Kind `nope` is invalid"),
        (&["--rule", "patern: f($A)"], "unknown field `patern`"),
        (&["--rule", "regex: f"], "must specify a set of AST kinds"),
        (&["--rule", "{language: Rust, rule: {kind: number}}"], "is not JavaScript"),
        (&["--rule", "kind: [a"], "the rule is not usable"),
        (&["--rule", "missing.yml"], "cannot read missing.yml"),
    ] {
        search(&project, arguments).fails(2, cause);
    }
}

#[test]
fn says_what_it_could_not_see() {
    let project = Project::new(&[
        ("broken.js", "log(1);\nfunction ( {\n"),
        ("broken-but-irrelevant.js", "function ( {\n"),
        ("App.vue", "<script>log(2)</script>\n"),
        ("Other.svelte", "<script>other()</script>\n"),
        ("closed.js", "log(3);\n"),
    ]);
    project.shell("chmod 0 closed.js").success();
    let run = project.regraft_unprivileged(&["search", "log($A)"]).run().success();
    assert_eq!(run.stdout, "App.vue:1:9: <script>log(2)</script>\nbroken.js:1:1: log(1);\n");
    assert!(run.stderr.contains("1 unreadable path, 1 file that did not parse"), "{}", run.stderr);
}

#[test]
fn the_tool_pages_through_every_match_and_then_the_findings() {
    let calls: String = (0..300).map(|number| format!("log({number});\n")).collect();
    let project = Project::new(&[("a.js", &calls), ("App.vue", "<template>{{ log( }}</template>")]);
    let pages = Server::start(&project).pages("ast_search", json!({ "pattern": "log($A)" }));
    assert!(pages.len() > 2 && pages.iter().all(|page| page.contains("Not seen: 1 file")));
    let rows = pages.iter().flat_map(|page| page.lines()).filter_map(|it| it.strip_prefix("a.js:"));
    let expected = (0..300).map(|number| format!("{}:1: log({number});", number + 1));
    assert!(rows.eq(expected));
    assert!(pages.last().unwrap().contains("review[unseen-unparsed] App.vue:1:"));
}

#[test]
fn the_tool_takes_a_pattern_or_a_rule() {
    let project = Project::new(&[("a.js", "f(1);\n")]);
    let server = Server::start(&project);
    let call = |arguments| server.call("ast_search", arguments);
    assert!(
        call(json!({ "rule": { "kind": "number" } })).unwrap().starts_with("1 match in 1 file")
    );
    for (arguments, cause) in [
        (json!({}), "the argument pattern is missing"),
        (json!({ "pattern": "a", "rule": "kind: number" }), "not both"),
        (json!({ "pattern": "f($A)", "cursor": 5 }), "the argument cursor cannot be"),
    ] {
        let reply = call(arguments).unwrap_err();
        assert!(reply.contains(cause) && reply.contains("A correct call: ast_search {"), "{reply}");
    }
}

#[test]
fn a_server_notices_a_change_that_keeps_the_size_and_the_modification_time() {
    let project = Project::new(&[("a.js", "f(0);\n")]);
    let (server, file) = (Server::start(&project), project.root.join("a.js"));
    let modified = file.metadata().unwrap().modified().unwrap();
    for number in 1..10 {
        project.write("a.js", format!("f({number});\n"));
        std::fs::File::open(&file).unwrap().set_modified(modified).unwrap();
        if number % 4 == 0 {
            // Long enough for the server to start trusting the file's stamp.
            std::thread::sleep(std::time::Duration::from_millis(150));
        }
        for _ in 0..2 {
            let reply = server.call("ast_search", json!({ "pattern": "f($A)" })).unwrap();
            assert!(reply.ends_with(&format!("f({number});")), "{reply}");
        }
    }
}

#[test]
fn text_is_found_in_any_open_file_and_never_in_a_secret() {
    let project = Project::new(&[
        (".env", "A=needle\n"),
        ("a.js", "const password = 'needle81mZp77vTq';\n"),
        ("notes.md", "One\nA needle.\n"),
    ]);
    assert_eq!(
        project.regraft(&["search", "--text", "needle"]).run().success().stdout,
        "notes.md:2:3: A needle.\n"
    );
}

#[test]
fn a_name_that_is_only_a_member_says_so() {
    let project = Project::new(&[("a.js", "cart.total();\n")]);
    let reply =
        Server::start(&project).call("ast_search", json!({ "pattern": "total($$$A)" })).unwrap();
    assert_has(&reply, &["member", ".total"]);
}
