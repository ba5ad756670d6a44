//! `regraft rewrite`.
//!
//! A case in `testdata/rewrite` is `=== FILE: TITLE`, a pattern or `rule: YAML`, `-->` and the
//! replacement, then `---` and the source. Its snapshot has the result.

use std::fs;

use serde_json::json;

use crate::support::{Project, RunExt, Server};

fn check(topic: &str) {
    let path = format!("{}/testdata/rewrite/{topic}.txt", env!("CARGO_MANIFEST_DIR"));
    let (cases, project) = (fs::read_to_string(path).unwrap(), Project::new(&[]));
    let results = cases.split("=== a.").skip(1).enumerate().map(|(index, case)| {
        let (heading, case) = case.split_once('\n').unwrap();
        let (extension, title) = heading.split_once(": ").unwrap();
        let (call, source) = case.split_once("\n---\n").unwrap();
        let file = format!("{index}/a.{extension}");
        project.write(&file, source);
        let result = rewrite(&project, &index.to_string(), call);
        let after = project.read(&file);
        assert_eq!(missing_comments(source, &after, call), [] as [&str; 0], "{title}");
        format!("=== {title}\n{after}{result}")
    });
    insta::assert_snapshot!(topic, results.collect::<String>());
}

/// Applies the patch, and returns what the command reports.
fn rewrite(project: &Project, folder: &str, call: &str) -> String {
    let mut command = project.regraft(&["rewrite", "--json"]);
    let call = call.strip_prefix("rule: ").inspect(|_| _ = command.arg("--rule")).unwrap_or(call);
    command.arg("--").args(call.trim_start_matches("|\n").split("\n-->\n"));
    let run = command.current_dir(project.root.join(folder)).run();
    if run.status != Some(0) {
        return format!("! {}\n", run.stderr.lines().next().unwrap());
    }
    let document = run.json();
    let diff = document["diff"].as_str().unwrap();
    assert!(!diff.is_empty(), "{call}\n{document:#}");
    project.apply(diff);
    let findings = document["findings"].as_array().unwrap().iter();
    let describe = |it: &serde_json::Value| {
        let [code, reason] = ["code", "reason"].map(|key| it[key].as_str().unwrap());
        let mark = if it["level"] == "review" { '?' } else { '!' };
        format!("{mark} line {} {code}: {reason}\n", it["line"])
    };
    findings.map(describe).collect()
}

fn missing_comments<'a>(before: &'a str, after: &str, call: &str) -> Vec<&'a str> {
    let blocks = before.match_indices("/*").map(|(at, _)| before[at..].split("*/").next().unwrap());
    let lines = before.lines().filter_map(|line| Some(&line[line.find("//")?..]));
    let is_target = call.contains("kind: comment");
    blocks.chain(lines).filter(|comment| !is_target && !after.contains(comment)).collect()
}

#[test]
fn adds_parentheses_where_precedence_needs_them() {
    check("precedence");
}

#[test]
fn keeps_comments() {
    check("comments");
}

#[test]
fn keeps_the_layout_and_indents_what_moves() {
    check("layout");
}

#[test]
fn fits_statements_into_their_place() {
    check("statements");
}

#[test]
fn reports_captures_that_would_mean_something_else() {
    check("hazards");
}

#[test]
fn reports_what_only_looks_like_a_match() {
    check("near_misses");
}

#[test]
fn keeps_line_ends_and_the_byte_order_mark() {
    let source = "\u{feff}run(\r\n  a, // é\r\n  b\r\n);\r\n";
    let project = Project::new(&[("a.js", source)]);
    let replacement = "if (on) {\n  run($B, $A);\n}";
    let run = project.regraft(&["rewrite", "run($A, $B)", replacement]).run().success();
    project.apply(&run.stdout);
    let expected = "\u{feff}if (on) {\r\n  run(\r\n    b,\r\n    a // é\r\n  );\r\n}\r\n";
    assert_eq!(project.read("a.js"), expected);
}

#[test]
fn the_expected_count_guards_it() {
    let project = Project::new(&[("a.js", "f(f(1));\n"), ("b.ts", "f(2);\n")]);
    let with_count =
        |count| project.regraft(&["rewrite", "f($A)", "g($A)", "--expected-count", count]).run();
    with_count("2").fails(1, "is 3 (in 2 files), and not the expected 2");
    assert!(with_count("3").success().stdout.contains("+g(g(1));"));
}

#[test]
fn a_name_that_the_pattern_lacks_is_refused() {
    let project = Project::new(&[("a.js", "f(1);\n")]);
    for name in ["$B", "$$$", "$_", "$_X", "$1", "$a", "$b", "$$$args"] {
        let run = project.regraft(&["rewrite", "f($A)", &format!("g({name})")]).run();
        assert!(run.fails(2, &format!("uses {name}, which")).stderr.contains("one of: $A."));
    }
}

#[test]
fn real_names_with_a_dollar_are_written() {
    let project = Project::new(&[("a.js", "f(1, $a);\n")]);
    for code in ["$el", "$(b)", "'$1'", "/$_/", "RegExp.$1", "$t('k')", "(_, $1) => $1", "$a"] {
        let run = project.regraft(&["rewrite", "f($A, $a)", &format!("g({code})")]).run();
        assert!(run.success().stdout.contains(&format!("+g({code});")), "{code}");
    }
    project.regraft(&["rewrite", "f($_, $a)", "g($_)"]).run().fails(2, "uses $_, which");
}

#[test]
fn a_file_that_is_not_utf8_is_left_and_reported() {
    let project = Project::new(&[]);
    project.write("a.js", b"f('\xe9');\n");
    let document = project.regraft(&["rewrite", "f($A)", "g($A)", "--json"]).run().success().json();
    assert_eq!(
        (&document["diff"], &document["findings"][0]["code"]),
        (&json!(""), &json!("not-utf8"))
    );
}

#[test]
fn the_tool_deletes_with_an_empty_replacement_and_explains_no_match() {
    let project = Project::new(&[("a.js", "f(1);\ng();\n")]);
    let server = Server::start(&project);
    let call = |arguments| server.call("ast_rewrite", arguments);
    let none = call(json!({ "pattern": "h($A)", "replacement": "" })).unwrap();
    assert!(none.contains("Parsed as: call_expression[identifier:h arguments[( $A )]]"), "{none}");
    assert!(call(json!({ "pattern": "f($A)" })).unwrap_err().contains("there is no replacement"));
    assert!(project.inbox().is_empty());

    call(json!({ "pattern": "f($A)", "replacement": "", "expected_count": "1" })).unwrap();
    project.apply(&fs::read_to_string(&project.inbox()[0]).unwrap());
    assert_eq!(project.read("a.js"), "g();\n");
}
