//! `regraft migrate`: its outputs, and its errors.

use std::fs::File;
use std::os::unix::fs::symlink;

use serde_json::json;

use crate::support::{Project, RunExt};

const MODULE_TYPE: &str = r#""type": "module""#;

/// A project whose paths and text would drive a terminal.
fn hostile_project() -> Project {
    Project::new(&[
        ("a\x1b]0;x\x07/package.json", "{\r\n  \"description\": \"\u{9b}2J\u{202e}\"\r\n}\r\n"),
        ("a\x1b]0;x\x07/index.js", "module.exports = 1; // \x1b[2J\r\n"),
    ])
}

#[test]
fn prints_a_diff_that_git_applies_and_writes_nothing() {
    let project = Project::example();
    let before = project.fingerprint();
    let run = project.migrate(&[]).success();
    assert_eq!(project.fingerprint(), before);
    assert!(project.inbox().is_empty());
    assert!(run.stderr.contains("The patch changes") && !run.stderr.contains('\x1b'), "{run:?}");

    project.apply(&run.stdout);
    assert!(project.read("package.json").contains(MODULE_TYPE));
}

#[test]
fn says_what_holds_files_back_and_what_to_install() {
    let project = Project::new(&[
        ("package.json", r#"{ "private": true, "scripts": { "test": "nyc mocha" } }"#),
        ("index.js", "module.exports = 1;\n"),
    ]);
    let summary = project.migrate(&[]).success().stderr;
    assert!(summary.contains("1 file by index.js:1: nyc would find 0% coverage"), "{summary}");
    assert!(summary.contains("`npm install --save-dev c8@10`, then migrate again"), "{summary}");

    let answer = project.migrate(&["--json"]).success().json();
    let report = &answer["report"];
    assert_eq!(report["install"], json!(["c8@10"]));
    assert_eq!(report["holds"][0]["code"], "coverage-hook");
}

#[test]
fn the_diff_does_not_depend_on_the_thread_count() {
    let project = Project::example();
    let [one, many] = ["1", "8"].map(|threads| {
        project.regraft(&["migrate"]).env("RAYON_NUM_THREADS", threads).run().success().stdout
    });
    assert!(!one.is_empty());
    assert_eq!(one, many);
}

#[test]
fn the_suggested_command_applies_a_subfolder_from_anywhere() {
    let project = Project::new(&[
        ("it's $(here)/package.json", "{\n  \"private\": true\n}\n"),
        ("it's $(here)/index.js", "module.exports = 1;\n"),
        ("docs/index.md", ""),
    ]);
    let mut command = project.regraft(&["migrate", "../it's $(here)", "--stat"]);
    let run = command.current_dir(project.root.join("docs")).run().success();
    let (_, suggested) = run.stderr.split_once("To apply it: ").unwrap();
    project.shell(&format!("cd docs && {suggested}")).success();
    assert!(project.read("it's $(here)/package.json").contains(MODULE_TYPE));
}

#[test]
fn works_without_a_repository() {
    let project = Project::example();
    std::fs::remove_dir_all(project.root.join(".git")).unwrap();
    project.apply(&project.migrate(&[]).success().stdout);
    assert!(project.read("package.json").contains(MODULE_TYPE));
}

#[test]
fn stat_lists_files_instead_of_the_diff() {
    let run = Project::example().migrate(&["--stat"]).success();
    assert!(run.stdout.lines().any(|line| line.ends_with("  package.json")), "{run:?}");
    assert!(run.stdout.lines().all(|line| line.trim_start().starts_with('+')), "{run:?}");
}

#[test]
fn json_holds_everything_and_leaves_stderr_empty() {
    let project = Project::example();
    let run = project.migrate(&["--json"]).success();
    let document = run.json();
    let fields: Vec<_> = document.as_object().unwrap().keys().collect();
    assert_eq!(
        fields,
        [
            "version",
            "workspace",
            "patch_id",
            "patch_file",
            "supersedes",
            "report",
            "proof",
            "checks_not_run",
            "findings",
            "files",
            "diff"
        ]
    );
    assert_eq!((&document["version"], &document["workspace"]), (&json!(1), &json!(".")));
    assert_eq!(document["diff"], project.migrate(&[]).stdout);
    let files = document["files"].as_array().unwrap();
    let manifest = files.iter().find(|file| file["old_path"] == "package.json").unwrap();
    assert_eq!(manifest["new_path"], "package.json");
    assert!(manifest["added"].as_u64() > manifest["removed"].as_u64(), "{manifest}");
    assert_eq!(run.stderr, "");
}

#[test]
fn nothing_to_do_is_a_success_with_no_patch() {
    let project = Project::new(&[("index.mjs", "export default 1;\n")]);
    let run = project.migrate(&["--emit"]).success();
    assert_eq!(run.stdout, "");
    assert!(run.stderr.contains("Nothing to change."), "{run:?}");
    assert!(project.inbox().is_empty());
    assert!(project.migrate(&["--json"]).json()["patch_id"].is_null());
}

#[test]
fn a_terminal_gets_colour_unless_no_color_is_set() {
    let project = Project::example();
    assert!(project.on_terminal("regraft migrate").contains("\x1b[32m+"));
    let plain = project.on_terminal("NO_COLOR=1 regraft migrate");
    assert!(plain.contains("diff --git") && !plain.contains("\x1b[32m"), "{plain}");
}

#[test]
fn repository_text_reaches_a_terminal_escaped() {
    let project = hostile_project();
    for (flag, escaped) in [("", "\\u009b2J\\u202e"), ("--json", "\\u009b"), ("--stat", "\\u001b]")]
    {
        // A dumb terminal gets neither colour nor a progress bar.
        let screen = project.on_terminal(&format!("TERM=dumb regraft migrate {flag}"));
        assert!(screen.contains(escaped), "{screen}");
        assert!(!screen.contains(['\x1b', '\x07', '\r', '\u{9b}', '\u{202e}']), "{screen:?}");
    }
}

#[test]
fn repository_text_reaches_a_pipe_exactly() {
    let project = hostile_project();
    let diff = project.migrate(&[]).success().stdout;
    assert!(diff.contains("\u{9b}2J\u{202e}"), "{diff:?}");
    assert_eq!(project.migrate(&["--json"]).json()["diff"], diff);
    project.apply(&diff);
}

#[test]
fn arguments_are_echoed_escaped() {
    let project = Project::example();
    for argument in ["missing\u{9b}\r", "--unknown\u{9b}\r"] {
        project.migrate(&[argument]).fails(2, "\\u009b\\r");
    }
}

#[test]
fn a_closed_pipe_is_a_normal_end() {
    let project = Project::example();
    let closed = || std::io::pipe().unwrap().1;
    assert_eq!(project.regraft(&["migrate"]).stdout(closed()).run().success().stderr, "");
    assert!(!project.regraft(&["migrate"]).stderr(closed()).run().success().stdout.is_empty());
}

#[test]
fn a_full_disk_is_a_failure() {
    let full = File::options().write(true).open("/dev/full").unwrap();
    Project::example().regraft(&["migrate"]).stdout(full).run().fails(2, "cannot write the output");
}

#[test]
fn a_path_outside_the_workspace_is_refused_with_those_allowed() {
    let project = Project::example();
    let home = project.outside("home");
    symlink(&home, project.root.join("link")).unwrap();
    for path in ["../home", "lib/../..", home.to_str().unwrap(), "link", "link/missing.js"] {
        let run = project.migrate(&["--only", path]).fails(1, "is outside the workspace");
        assert!(run.stderr.contains("lib/"), "{run:?}");
    }
}

#[test]
fn an_ignored_path_is_refused() {
    let project = Project::new(&[("node_modules/dep/index.js", "")]);
    project.migrate(&["--only", "node_modules/dep"]).fails(1, "node_modules/dep is ignored");
}

#[test]
fn bad_usage_is_named() {
    let project = Project::example();
    project.migrate(&["missing"]).fails(2, "cannot open the folder missing");
    project.migrate(&["index.js"]).fails(2, "cannot open the folder index.js");
    project.migrate(&["--only", "missing"]).fails(2, "missing does not exist");
    project.migrate(&["--target-node", "latest"]).fails(2, "\"latest\" is not a Node.js version");
    project.migrate(&["--stat", "--json"]).fails(2, "cannot be used with");
    project.regraft(&[]).run().fails(2, "Usage:");
}

#[test]
fn help_has_examples() {
    let project = Project::new(&[]);
    for command in ["", "migrate", "search", "rewrite", "refs", "rename", "move", "serve"] {
        let help = project.shell(&format!("regraft {command} --help")).success();
        assert!(help.stdout.contains("Examples:"), "{command}");
    }
}

#[test]
fn a_tracked_file_counts_even_where_an_ignore_rule_matches_it() {
    let long_name = format!("lib/{}.js", "n".repeat(200));
    let setups =
        ["true", "git config index.version 4", "rm -rf .git; git init -q --object-format=sha256"];
    for setup in setups {
        let files = [&*long_name, "lib/tracked.js", "lib/built.js", "a.gen.js", "b.gen.js"];
        let project = Project::new(&files.map(|name| (name, "mark();\n")));
        project.write(".gitignore", "lib/\n*.gen.js\n");
        project
            .shell(&format!("{setup}; git add -f lib/n* lib/tracked.js; git add -fN a.gen.js"))
            .success();
        let found = project.regraft(&["search", "mark()"]).run().success().stdout;
        let found: Vec<_> = found.lines().filter_map(|line| line.split(':').next()).collect();
        assert_eq!(found, ["a.gen.js", &long_name, "lib/tracked.js"], "after {setup}");
    }
}

#[test]
fn every_command_has_examples_and_completions() {
    let project = Project::new(&[]);
    let complete = "source <(regraft completions bash); COMP_WORDS=(regraft $0 \"$1\"); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        _regraft regraft \"$1\" \"${0:-regraft}\"; echo ${COMPREPLY[@]}";
    let offers = |before, word| {
        project.command("bash").args(["-c", complete, before, word]).run().success().stdout
    };
    assert_eq!(offers("migrate", "--tar"), "--target-node\n");
    let commands = offers("", "");
    assert!(commands.contains(" sandbox ") && !commands.contains("engine"), "{commands}");
    for command in commands.split_whitespace().filter(|it| !it.starts_with('-') && *it != "help") {
        assert!(
            project.regraft(&[command, "--help"]).run().success().stdout.contains("Example"),
            "{command}"
        );
    }
}
