//! `regraft rewrite`, beyond the fixtures in `testdata/rewrite`.

use std::fs;

use serde_json::json;

use crate::support::{Project, RunExt, Server};

#[test]
fn a_rule_can_take_the_place_of_a_pattern() {
    let project = Project::new(&[("a.js", "f(1);\nf(b);\n")]);
    let rule = "rule: { kind: number, pattern: $N }";
    project.apply(&project.regraft(&["rewrite", "--rule", rule, "g($N)"]).run().success().stdout);
    assert_eq!(project.read("a.js"), "f(g(1));\nf(b);\n");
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
