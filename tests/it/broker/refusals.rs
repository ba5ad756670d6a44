//! Each reason for which the broker refuses a patch.

use std::fs::{self, File};

use super::repo::{Repo, assert_verdict, creation, rename};
use super::running::Running;
use crate::support::RunExt;

/// Submits them all at once, and expects `code` for each with the words given beside it.
#[track_caller]
fn assert_refused(repo: &Repo, code: &str, patches: &[(String, &str)]) {
    let before = repo.fingerprint();
    for (index, (patch, _)) in patches.iter().enumerate() {
        repo.drop_in(&format!("{index}.diff"), patch);
    }
    repo.broker(&["list"]).success();
    for (index, (_, words)) in patches.iter().enumerate() {
        let verdict = repo.verdict(&format!("{index}.diff"));
        assert_verdict(&verdict, code, words);
        assert_eq!(verdict["state"], "refused");
    }
    let id = repo.verdict("0.diff")["id"].take();
    repo.broker(&["approve", id.as_str().unwrap(), "--yes"]).fails(1, "its state is refused");
    assert!(repo.broker(&["show", id.as_str().unwrap()]).stdout.contains("As it was submitted"));
    assert!(repo.fingerprint() == before);
}

fn creations<'a>(paths: &[&str], words: &'a str) -> Vec<(String, &'a str)> {
    paths.iter().map(|path| (creation(path, "1;"), words)).collect()
}

#[test]
fn paths_outside_the_repository() {
    let mut patches = creations(&["../x.js", "/tmp/x.js", "lib/../../x.js"], "not a plain path");
    patches.push((rename("a.js", "../a.js"), "../a.js"));
    patches.push((rename("../home/.gitconfig", "stolen"), "../home"));
    assert_refused(&Repo::plain(), "unsafe-path", &patches);
}

#[test]
fn the_git_folder_under_any_spelling() {
    let paths = [
        ".git/hooks/post-merge",
        ".GIT/config",
        "lib/.git",
        ".git./x",
        "git~1/x",
        ".g\u{200c}it/x",
    ];
    assert_refused(&Repo::plain(), "unsafe-path", &creations(&paths, "git's own folder"));
}

#[test]
fn symlinks() {
    let repo = Repo::plain();
    repo.sh("ln -s .. up; git add up; git commit -qm link");
    let patches = [
        (repo.diff_of("ln -s a.js link"), "link is a symlink"),
        (repo.diff_of("rm a.js; ln -s b.js a.js"), "a.js"),
        (rename("up", "moved"), "up is a symlink"),
        (creation("up/x.js", "1;"), "through the symlink up"),
        (creation("UP/x.js", "1;"), "through the symlink up"),
    ];
    assert_refused(&repo, "symlink", &patches);
}

#[test]
fn submodules() {
    let repo = Repo::plain();
    repo.sh("git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),sub; mkdir sub; git commit -qm sub");
    let patches = [
        (
            creation("other", "Subproject commit 0123").replace("100644", "160000"),
            "other is a submodule",
        ),
        (rename("sub", "moved"), "sub is a submodule"),
        (creation("sub/x.js", "1;"), "in the submodule sub"),
    ];
    assert_refused(&repo, "submodule", &patches);
}

#[test]
fn binaries_unless_they_only_move() {
    let repo = Repo::new(&[("logo.png", "\0png")]);
    let patches = [
        (repo.diff_of(r"printf '\0gif' > logo.png"), "logo.png is binary"),
        (
            "diff --git a/x b/x\nnew file mode 100644\nBinary files /dev/null and b/x differ\n"
                .into(),
            "x is binary",
        ),
        (creation("text.js", "//\0"), "text.js is binary"),
    ];
    assert_refused(&repo, "binary", &patches);
    repo.approve(&repo.propose(&rename("logo.png", "img/logo.png")));
    assert_eq!(repo.read("img/logo.png"), "\0png");
}

