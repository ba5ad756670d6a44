//! What is approved is right for the commit that it lands on.

use super::repo::{Repo, assert_verdict};
use super::running::{Running, await_state};
use crate::support::assert_has;

const MIGRATE: &[&str] = &["migrate"];
const RENAME: &[&str] = &["rename", "lib/a.js", "total", "sum"];

type Files<'a> = &'a [(&'a str, &'a str)];

fn project() -> Repo {
    Repo::new(&[
        ("package.json", r#"{"name":"x","private":true,"devDependencies":{"vitest":"3"}}"#),
        ("lib/a.js", "exports.total = () => 1;\n"),
        ("lib/f.js", "module.exports = function f() {};\n"),
        (
            "main.js",
            "const { total } = require('./lib/a');\nconst f = require('./lib/f');\nf(total());\n",
        ),
    ])
}

fn commit(repo: &Repo, files: &[(&str, &str)]) {
    files.iter().for_each(|(path, text)| repo.write(path, text));
    repo.sh("git add -A; git commit -qm later");
}

#[test]
fn a_patch_that_would_break_a_later_file_is_refused() {
    let all = ("all.js", "module.exports = { ...require('./lib/a') };");
    let cases: &[(&[&str], Files, &str)] = &[
        (
            MIGRATE,
            &[("later.js", "require('./lib/a').total();")],
            "later.js: `require` is not defined",
        ),
        (MIGRATE, &[("later.js", "module.exports = 1;")], "later.js: `module` is not defined"),
        (MIGRATE, &[("later.cjs", "require('./lib/f')();")], "`require` no longer gives what"),
        (MIGRATE, &[("later.cjs", "require('./lib/a').total = 0;")], "exports cannot be changed"),
        (
            RENAME,
            &[("later.js", "const { total } = require('./lib/a');")],
            "later.js:1: lib/a.js no longer exports",
        ),
        (RENAME, &[("later.js", "const a = require('./lib/a');\na.total();")], "later.js:2: "),
        (
            RENAME,
            &[("later.mjs", "import a from './lib/a.js'; a.total();")],
            "no longer exports \"total\"",
        ),
        (
            RENAME,
            &[("later.mjs", "(await import('./lib/a.js')).total();")],
            "no longer exports \"total\"",
        ),
        (RENAME, &[all, ("later.js", "require('./all').total();")], "later.js:1: "),
        (
            &["move", "lib/a.js", "lib/b.js"],
            &[("later.js", "require(__dirname + '/lib/a');")],
            "no longer resolves",
        ),
        (
            &["move", "lib/a.js", "lib/b.js"],
            &[(
                "later.js",
                "require('child_process').fork(require('path').join(__dirname, 'lib', 'a.js'));",
            )],
            "it names lib/a.js, which is gone",
        ),
    ];
    for (number, (refactoring, files, complaint)) in cases.iter().enumerate() {
        let repo = project();
        let id = repo.emit(".", refactoring);
        // The commit comes before the broker has seen the patch, or after.
        if number % 2 == 1 {
            repo.broker(&["list"]).success();
        }
        commit(&repo, files);
        repo.broker(&["approve", &id, "--yes"]).fails(1, complaint);
        assert_eq!((&repo.verdict(&id)["code"], repo.commits("--all")), (&"unverified".into(), 2));
    }
}

#[test]
fn a_later_file_that_may_be_broken_is_enough() {
    let moved: &[&str] = &["move", "lib/a.js", "lib/b.js"];
    for (refactoring, path, text, complaint) in [
        (
            MIGRATE,
            "bin/www",
            "#!/usr/bin/env node\nrequire('../main');",
            "`require` is not defined",
        ),
        (MIGRATE, "later.js", "count = 1;", "relies on sloppy mode"),
        (
            moved,
            "later.mjs",
            "new Worker(new URL('./lib/a.js', import.meta.url));",
            "no longer resolves",
        ),
        (moved, "package.json", r#"{"scripts":{"a":"node lib/a.js"}}"#, "names lib/a.js"),
        (moved, "Later.vue", "<script>import './lib/a';</script>", "no longer resolves"),
        (
            RENAME,
            "Later.vue",
            "<script>import { total } from './lib/a';</script>",
            "no longer exports \"total\"",
        ),
        (
            RENAME,
            "later.js",
            "const b = { ...require('./lib/a') };\nb.total();",
            "may use \"total\"",
        ),
        (RENAME, "later.js", "require('./lib/a').total = () => 2;", "may use \"total\""),
    ] {
        let repo = project();
        let id = repo.emit(".", refactoring);
        repo.broker(&["list"]).success();
        commit(&repo, &[(path, text)]);
        repo.broker(&["approve", &id, "--yes"]).fails(1, complaint);
    }
}

#[test]
fn a_later_jest_test_cannot_require_a_converted_file() {
    let repo = project();
    commit(&repo, &[("package.json", r#"{"scripts":{"test":"jest"}}"#)]);
    let id = repo.propose_script("rm main.js; echo 'export const total = 1;' > lib/a.js");
    commit(
        &repo,
        &[("a.test.cjs", "const { total } = require('./lib/a');\ntest('a', () => total);")],
    );
    repo.broker(&["approve", &id, "--yes"]).fails(1, "Jest cannot `require`");
}

#[test]
fn a_retry_verifies_on_the_commits_that_came_after_the_approval() {
    for (later, state) in [("other();", "merged"), ("require('./lib/a').total();", "refused")] {
        let repo = project();
        let id = repo.emit(".", RENAME);
        repo.sh("touch .git/refs/heads/main.lock");
        repo.broker(&["approve", &id, "--yes"]).fails(2, "not delivered");
        repo.sh("rm .git/refs/heads/main.lock");
        commit(&repo, &[("later.js", later)]);
        repo.broker(&["retry", &id]);
        assert_eq!(
            (&repo.verdict(&id)["state"], &*repo.sh("git branch")),
            (&state.into(), "* main")
        );
    }
}

#[test]
fn a_later_file_that_keeps_working_holds_nothing_up() {
    for refactoring in [MIGRATE, RENAME] {
        let repo = project();
        let id = repo.emit(".", refactoring);
        repo.broker(&["list"]).success();
        let later =
            "const a = require('./lib/a');\nconsole.log(Object.keys(a).length, [].size, a.absent);";
        commit(&repo, &[("later.cjs", later)]);
        assert_eq!(repo.approve(&id)["state"], "merged");
        assert_eq!(repo.sh("node later.cjs 2>/dev/null"), "1 undefined undefined");
    }
}

#[test]
fn an_approval_stops_if_git_cannot_tell_which_files_are_later() {
    let repo = project();
    let id = repo.emit(".", MIGRATE);
    repo.broker(&["list"]).success();
    commit(&repo, &[("later.js", "module.exports = 1;")]);
    repo.sh("rm -f .git/objects/$(git rev-parse 'HEAD~^{tree}' | sed 's|^..|&/|')");
    repo.broker(&["approve", &id, "--yes"]).fails(2, "diff-tree");
    assert_eq!(repo.commits("main"), 2);
}

#[test]
fn a_patch_outlives_the_commit_that_it_was_made_for() {
    let repo = project();
    let id = repo.emit(".", MIGRATE);
    repo.broker(&["list"]).success();
    repo.sh("old=$(git rev-parse HEAD); git commit -q --amend -m reworded
        git reflog expire --expire=now --all; git gc -q --prune=now; ! git cat-file -e $old");
    assert_eq!(repo.approve(&id)["state"], "merged");
}

#[test]
fn later_typescript_has_to_fit_the_new_format() {
    let repo = Repo::new(&[
        ("package.json", "{}\n"),
        ("tsconfig.json", r#"{"compilerOptions":{"module":"NodeNext"},"include":["src"]}"#),
        ("src/a.ts", "export const a = 1;\n"),
        ("tool.config.ts", "import './src/a';\n"),
    ]);
    let id = repo.propose_script(r#"echo '{"type":"module"}' > package.json"#);
    commit(&repo, &[("src/later.ts", "import './a';\n")]);
    repo.broker(&["approve", &id, "--yes"]).fails(1, "src/later.ts: \"./a\" does not resolve");
}

#[test]
fn an_approval_runs_the_check_again_on_a_newer_head() {
    let repo = Repo::plain();
    repo.configure("check = 'test $(cat *.js | grep -c new) -lt 3'");
    let running = Running::start(&repo, &[]);
    let diffs = ["a", "b", "c", "d"]
        .map(|name| (name, repo.diff_of(&format!("echo 'x.new;' > {name}.js"))));
    let [a, b, c, d] = diffs.map(|(name, diff)| {
        repo.drop_in(name, diff);
        await_state(&repo, name, "pending")["id"].as_str().unwrap().to_owned()
    });
    running.stop();
    repo.approve(&a);
    let second = repo.broker(&["approve", &b, "--yes"]).success();
    assert_has(&second.stderr, &["will run the checks on HEAD, then commit to main"]);
    repo.broker(&["approve", &c, "--yes"]).fails(1, "with the patch, and passed without it");
    assert_verdict(&repo.verdict(&c), "check-failed", "failed");
    assert_eq!(repo.commits("main"), 3);

    // It was shown as passing, and HEAD has since come to fail by itself.
    commit(&repo, &[("e.js", "x.new;")]);
    repo.broker(&["approve", &d, "--yes"]).fails(1, "its check no longer passes");
    assert_eq!(repo.approve(&d)["state"], "merged");
}

#[test]
fn an_approval_waits_for_the_first_check() {
    let repo = project();
    repo.configure("check = 'node main.js'");
    assert_eq!(repo.approve(&repo.emit(".", MIGRATE))["state"], "merged");
    let broken = repo.emit(".", &["rewrite", "f(total())", "f(total.a.b)"]);
    repo.broker(&["approve", &broken, "--yes"]).fails(1, "passed without it");
}

#[test]
fn an_untracked_scratch_script_is_left_out() {
    let repo = project();
    let scratch = "console.log(require('./lib/a').total());\n";
    repo.write("scratch.js", scratch);
    repo.write("try/package.json", "{}");
    repo.write("try/it.js", "exports.a = 1;\n");
    let id = repo.emit(".", MIGRATE);
    let approved = repo.broker(&["approve", &id, "--yes"]).success();
    assert_has(&approved.stderr, &["warning[untracked] scratch.js"]);
    assert_eq!(repo.sh("node main.js; git status --short"), "?? scratch.js\n?? try/");
    assert_eq!(repo.read("scratch.js"), scratch);
    repo.emit(".", &["rename", "lib/a.js", "total", "sum", "--on-patch", &id]);
}

#[test]
fn an_untracked_script_that_the_project_loads_is_no_scratch() {
    let repo = project();
    commit(&repo, &[("uses.js", "require('./new');\n")]);
    repo.write("new.js", "require('./lib/a').total();\n");
    let id = repo.emit(".", RENAME);
    repo.broker(&["list"]).success();
    assert_verdict(&repo.verdict(&id), "uncommitted", "new.js");
}
