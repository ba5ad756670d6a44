//! From an approval to a commit.

use serde_json::json;

use super::repo::{Repo, assert_verdict, creation, rename, with_header};
use super::running::Running;
use crate::support::RunExt;

#[test]
fn a_merge_commits_every_kind_of_change_and_nothing_else() {
    let repo = Repo::new(&[
        ("edit.txt", "a\nb"),
        ("gone.txt", "x\n"),
        ("move me.txt", "m\n"),
        ("other.txt", "o\n"),
        ("staged.txt", "s\n"),
    ]);
    let script = r"printf 'a\r\nc\n' > edit.txt; rm gone.txt; mkdir -p é; mv 'move me.txt' é/-moved; : > empty
        echo run > ':(glob)*'; chmod +x ':(glob)*'";
    let expected_tree =
        repo.sh(&format!("{script}; git add -A; git write-tree; git reset -q --hard"));
    let id = repo.propose_script(script);
    repo.sh("echo mine > other.txt; echo mine > staged.txt; git add staged.txt; echo mine > untracked.txt");
    let status = repo.sh("git status --short");

    let verdict = repo.approve(&id);
    assert_eq!((&verdict["state"], &verdict["branch"]), (&json!("merged"), &json!("main")));
    assert_eq!(verdict["commit"], repo.sh("git rev-parse HEAD"));
    assert_eq!(repo.sh("git rev-parse HEAD^{tree}"), expected_tree);
    assert_eq!(repo.sh("git status --short"), status);
    assert_eq!(
        repo.sh("git branch --format='%(refname:short)'; git log -1 --format=%an"),
        "main\nReviewer"
    );
    repo.sh("git fsck --strict");
}

#[test]
fn files_can_swap_names_and_a_new_one_can_take_an_old_name() {
    let repo = Repo::new(&[("a.txt", "a\n"), ("b.txt", "b\n"), ("c.txt", "c\n")]);
    let renames = [rename("a.txt", "b.txt"), rename("b.txt", "a.txt"), rename("c.txt", "d.txt")];
    let id = repo.propose(&(renames.concat() + &creation("c.txt", "new")));
    repo.approve(&id);
    assert_eq!(repo.sh("cat *.txt"), "b\na\nnew\nc");
    repo.broker(&["revert", &id, "--yes"]).success();
    assert_eq!(repo.sh("cat *.txt"), "a\nb\nc");
}

#[test]
fn an_approval_needs_a_yes_and_works_once() {
    let repo = Repo::plain();
    let diff = creation("c.js", "1;");
    let id = repo.propose(&diff);
    repo.broker(&["approve", &id]).fails(1, "nobody confirmed");
    let approve =
        format!("regraft broker approve {id} --patch-dir ../patches --broker-dir ../broker");
    let answering =
        |answer| repo.shell(&format!("echo {answer} | script -qec '{approve}' /dev/null")).stdout;
    assert!(answering("n").contains("Approve it, and commit to main? [y/N]"));
    assert_eq!(repo.commits("--all"), 1);
    answering("y");
    repo.broker(&["approve", &id, "--yes"]).fails(1, "its state is merged");
    assert_eq!(repo.submit(&diff)["state"], "merged");
    assert_eq!(repo.commits("--all"), 2);
    repo.broker(&["approve", "patch-", "--yes"]).fails(2, "no patch");
}

#[test]
fn no_hook_or_program_of_the_repository_runs() {
    let repo = Repo::plain();
    let id = repo.propose_script("echo 'uno();' > a.js");
    repo.sh(
        r#"printf '#!/bin/sh\necho $0 >> ../ran\n' > ../spy; chmod +x ../spy; mkdir -p .git/hooks
        for hook in pre-commit commit-msg post-commit post-merge post-checkout reference-transaction post-index-change
        do cp ../spy .git/hooks/$hook; done
        git config core.fsmonitor ../spy
        git config branch.main.mergeOptions '--no-ff --squash'; git config merge.autoStash true"#,
    );
    assert_eq!(repo.approve(&id)["state"], "merged");
    repo.broker(&["revert", &id, "--yes", "--deliver", "branch"]).success();
    assert!(!repo.outside("ran").exists());
    assert_eq!(repo.commits("main"), 2);
}