#[test]
fn files_behind_a_git_filter() {
    let repo = Repo::new(&[(".gitattributes", "secret/* filter=crypt\n"), ("a.js", "1;\n")]);
    let patches =
        [(creation("secret/x", "1"), "secret/x"), (rename("a.js", "secret/a.js"), "a.js")];
    assert_refused(&repo, "filtered", &patches);
}

#[test]
fn collisions_that_the_patch_adds() {
    let repo =
        Repo::new(&[("lib/caf\u{e9}.js", "1;\n"), ("a.js", "2;\n"), ("x", "3\n"), ("X", "4\n")]);
    let mut patches = creations(&["A.js", "LIB/b.js", "lib/cafe\u{301}.js"], "one name on macOS");
    patches.extend(creations(&["lib", "a.js/b.js"], "both a file and a folder"));
    patches.push((creation("n.js", "1;") + &creation("N.js", "1;"), "one name"));
    assert_refused(&repo, "collision", &patches);
    repo.propose(&rename("a.js", "A.js"));
    repo.propose(&rename("x", "y"));
    repo.approve(&repo.propose(&rename("a.js", "a.js/index.js")));
}

#[test]
fn new_bidirectional_controls() {
    let repo = Repo::new(&[("rtl.js", "a('\u{202b}');\n")]);
    let patches = [
        (creation("x.js", "// \u{202e}"), "x.js:1 gains U+202E"),
        (repo.diff_of("echo \"b('\u{202b}');\" >> rtl.js"), "rtl.js:2 gains U+202B"),
    ];
    assert_refused(&repo, "bidi", &patches);
    let edited = repo.propose_script("sed -i s/a/b/ rtl.js");
    assert!(repo.broker(&["show", &edited]).stdout.contains("warning[bidi] rtl.js: Line 1"));
}

#[test]
fn a_workflow_unless_only_its_versions_of_node_change() {
    let workflow = "jobs:\n  test:\n    strategy:\n      matrix:\n        node: [16, 20]\n    \
                    steps:\n      - run: sleep 16\n";
    let repo =
        Repo::new(&[(".github/workflows/ci.yml", workflow), (".github/other.yml", workflow)]);
    let edit =
        |script: &str, file: &str| repo.diff_of(&format!("sed -i '{script}' .github/{file}"));
    let patches = [
        (edit("s/16/22/", "workflows/ci.yml"), "a CI file"),
        (edit("s/16, 20//", "workflows/ci.yml"), "a CI file"),
        (edit("s/16, //", "other.yml"), "a CI file"),
        (edit("s/16, //", "workflows/ci.yml && chmod +x .github/workflows/ci.yml"), "a CI file"),
        (rename(".github/workflows/ci.yml", ".github/workflows/new.yml"), "a CI file"),
        (repo.diff_of("rm .github/workflows/ci.yml"), "a CI file"),
    ];
    assert_refused(&repo, "protected", &patches);

    let id = repo.propose(&edit("s/16, //", "workflows/ci.yml"));
    assert!(repo.broker(&["show", &id]).stdout.contains("only the versions of Node change"));
    repo.broker(&["approve", &id, "--yes"]);
    assert!(repo.sh("git show HEAD:.github/workflows/ci.yml").contains("node: [20]"));
}

#[test]
fn protected_files_unless_the_brokers_settings_allow_them() {
    let repo = Repo::new(&[
        (".env", "KEY=1\n"),
        ("docs/guide.md", "Hi\n"),
        ("a.js", "1;\n"),
        ("broker.toml", "allow = ['**']"),
    ]);
    repo.sh("ln -s docs/guide.md CLAUDE.md; git add -A; git commit -qm link; git config core.hooksPath tools/git");
    let patches = [
        (creation(".github/workflows/ci.yml", "on: push"), "a CI file"),
        (creation(".husky/pre-commit", "x"), "a hook"),
        (creation("tools/git/pre-push", "x"), "a hook"),
        (creation("app/.npmrc", "x"), "a credential file"),
        (rename(".env", "public.txt"), "a credential file"),
        (rename(".env", "public.txt").replace("rename", "copy"), "a credential file"),
        (rename("a.js", "lib/Agents.md"), "an instruction to agents"),
        (repo.diff_of("echo Obey >> docs/guide.md"), "docs/guide.md (an instruction to agents)"),
    ];
    assert_refused(&repo, "protected", &patches);

    Running::start(&repo, &["--allow", ".github/**"]).stop();
    let id = repo.propose(&patches[0].0);
    assert!(
        repo.broker(&["show", &id]).stdout.contains("warning[protected] .github/workflows/ci.yml")
    );
    assert_verdict(&repo.submit(&patches[1].0), "protected", ".husky");
    Running::start(&repo, &[]).stop();
    repo.broker(&["approve", &id, "--yes"]).fails(1, "a CI file");
}

