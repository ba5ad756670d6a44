//! Code that is not on disk in the workspace: sibling packages, a sparse checkout, submodules.

use serde_json::json;

use crate::broker::repo::Repo;
use crate::support::{RunExt, Server, assert_has};

const SUBMODULE: &str = "git -c protocol.file.allow=always submodule -q";

fn monorepo() -> Repo {
    let repo = Repo::new(&[
        (".gitignore", "node_modules\n"),
        ("package.json", r#"{"private":true,"workspaces":["packages/*"]}"#),
        ("packages/a/package.json", r#"{"name":"@m/a","private":true,"main":"index.js"}"#),
        (
            "packages/a/index.js",
            "const { total, own } = require('./helper');\nmodule.exports = () => total() + own;\n",
        ),
        ("packages/a/helper.js", "exports.total = () => 1;\nexports.own = 2;\nexports.zero = 0;\n"),
        (
            "packages/b/package.json",
            r#"{"name":"@m/b","private":true,"dependencies":{"@m/a":"*"}}"#,
        ),
        (
            "packages/b/main.js",
            "const helper = require('@m/a/helper');\nconsole.log(helper.total() + helper.zero, require('@m/a')());\n",
        ),
    ]);
    repo.sh("mkdir -p node_modules/@m; ln -s ../../packages/a node_modules/@m/a");
    repo
}

#[test]
fn a_command_in_one_package_keeps_its_siblings_working() {
    let commands: [&[&str]; 3] = [
        &["rename", "helper.js", "total", "sum"],
        &["move", "helper.js", "lib/moved.js"],
        &["migrate"],
    ];
    for command in commands {
        let repo = monorepo();
        assert_eq!(repo.approve(&repo.emit("packages/a", command))["state"], "merged");
        assert_eq!(repo.sh("node packages/b/main.js"), "1 3", "{command:?}");
    }
}

#[test]
fn a_server_on_one_package_refuses_what_would_break_a_sibling() {
    let repo = monorepo();
    let serve = ["serve", "--workspace", "packages/a", "--listen", "127.0.0.1:0"];
    let server = Server::spawn(&mut repo.regraft(&serve));
    let rename = |symbol| json!({ "file": "helper.js", "symbol": symbol, "new_name": "other" });
    for (tool, arguments) in [
        ("ast_rename_symbol", rename("total")),
        ("ast_move_file", json!({ "from": "helper.js", "to": "moved.js" })),
        (
            "source_edit",
            json!({ "file": "helper.js", "old_text": "exports.zero", "new_text": "const zero" }),
        ),
    ] {
        let refusal = server.call(tool, arguments).unwrap_err();
        assert_has(&refusal, &["packages/b/main.js, outside the workspace", "repository's root"]);
    }
    server.patch("ast_rename_symbol", rename("own"));

    let id = server.patch("ast_migrate_cjs_to_esm", json!({}));
    repo.apply(&repo.emitted(&id));
    assert_has(&repo.read("packages/a/index.js"), &["import "]);
    assert_eq!(repo.sh("node packages/b/main.js"), "1 3");
}

#[test]
fn a_named_workspace_is_not_left() {
    let rename = ["rename", "helper.js", "total", "sum", "--workspace", "packages/a"];
    monorepo().regraft(&rename).run().fails(1, "packages/b/main.js, outside the workspace");
}

#[test]
fn files_outside_a_sparse_checkout_are_read_from_git() {
    let rename: &[&str] = &["rename", "packages/a/helper.js", "total", "sum"];
    for (index, command) in [("--sparse-index", &["migrate"][..]), ("--no-sparse-index", rename)] {
        let repo = monorepo();
        repo.sh(&format!("git gc -q; git sparse-checkout set --cone {index} packages/a"));
        assert_has(&repo.regraft(command).run().success().stderr, &["git apply --index"]);
        assert_eq!(repo.approve(&repo.emit(".", command))["state"], "merged");
        assert_eq!(repo.sh("git status --short; ls packages"), "a");
        assert_has(&repo.sh("git show --stat"), &["packages/b/main.js"]);
        assert_eq!(repo.sh("git sparse-checkout disable; node packages/b/main.js"), "1 3");
    }
}

#[test]
fn the_hint_to_apply_to_the_index_goes_by_the_whole_diff() {
    let repo = monorepo();
    repo.sh("git sparse-checkout set packages/a");
    let pending = repo.emit(".", &["rename", "packages/a/helper.js", "total", "sum"]);
    let rewrite = |pattern, replacement, only| {
        let mut step = repo.regraft(&["rewrite", pattern, replacement, "--only", only]);
        step.args(["--on-patch", &pending]).env("REGRAFT_PATCH_DIR", repo.outside("patches"));
        step.run().success()
    };

    let inside = rewrite("exports.own = 2", "exports.own = 3", "packages/a");
    assert_has(&inside.stdout, &["packages/b/main.js", "+exports.own = 3"]);
    assert_has(&inside.stderr, &["git apply --index"]);

    // The step takes back all that the pending patch does outside the checkout.
    let undone = rewrite("$A.sum()", "$A.total()", "packages/b");
    assert!(!undone.stdout.contains("packages/b"), "{}", undone.stdout);
    assert!(undone.stderr.ends_with("git apply\n"), "{}", undone.stderr);
}

#[test]
fn a_search_keeps_to_a_sparse_checkout_unless_it_is_given_a_path() {
    let repo = monorepo();
    repo.sh("git sparse-checkout set packages/a");
    let search = |more: &[&str]| repo.regraft(&["search", "console.log($$$)"]).args(more).run();
    let narrow = search(&[]);
    assert_eq!(narrow.stdout, "");
    assert_has(&narrow.stderr, &["The sparse checkout leaves out 1 script."]);
    assert_has(&search(&["--only", "packages/b"]).success().stdout, &["packages/b/main.js:2:1"]);
}

#[test]
fn what_a_partial_clone_lacks_stops_only_a_change_that_it_could_notice() {
    let repo = monorepo();
    repo.sh("git config uploadpack.allowFilter true
        git clone -q --filter=blob:none --sparse file://$PWD ../clone; git -C ../clone sparse-checkout set packages/a");
    let in_clone =
        |arguments: &[&str]| repo.regraft(arguments).current_dir(repo.outside("clone")).run();
    in_clone(&["rename", "packages/a/helper.js", "total", "sum"])
        .fails(1, "packages/b/main.js may use what changes, and git has not fetched it");
    in_clone(&["rewrite", "total() + own", "own + total()"]).success();
    let version = r#"sed -i 's/"private"/"version":"2.0.0",&/' packages/a/package.json"#;
    repo.drop_in("version.diff", repo.shell(&format!("{version}; git diff")).stdout);
    repo.broker(&["list", "--repo", "../clone"]).success();
    assert_eq!(repo.verdict("version.diff")["state"], "pending");
}

fn with_submodule(place: &str, script: &str) -> Repo {
    let repo = Repo::new(&[
        ("package.json", r#"{"private":true,"scripts":{"start":"node main.js"}}"#),
        ("config.js", "exports.port = 1;\n"),
        ("main.js", &format!("console.log(require('./{place}/util').hi);\n")),
    ]);
    repo.sh(&format!(
        "git init -q ../shared; cd ../shared; echo \"{script}\" > util.js; git add .; git commit -qm start
         cd ../project; {SUBMODULE} add --name kept/as ../shared {place}; git commit -qm add"
    ));
    repo
}

#[test]
fn a_submodule_keeps_its_format_whether_or_not_it_is_checked_out() {
    for place in ["shared", "vendor/shared"] {
        for remove in [
            "",
            "git submodule -q deinit --all",
            "git submodule -q deinit --all; rm -rf .git/modules",
        ] {
            let repo = with_submodule(place, "exports.hi = 1;");
            repo.sh(&format!(":; {remove}"));
            repo.approve(&repo.emit(".", &["migrate"]));
            assert_eq!(
                repo.sh(&format!("{SUBMODULE} update --init; npm start -s")),
                "1",
                "{remove}"
            );
        }
    }
}

#[test]
fn what_a_submodule_uses_is_not_taken_away() {
    let repo = with_submodule("shared", "exports.hi = require('../config').port;");
    let rename = || repo.regraft(&["rename", "config.js", "port", "number"]).run();
    for _checked_out_or_not in 0..2 {
        rename().fails(1, "shared/util.js:1, which is in a submodule");
        repo.regraft(&["move", "config.js", "settings.js"]).run().fails(1, "no longer resolves");
        repo.sh("git submodule -q deinit --all");
    }
    repo.sh("git worktree add -q ../linked");
    repo.shell("cd ../linked; regraft rename config.js port number").fails(1, "in a submodule");
    repo.sh("rm -rf .git/modules");
    assert_has(&rename().success().stderr, &["Git has not fetched this submodule"]);
}

#[test]
fn a_package_that_was_never_fetched_may_use_any_other() {
    let repo = with_submodule("packages/shared", "exports.hi = 1;");
    repo.write("package.json", r#"{"workspaces":["packages/*"]}"#);
    repo.sh("git submodule -q deinit --all; rm -rf .git/modules");
    let moved = repo.regraft(&["move", "config.js", "settings.js"]).run();
    moved.fails(1, "the submodule packages/shared is among the packages");
}

#[test]
fn the_packages_of_pnpm_are_read_as_yaml() {
    let repo = with_submodule("packages/shared", "exports.hi = 1;");
    repo.sh("git submodule -q deinit --all; rm -rf .git/modules");
    let moved_with = |yaml| {
        repo.write("pnpm-workspace.yaml", yaml);
        repo.regraft(&["move", "config.js", "settings.js"]).run()
    };
    for yaml in ["packages: ['packages/*']\n", "packages:\n  - packages/* # ours\n"] {
        moved_with(yaml).fails(1, "the submodule packages/shared is among the packages");
    }
    moved_with("packages: [apps/*]\npublicHoistPattern:\n  - '*/*'\n").success();
}

#[test]
fn no_diff_is_piped_of_which_git_apply_would_take_only_a_part() {
    let piped = monorepo().shell("cd packages/a; regraft rename helper.js total sum");
    piped.fails(1, "packages/b/main.js, outside the workspace");
}

#[test]
fn an_export_that_only_a_sibling_imports_is_renamed_there_too() {
    let repo = monorepo();
    repo.write("packages/a/index.js", "module.exports = () => 3;\n");
    repo.write(
        "packages/a/helper.js",
        "function total() { return 1; }\nmodule.exports = { total };\n",
    );
    repo.sh("git commit -qam alone");
    repo.approve(&repo.emit("packages/a", &["rename", "helper.js", "total", "sum"]));
    assert_has(&repo.read("packages/b/main.js"), &[".sum()"]);
}
