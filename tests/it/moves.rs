//! `regraft move`, on what the fixtures in `testdata/moves` cannot hold.

use crate::support::{Project, RunExt};

#[test]
fn carries_modes_and_bytes_that_are_not_text() {
    let project = Project::new(&[("tools/run", "#!/usr/bin/env node\nrequire('../lib');\n")]);
    project.write("lib.js", "console.log('ran');\n");
    project.write("tools/logo.png", b"\x89PNG\0\xff");
    project.shell("chmod +x tools/run").success();
    project.apply(&project.regraft(&["move", "tools", "dev/tools"]).run().success().stdout);
    assert_eq!(project.shell("dev/tools/run").success().stdout, "ran\n");
    assert_eq!(std::fs::read(project.root.join("dev/tools/logo.png")).unwrap(), b"\x89PNG\0\xff");
}

#[test]
fn a_name_stays_text_in_a_specifier() {
    let project = Project::new(&[("a.js", "console.log(1);\n"), ("main.js", "require('./a');\n")]);
    project.apply(&project.regraft(&["move", "a.js", "it's é.js"]).run().success().stdout);
    assert_eq!(project.read("main.js"), "require('./it\\'s é');\n");
    assert_eq!(project.shell("node main.js").success().stdout, "1\n");
}

#[test]
fn refuses_symbolic_links() {
    let project = Project::new(&[("lib/a.js", "")]);
    project.shell("ln -s a.js lib/b.js").success();
    for from in ["lib", "lib/b.js"] {
        project.regraft(&["move", from, "other"]).run().fails(1, "lib/b.js: it is a symbolic link");
    }
}

#[test]
fn reports_a_symbolic_link_to_what_moves() {
    let project = Project::new(&[("lib/a.js", ""), ("lib/b.js", "")]);
    project.shell("mkdir bin && ln -s ../lib/a.js bin/a && ln -s ../lib/b.js bin/b").success();
    let reply = project.regraft(&["move", "lib/a.js", "lib/c.js", "--json"]).run().success().json();
    let findings = reply["findings"].as_array().unwrap();
    assert_eq!(findings.iter().map(|it| &it["file"]).collect::<Vec<_>>(), ["bin/a"]);
}

#[test]
fn a_script_stays_a_script() {
    let project = Project::new(&[("a.ts", ""), ("cli.js", "#!/usr/bin/env node\n")]);
    project
        .regraft(&["move", "a.ts", "utils"])
        .run()
        .fails(1, "utils/ to move it into a folder, or utils.ts");
    project.regraft(&["move", "cli.js", "cli.txt"]).run().fails(1, "would be no script");
    project.apply(&project.regraft(&["move", "cli.js", "cli"]).run().success().stdout);
    assert_eq!(project.read("cli"), "#!/usr/bin/env node\n");
}

/// Moves `from` to `to`, and returns `package.json` as that leaves it.
fn manifest_after_move(files: &[(&str, &str)], from: &str, to: &str) -> String {
    let project = Project::new(files);
    project.apply(&project.regraft(&["move", from, to]).run().success().stdout);
    project.read("package.json")
}

#[test]
fn a_built_entry_follows_an_inherited_out_dir() {
    let files = [
        ("package.json", r#"{ "name": "a", "main": "out/js/a.js" }"#),
        ("tsconfig.json", r#"{ "extends": "./config/base" }"#),
        (
            "config/base.json",
            r#"{ "compilerOptions": { "outDir": "../out/js", "rootDir": "../lib" } }"#,
        ),
        ("lib/a.ts", "export const a = 1;\n"),
    ];
    let manifest = manifest_after_move(&files, "lib/a.ts", "lib/core/a.ts");
    assert_eq!(manifest, r#"{ "name": "a", "main": "out/js/core/a.js" }"#);
}

#[test]
fn follows_each_path_of_a_list_in_a_command() {
    let files = [
        ("package.json", r#"{ "scripts": { "a": "run --require ./a.js,./b.js" } }"#),
        ("a.js", ""),
        ("b.js", ""),
    ];
    let manifest = manifest_after_move(&files, "b.js", "lib/b.js");
    assert_eq!(manifest, r#"{ "scripts": { "a": "run --require ./a.js,./lib/b.js" } }"#);
}

#[test]
fn the_program_after_a_variable_is_no_folder() {
    let files =
        [("package.json", r#"{ "scripts": { "a": "CI=1 test -d test/" } }"#), ("test/a.js", "")];
    let run = Project::new(&files).regraft(&["move", "test", "spec"]).run().success();
    assert!(run.stdout.contains("CI=1 test -d spec/"), "{}", run.stdout);
    assert!(!run.stderr.contains("may have to become"), "{}", run.stderr);
}