#[test]
fn an_ignored_or_untracked_file_in_the_way_leaves_a_branch() {
    let repo = Repo::new(&[(".gitignore", "local.js\n")]);
    for name in ["local.js", "untracked.js"] {
        let id = repo.propose(&creation(name, "theirs();"));
        repo.write(name, "mine();\n");
        let verdict = repo.approve(&id);
        assert_verdict(&verdict, "branched", name);
        assert_eq!(repo.read(name), "mine();\n");
        assert_eq!(repo.sh(&format!("git show regraft/{id}:{name}")), "theirs();");
    }
    assert_eq!(repo.commits("main"), 1);
}

#[test]
fn an_approval_waits_out_an_editors_lock_and_is_refused_during_a_rebase() {
    let repo = Repo::plain();
    let id = repo.propose(&creation("c.js", "1;"));
    repo.sh("mkdir .git/rebase-merge");
    repo.broker(&["approve", &id, "--yes"]).fails(1, "in the middle of a rebase");
    repo.sh("rmdir .git/rebase-merge; touch .git/index.lock");
    let path = repo.with_git_wrapper(
        r#"case " $* " in *" --dry-run "*) (sleep 1; rm .git/index.lock) <&- >&- 2>&- & esac; exec "$GIT" "$@""#,
    );
    repo.command(&["approve", &id, "--yes"]).env("PATH", path).run().success();
    assert_eq!(repo.verdict(&id)["state"], "merged");
}

#[test]
fn a_detached_head_leaves_a_branch() {
    let repo = Repo::plain();
    repo.sh("git checkout -q --detach; git branch regraft");
    let id = repo.propose(&creation("c.js", "1;"));
    assert_verdict(&repo.approve(&id), "branched", &format!("regraft-{id}, as"));
    assert_eq!(repo.commits("HEAD"), 1);
}

#[test]
fn a_terminal_approval_follows_the_last_runs_flags() {
    let repo = Repo::plain();
    Running::start(&repo, &["--deliver", "branch"]).stop();
    let diff = creation("c.js", "1;");
    let id = repo.propose(&diff);
    assert_eq!(repo.approve(&id)["branch"], format!("regraft/{id}"));
    assert_eq!((repo.commits("main"), repo.sh("git status --short")), (1, String::new()));

    assert_eq!(repo.submit(&diff)["state"], "branched");
    repo.sh(&format!("git branch -qD regraft/{id}"));
    repo.propose(&diff);
    assert_eq!(repo.approve(&id)["branch"], format!("regraft/{id}-2"));
}

#[test]
fn a_patch_lands_on_later_commits_if_it_still_verifies() {
    let repo = Repo::new(&[("lib.mjs", "export const a = 1;\n")]);
    let importing = repo.propose(&creation("main.mjs", "import { a } from './lib.mjs';"));
    let unrelated = repo.propose(&creation("c.js", "1;"));
    repo.sh("echo 'export const b = 1;' > lib.mjs; git commit -qam rename");
    repo.broker(&["approve", &importing, "--yes"]).fails(1, "no export named");
    assert_eq!(repo.approve(&unrelated)["state"], "merged");
    assert_eq!(repo.commits("main"), 3);
}

#[test]
fn a_title_stays_one_line_of_text_in_the_commit() {
    let repo = Repo::plain();
    repo.sh("git config --global user.useConfigOnly true; git config --global --unset user.email");
    let title = "--amend $(touch x) \u{1b}[2J\n\nSigned-off-by: Someone";
    let id = repo.propose(&with_header(json!({ "title": title }), &creation("c.js", "1;")));
    repo.approve(&id);
    let expected = format!(
        "regraft\n--amend $(touch x) \\u001b[2J Signed-off-by: Someone\n\nRegraft-Patch: {id}"
    );
    assert_eq!(repo.sh("git log -1 --format=%an%n%B"), expected);
}
