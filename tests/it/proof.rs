//! `--prove`.

use serde_json::json;

use crate::support::{Project, RunExt, assert_has};

/// A project of `files` modules, one of which a shell script reads through a glob.
pub fn glob_reader(files: usize) -> Project {
    let project = Project::new(&[
        (
            "package.json",
            r#"{"name":"a","private":true,"main":"index.js","scripts":{"test":"sh check.sh"}}"#,
        ),
        (
            "check.sh",
            "cat lib/*x.* | node --input-type=commonjs 2> /dev/null || { echo bad input; exit 1; }\n",
        ),
    ]);
    let names = (1..=files).map(|it| format!("lib/m{it}{}.js", if it == 3 { "x" } else { "" }));
    let mut index = "const { log } = console;\nconst all = [\n".to_owned();
    for name in names {
        project.write(&name, "exports.n = 1;\n");
        index += &format!("  require('./{name}').n,\n");
    }
    project.write("index.js", index + "];\nlog(all.length);\n");
    project
}

fn one_file() -> Project {
    Project::new(&[
        ("package.json", r#"{"private":true}"#),
        ("a.js", "const os = require('os');\nos.type();\n"),
    ])
}

#[test]
fn a_file_that_only_a_glob_reads_is_the_one_held_back() {
    for files in [8, 500] {
        let project = glob_reader(files);
        let before = project.fingerprint();
        let result = project.migrate(&["--check", "sh check.sh", "--json"]).success().json();
        assert!(project.fingerprint() == before);
        assert_eq!(result["report"]["files"]["converted"], files);
        let held: Vec<_> = result["findings"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|it| it["code"] == "fails-check")
            .collect();
        assert_eq!(
            json!(held.iter().map(|it| &it["file"]).collect::<Vec<_>>()),
            json!(["lib/m3x.js"])
        );
        assert_eq!(
            held[0]["reason"],
            r#"With it converted, `sh check.sh` failed (status 1): "bad input"."#
        );
        assert!(
            result["proof"]["checks"][0]["runs"].as_u64().unwrap() <= 15,
            "{}",
            result["proof"]
        );
        project.apply(result["diff"].as_str().unwrap());
        project.shell("sh check.sh && node index.js").success();
    }
}

#[test]
fn no_file_slips_out_of_the_glob_that_reads_it() {
    let project = glob_reader(4);
    // With no such file, it has nothing to complain of.
    project.write(
        "check.sh",
        "for f in lib/*x.js; do test ! -e $f || grep -q ^exports $f || exit; done\n",
    );
    project.apply(&project.migrate(&["--check", "sh check.sh"]).success().stdout);
    assert_eq!(project.read("lib/m3x.js"), "exports.n = 1;\n");
    assert_eq!(project.shell("node index.js; grep -l 'export ' lib/* | wc -l").stdout, "4\n3\n");
}

#[test]
fn a_file_that_nothing_runs_does_not_hold_its_folder() {
    let project = glob_reader(4);
    project.shell("rm index.js; sed -i 's/x\\.\\*/x.js/' check.sh").success();
    let run = project.migrate(&["--check", "sh check.sh", "--stat"]).success();
    assert_has(
        &run.stderr,
        &["Files     3 converted, 1 left", "lib/m3x.js:1:1: With it converted"],
    );
}

#[test]
fn a_plainer_form_is_tried_first() {
    let project = one_file();
    project
        .write("a.js", "const path = require('path');\nconsole.log(path.basename(__dirname));\n");
    let run = project.migrate(&["--check", "! grep -n import.meta.dirname a.js"]).success();
    assert_has(&run.stdout, &["fileURLToPath(import.meta.url)"]);
    assert_has(
        &run.stderr,
        &["Files     1 converted\n", "Plainer   without `import.meta.dirname`"],
    );
}

#[test]
fn the_checks_are_found_and_named_with_or_without_a_proof() {
    let project = one_file();
    let scripts = json!({
        "build": "mkdir out && node a.js",
        "test": "sh lint.sh && node --test test.cjs",
        "lint": "eslint --fix .",
        "deploy": "false",
    });
    project.write("package.json", json!({ "private": true, "scripts": scripts }).to_string());
    project.write("lint.sh", "echo 'a.js:1:1: Old. (rule)'; exit 1\n");
    project.write("test.cjs", "require('fs').statSync('out');\nrequire('child_process').execSync('git diff --exit-code HEAD');\n");
    assert_has(
        &project.migrate(&[]).success().stderr,
        &["Not run   `npm run build`, `npm test`. Add --prove"],
    );
    let run = project.migrate(&["--prove"]).success();
    assert_has(
        &run.stderr,
        &[
            "Checks    npm run build\n          npm test\nNever run `npm run lint`, since it changes files",
            "No worse  `sh lint.sh` failed (status 1)",
            "Proved    `node --test test.cjs` passed",
            "1 test passing",
        ],
    );
}

#[test]
fn another_refactoring_is_proved_whole_or_refused() {
    let project = one_file();
    let rewrite = |to: &str| {
        project.regraft(&["rewrite", "os.type()", to, "--check", "seq 9000; node a.js"]).run()
    };
    assert_has(&rewrite("os.arch()").success().stdout, &["+os.arch();"]);
    let refused = rewrite("os.arch(os.none.a)").fails(1, "the patch makes a check worse");
    let (lead, tail) =
        (refused.stderr.find("TypeError").unwrap(), refused.stderr.rfind("| 9000").unwrap());
    assert!(lead < tail, "{}", refused.stderr);
}

#[test]
fn what_is_not_proved_is_not_given() {
    let project = one_file();
    project.migrate(&["--prove"]).fails(1, "no check was found");
    project.migrate(&["--check", "false"]).fails(1, "every check fails without the patch too");
    let hang = "grep -q require a.js || sleep 600";
    project
        .migrate(&["--check", hang, "--prove-time-limit", "2"])
        .fails(1, "nothing was proved within 2 s");
    project
        .write("package.json", r#"{"scripts":{"test":"mocha"},"devDependencies":{"mocha":"11"}}"#);
    project.migrate(&["--prove"]).fails(1, "Run `npm install`");
}

#[test]
fn a_link_between_workspaces_leads_to_the_patched_copy() {
    let project = Project::new(&[
        ("package.json", r#"{"private":true,"workspaces":["lib"]}"#),
        ("lib/package.json", r#"{"name":"@a/lib"}"#),
        ("lib/index.js", "exports.n = Math.abs(1);\n"),
    ]);
    project.shell("mkdir -p node_modules/@a; ln -s ../../lib node_modules/@a/lib").success();
    let check = "mkdir node_modules/.tool && node -e \"require('@a/lib')\"";
    for way in [&[][..], &["--check-unconfined"]] {
        let mut rewrite =
            project.regraft(&["rewrite", "Math.abs(1)", "Math.none(1)", "--check", check]);
        rewrite.args(way).run().fails(1, "none is not a function");
    }
    assert!(!project.root.join("node_modules/.tool").exists());
}

#[test]
fn an_unconfined_check_finds_what_a_version_manager_keeps_in_the_home_folder() {
    let project = Project::example();
    let home = project.outside("managed");
    std::fs::create_dir_all(home.join(".cache/node/corepack/v1")).unwrap();
    let check = r#"test -d "$HOME/.cache/node/corepack/v1""#;
    let mut command = project.regraft(&["migrate", "--check-unconfined", "--check", check]);
    assert_has(&command.env("HOME", home).run().success().stderr, &["Proved"]);
}