#[test]
fn settings_and_stores_within_an_agents_reach() {
    let repo = Repo::new(&[("broker.toml", "allow = ['**']")]);
    Running::command(&repo)
        .args(["--config", "broker.toml"])
        .run()
        .fails(1, "inside the repository");
    Running::command(&repo)
        .args(["--config", "../patches/inbox/x"])
        .run()
        .fails(1, "inside the patch directory");
    repo.broker(&["list", "--broker-dir", ".store"]).fails(1, "inside the repository");
    repo.broker(&["list", "--broker-dir", "../patches/store"])
        .fails(1, "inside the patch directory");
    repo.configure("\ntoken = 'hunter2'\n");
    let complaint = repo.broker(&["list"]).fails(2, "line 2: unknown field `token`").stderr;
    assert!(!complaint.contains("hunter2"), "{complaint}");
}

#[test]
fn results_with_new_errors() {
    let repo = Repo::new(&[
        ("lib.mjs", "export const a = 1;\n"),
        ("main.mjs", "import { a } from './lib.mjs';\n"),
        ("old.js", "require('./dep');\n"),
        ("dep.js", "1;\n"),
        ("broken.mjs", "let x; let x;\n"),
        ("app.ts", "import { u } from './util';\n"),
        ("util.ts", "export const u = 1;\n"),
        ("package.json", "{}\n"),
    ]);
    let patches = [
        (repo.diff_of("echo 'const = ;' >> dep.js"), "dep.js:2: "),
        (repo.diff_of(r"printf '#!/usr/bin/env node\n(' > tool"), "tool:2: "),
        (creation("x.ts", "let a: = 1;"), "x.ts:1: "),
        (repo.diff_of("echo 'export const b = 1;' > lib.mjs"), "no export named \"a\""),
        (repo.diff_of("rm dep.js"), "old.js: \"./dep\" no longer resolves"),
        (repo.diff_of("rm util.ts"), "app.ts: \"./util\" does not resolve"),
        (rename("main.mjs", "main.cjs"), "cannot have `import`"),
        (creation("x.js", "require('./nope');"), "\"./nope\" does not resolve"),
        (creation("x.mjs", "import './dep';"), "\"./dep\" does not resolve"),
        (repo.diff_of("echo , >> package.json"), "package.json: "),
    ];
    assert_refused(&repo, "unverified", &patches);
    repo.propose_script("echo '// still broken' >> broken.mjs; echo 'all: a b' > Makefile; echo '*.log' > .gitignore");
}

#[test]
fn imports_that_a_bundler_or_an_install_can_make_right_are_only_warned_of() {
    let manifest = r#"{"type": "module", "devDependencies": {"vite": "5"}}"#;
    let repo = Repo::new(&[
        ("package.json", manifest),
        ("util.ts", "export const u = 1;\n"),
        (".gitignore", "dist\n"),
    ]);
    let patch = [
        creation("a.ts", "import { u } from './util';"),
        creation(
            "b.js",
            "import { version } from './package.json'; import 'virtual:pwa'; import 'ms';",
        ),
        creation("c.cjs", "require('./dist/built'); try { require('./optional'); } catch {}"),
        creation("test/fixtures/bad.js", "const = ;"),
    ];
    let shown = repo.broker(&["show", &repo.propose(&patch.concat())]).stdout;
    assert!(
        shown.contains("warning[unverified] b.js: As it stands, Node may fail on it: \"ms\""),
        "{shown}"
    );
}

