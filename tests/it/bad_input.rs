//! Files that cannot be migrated stay as they work today, and the rest still migrates.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::support::{Project, RunExt};

const MANIFEST: (&str, &str) = ("package.json", "{\n  \"private\": true\n}\n");

fn first_finding(result: &Value) -> Value {
    let finding = &result["findings"][0];
    json!([finding["code"], finding["file"], finding["line"], finding["column"]])
}

#[test]
fn a_syntax_error_is_located() {
    let project = Project::new(&[
        MANIFEST,
        ("broken.js", "const a = 1;\nconst é = ;\n"),
        ("main.js", "console.log(require('os').EOL);\n"),
    ]);
    let result = project.migrate(&["--json"]).success().json();
    assert_eq!(first_finding(&result), json!(["syntax-error", "broken.js", 2, 11]));
    assert_eq!(result["report"]["files"]["skipped"], 1);
    project.apply(result["diff"].as_str().unwrap());
    assert!(project.read("main.js").starts_with("import"));
    assert_eq!(project.read("broken.cjs"), "const a = 1;\nconst é = ;\n");
}

#[test]
fn a_latin_1_file_keeps_its_bytes_and_what_it_requires() {
    let project = Project::new(&[
        MANIFEST,
        ("main.js", "console.log(require('./old'));\n"),
        ("twice.js", "module.exports = (n) => n * 2;\n"),
    ]);
    let bytes = b"// one\n// caf\xe9\nmodule.exports = require('./twice')(21);\n";
    project.write("old.js", bytes);
    let result = project.migrate(&["--json"]).success().json();
    assert_eq!(first_finding(&result), json!(["not-utf8", "old.js", 2, 7]));
    project.apply(result["diff"].as_str().unwrap());
    assert_eq!(fs::read(project.root.join("old.cjs")).unwrap(), bytes);
    assert!(project.read("twice.js").contains("export default"));
    assert_eq!(project.shell("node main.js").success().stdout, "42\n");
}

#[test]
fn an_unreadable_file_may_require_any_other() {
    let project = Project::new(&[
        MANIFEST,
        ("main.js", "console.log(require('./secret'), require('./twice')(1));\n"),
        ("secret.js", "module.exports = require('./twice')(21);\n"),
        ("twice.js", "module.exports = (n) => n * 2;\n"),
    ]);
    let set_mode = |mode| {
        fs::set_permissions(project.root.join("secret.js"), fs::Permissions::from_mode(mode))
            .unwrap()
    };
    set_mode(0o000);
    let result = project.regraft_unprivileged(&["migrate", "--json"]).run().success().json();
    set_mode(0o644);
    assert_eq!(first_finding(&result), json!(["unreadable", "secret.js", 1, 1]));
    project.apply(result["diff"].as_str().unwrap());
    assert!(project.read("main.js").starts_with("import"));
    assert_eq!(project.shell("node main.js").success().stdout, "42 2\n");
}

#[test]
fn a_broken_manifest_is_named() {
    let project = Project::new(&[
        MANIFEST,
        ("lib/package.json", "{ \"name\": \"a\", }"),
        ("lib/a.js", "exports.a = 1;\n"),
    ]);
    project.migrate(&[]).fails(2, "lib/package.json is not usable: trailing comma at line 1");
}

#[test]
fn a_broken_manifest_among_the_fixtures_only_holds_back_its_own_files() {
    let project = Project::new(&[
        MANIFEST,
        ("test/bad/package.json", "{"),
        ("test/bad/a.js", "exports.a = 1;\n"),
        ("b.js", "exports.b = 1;\n"),
    ]);
    project.apply(&project.migrate(&[]).success().stdout);
    assert_eq!(project.read("test/bad/a.js"), "exports.a = 1;\n");
    assert!(project.read("b.js").starts_with("export const b"));
}

#[test]
fn ignored_files_and_dependencies_are_left_alone() {
    let script = "exports.a = 1;\n";
    let project = Project::new(&[
        MANIFEST,
        (".gitignore", "tmp/\n"),
        ("tmp/a.js", script),
        ("node_modules/a/index.js", script),
        ("a.js", script),
    ]);
    let result = project.migrate(&["--json"]).success().json();
    let paths: Vec<_> =
        result["files"].as_array().unwrap().iter().map(|file| &file["new_path"]).collect();
    // The new manifest keeps the ignored script CommonJS.
    assert_eq!(paths, ["a.js", "package.json", "tmp/package.json"]);
}
