//! Checkouts that differ from the plain kind.

use std::fs;

use super::repo::{Repo, creation};
use crate::support::Project;

/// Migrates `folder` through the broker, and expects a clean checkout whose tests pass.
fn migrate_and_approve(repo: &Repo, folder: &str) {
    let id = &repo.emit(".", &["migrate", folder]);
    repo.broker(&["approve", id, "--yes", "--repo", folder]).success();
    assert_eq!(repo.verdict(id)["state"], "merged");
    assert_eq!(repo.sh("git add -A --renormalize; git status --short"), "");
    assert_eq!(repo.migrate(&[folder]).success().stdout, "");
    assert!(repo.read(&format!("{folder}/package.json")).contains("\"module\""));
}

#[test]
fn autocrlf_takes_patches_from_either_line_end() {
    for setting in
        ["git config core.autocrlf true", "echo '* text eol=crlf' > .git/info/attributes"]
    {
        let repo = Repo::of(Project::example());
        repo.sh(&format!("mkdir -p .git/info; {setting}; git rm -qr .; git reset -q --hard"));
        migrate_and_approve(&repo, ".");
        repo.approve(&repo.propose_script(r"printf '// end\r\n' >> index.js"));
        repo.approve(&repo.propose(&creation("new.js", "1;\r")));

        let line_ends = repo.sh("git ls-files --eol");
        assert!(line_ends.lines().all(|it| it.starts_with("i/lf    w/crlf")), "{line_ends}");
    }
}

#[test]
fn a_file_committed_with_crlf_keeps_it() {
    let repo = Repo::new(&[("a.js", "one();\r\n")]);
    repo.sh("git config core.autocrlf true");
    repo.approve(&repo.propose_script(r"printf 'two();\r\n' >> a.js"));
    assert_eq!(repo.shell("git cat-file blob HEAD:a.js").stdout, "one();\r\ntwo();\r\n");
}

#[test]
fn a_workspace_may_be_a_subfolder() {
    let repo = Repo::of(Project::example());
    repo.sh("mkdir ../app; mv * ../app; mkdir packages; mv ../app packages; git add -A; git commit -qm move");
    migrate_and_approve(&repo, "packages/app");
    repo.sh("cd packages/app; npm test");
}

#[test]
fn a_sha256_repository_takes_both_kinds_of_hash() {
    let project = Project::example();
    project.shell("rm -rf .git; git init -q --object-format=sha256").success();
    let repo = Repo::of(project);
    migrate_and_approve(&repo, ".");
    repo.approve(&repo.propose_script("echo '// end' >> index.js"));
}

#[test]
fn a_linked_worktree_is_a_checkout_of_its_own() {
    let repo = Repo::plain();
    repo.sh("git worktree add -q ../linked -b topic");
    repo.drop_in("c.diff", creation("c.js", "1;"));
    let listed = repo.broker(&["list", "--json", "--repo", "../linked"]).json();
    repo.broker(&[
        "approve",
        listed["patches"][0]["id"].as_str().unwrap(),
        "--yes",
        "--repo",
        "../linked",
    ])
    .success();
    assert_eq!((repo.commits("main"), repo.commits("topic")), (1, 2));
    assert_eq!(repo.sh("cd ../linked; git status --short --ignored; cat c.js"), "1;");
    repo.broker(&["list"]).fails(2, "belongs to the repository at");
    repo.broker(&["list", "--repo", "../home"]).fails(2, "not in a git checkout");
}

#[test]
fn bytes_that_are_not_utf8_survive() {
    let repo = Repo::plain();
    repo.sh(r"printf 'caf\351\n' > latin.txt; git add -A; git commit -qm latin");
    repo.sh(r"printf 'caf\350\n' > latin.txt; git diff > ../latin.diff; git checkout -q .");
    let id = repo.submit(fs::read(repo.outside("latin.diff")).unwrap())["id"]
        .as_str()
        .unwrap()
        .to_owned();
    assert!(repo.broker(&["show", &id]).stdout.contains("Latin-1)\n@@ -1 +1 @@\n-café\n+cafè\n"));
    repo.approve(&id);
    assert_eq!(fs::read(repo.root.join("latin.txt")).unwrap(), b"caf\xe8\n");
}
