//! `regraft refs` and `regraft rename`, beyond the fixtures in `testdata/symbols`.

use serde_json::json;

use crate::support::{Project, RunExt};

#[test]
fn a_line_picks_one_of_two_symbols_with_a_name() {
    let project = Project::new(&[("a.js", "const size = 1;\nexports.f = (size) => size;\n")]);
    project.regraft(&["refs", "a.js", "size"]).run().fails(1, "is ambiguous in a.js");

    let found = project.regraft(&["refs", "a.js", "size", "--line", "2", "--json"]).run();
    let references = found.success().json()["references"].take();
    let places: Vec<_> =
        references.as_array().unwrap().iter().map(|it| [&it["line"], &it["column"]]).collect();
    assert_eq!(json!(places), json!([[2, 14], [2, 23]]));
    assert_eq!(references[0]["role"], "declaration");

    let rename = ["rename", "a.js", "size", "count", "--line", "2"];
    project.apply(&project.regraft(&rename).run().success().stdout);
    assert_eq!(project.read("a.js"), "const size = 1;\nexports.f = (count) => count;\n");
}

#[test]
fn keeps_a_byte_order_mark_line_ends_and_wide_characters() {
    let project =
        Project::new(&[("a.js", "\u{feff}const é = '𝒳', größe = 1;\r\nexports.n = größe;\r\n")]);
    project.apply(&project.regraft(&["rename", "a.js", "größe", "大小"]).run().success().stdout);
    assert_eq!(project.read("a.js"), "\u{feff}const é = '𝒳', 大小 = 1;\r\nexports.n = 大小;\r\n");
}

#[test]
fn refuses_to_edit_a_file_that_is_not_utf8() {
    let project = Project::new(&[("a.js", "exports.size = 1;\n")]);
    project.write("b.js", b"require('./a').size; // caf\xe9\n");
    project.regraft(&["rename", "a.js", "size", "count"]).run().fails(1, "b.js has to change");
}

#[test]
fn follows_a_linked_workspace_package() {
    let project = Project::new(&[
        ("packages/a/package.json", r#"{ "name": "a", "private": true }"#),
        ("packages/a/index.js", "exports.size = 1;\n"),
        ("main.js", "console.log(require('a').size);\n"),
    ]);
    project.shell("mkdir node_modules && ln -s ../packages/a node_modules/a").success();
    project.apply(&project.regraft(&["rename", "main.js", "size", "count"]).run().success().stdout);
    assert_eq!(project.read("packages/a/index.js"), "exports.count = 1;\n");
    assert_eq!(project.shell("node main.js").success().stdout, "1\n");
}
