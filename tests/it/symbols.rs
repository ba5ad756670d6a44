//! Each file in `testdata/symbols` is a small project with commands, and its snapshot is their replies.
//!
//! A fixture opens with what it is about, then its commands, each after a `$`, then its files, each
//! under a `--- path` line. Every command starts from those files. A `run:` command has to print the
//! same after a patch as before it, and the opposite command has to restore every byte, unless the
//! line ends in `# one way`.

use std::fmt::Write;
use std::fs;

use serde_json::Value;

use crate::support::{Project, RunExt};

macro_rules! transcripts {
    ($folder:literal: $($name:ident)*) => {
        const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/testdata/", $folder);

        $(#[test]
        fn $name() {
            let fixture = format!("{FOLDER}/{}.txt", stringify!($name));
            insta::assert_snapshot!(crate::symbols::transcript(&fixture));
        })*

        #[test]
        fn every_fixture_is_a_test() {
            for entry in std::fs::read_dir(FOLDER).unwrap() {
                let name = entry.unwrap().file_name().into_string().unwrap();
                let listed = [$(stringify!($name)),*];
                assert!(name.strip_suffix(".txt").is_none_or(|it| listed.contains(&it)), "{name} is not listed");
            }
        }
    };
}
pub(crate) use transcripts;

transcripts! {
    "symbols":
    commonjs
    declarations
    es_modules
    globals
    jsdoc
    jsx
    outside_users
    receivers
    scopes
    static_loads
    types
    unseen
    workspaces
}

pub fn transcript(fixture: &str) -> String {
    let text = fs::read_to_string(fixture).unwrap();
    let mut sections = text.split("\n--- ");
    let header = sections.next().unwrap();
    let project = Project::new(&[]);
    for section in sections {
        let (path, content) = section.split_once('\n').unwrap();
        project.write(path, format!("{}\n", content.trim_end_matches('\n')));
    }
    project.shell("git add -A").success();
    let program = header.lines().find_map(|line| line.strip_prefix("run: "));
    let run = || program.map(|program| project.shell(program).success().stdout);
    let printed = run();
    assert_ne!(printed.as_deref(), Some(""), "the command has to print something to compare");

    let mut transcript = String::new();
    for line in header.lines().filter_map(|line| line.strip_prefix("$ ")) {
        let command = line.trim_end_matches("# one way");
        let mut arguments: Vec<_> = command.split_whitespace().chain(["--json"]).collect();
        let reply = project.regraft(&arguments).run();
        writeln!(transcript, "$ {}", command.trim_end()).unwrap();
        if reply.status != Some(0) {
            let message = reply.stderr.replace(project.root.to_str().unwrap(), "[root]");
            writeln!(transcript, "exit {}\n{message}", reply.status.unwrap()).unwrap();
            continue;
        }
        let result = reply.json();
        writeln!(transcript, "{}", describe(&result)).unwrap();
        let Some(diff) = result["diff"].as_str() else { continue };
        project.apply(diff);
        assert_eq!(run(), printed, "after {command}");
        if command == line {
            let last = if arguments[0] == "move" { 2 } else { 3 };
            arguments.swap(last - 1, last);
            let reverse = project.regraft(&arguments).run().success().json();
            project.apply(reverse["diff"].as_str().unwrap());
            let left = project.shell("git diff; git ls-files --others --exclude-standard").stdout;
            assert_eq!(left, "", "undoing {command}");
        }
        project.shell("git checkout -q . && git clean -fdq").success();
    }
    transcript
}

fn describe(result: &Value) -> String {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let place = |it: &Value| format!("{}:{}:{}", text(&it["file"]), it["line"], it["column"]);
    let list = |key: &str| result[key].as_array().into_iter().flatten();
    let references = list("references")
        .map(|it| format!("{} {}: {}", place(it), text(&it["role"]), text(&it["text"])));
    let changes = result["diff"].as_str().unwrap_or_default().lines().filter_map(|line| {
        let is_added = line.starts_with('+') && !line.starts_with("+++");
        line.strip_prefix("diff --git ").or(is_added.then_some(line)).map(str::to_owned)
    });
    let findings = list("findings")
        .map(|it| format!("! {} {}: {}", place(it), text(&it["code"]), text(&it["reason"])));
    references.chain(changes).chain(findings).map(|line| line + "\n").collect()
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