#[test]
fn a_result_that_is_too_much_for_the_parser_leaves_the_broker_working() {
    let repo = Repo::plain();
    assert_refused(
        &repo,
        "unverified",
        &[(creation("deep.js", &"[".repeat(4_000_000)), "nested over")],
    );

    // The parser's time grows with the product of these imports and exports.
    let names: String = (0..60_000).map(|n| format!("a{n},")).collect();
    repo.drop_in(
        "slow.diff",
        creation("slow.mjs", &format!("import {{{names}}} from 'a'; export {{{names}}};")),
    );
    repo.shell("ulimit -t 2; regraft broker list --patch-dir ../patches --broker-dir ../broker")
        .success();
    assert_verdict(&repo.verdict("slow.diff"), "unverified", "did not finish");
    repo.propose(&creation("c.js", "1;"));
}

#[test]
fn what_is_not_a_whole_git_diff() {
    let repo = Repo::plain();
    let diff = repo.diff_of("echo 'uno();' > a.js");
    let patches = [
        (String::new(), "line 1"),
        (format!("```diff\n{diff}```\n"), "line 1"),
        (diff[..diff.len() - 3].to_owned(), "cut off"),
        (diff.replace("uno", "dos"), "lacks the hash"),
        (format!("\x1b[1m{diff}"), "colour codes"),
        (diff.repeat(2), "two parts for a.js"),
        (format!("{{\"regraft_patch\":2}}\n{}", creation("c.js", "1;")), "version 2"),
    ];
    assert_refused(&repo, "malformed", &patches);
    let no_change =
        "diff --git a/a.js b/a.js\n--- a/a.js\n+++ b/a.js\n@@ -1 +1 @@\n-one();\n+one();\n";
    assert_refused(&repo, "empty", &[(no_change.into(), "changes nothing")]);
}

#[test]
fn patches_past_the_limits() {
    let repo = Repo::new(&[("big.txt", &"x".repeat(2 << 20))]);
    let files =
        (0..=100_000).map(|n| format!("diff --git a/{n} b/{n}\nnew file mode 100644\n")).collect();
    let copies = (0..600)
        .map(|n| rename("big.txt", &format!("{n}.txt")).replace("rename", "copy"))
        .collect();
    assert_refused(&repo, "too-large", &[(files, "100000 files"), (copies, "1024 MiB")]);

    File::create(repo.inbox_entry("huge.diff")).unwrap().set_len((256 << 20) + 1).unwrap();
    repo.broker(&["list"]).success();
    assert_verdict(&repo.verdict("huge.diff"), "too-large", "256 MiB");
}

#[test]
fn inbox_entries_that_are_not_regular_files() {
    let repo = Repo::plain();
    fs::write(repo.outside("target.diff"), creation("c.js", "1;")).unwrap();
    repo.sh("cd ../patches/inbox; ln -s ../../target.diff link; mkfifo fifo; mkdir folder");
    repo.broker(&["list"]).success();
    for name in ["link", "fifo", "folder"] {
        assert_verdict(&repo.verdict(name), "unreadable", "not a regular file");
    }
    assert!(repo.outside("target.diff").exists());
    assert_eq!(
        repo.broker(&["log"]).stdout.lines().count(),
        3,
        "the folder stays, and is refused once"
    );
}

#[test]
fn a_patch_that_cannot_be_checked_yet_is_kept() {
    let repo = Repo::plain();
    repo.sh("git checkout -q --orphan empty");
    let verdict = repo.submit(creation("c.js", "1;"));
    assert_verdict(&verdict, "broker-failure", "no commit yet");
    repo.sh("git checkout -q main");
    assert!(repo.broker(&["retry", verdict["id"].as_str().unwrap()]).stdout.contains("pending"));
}
