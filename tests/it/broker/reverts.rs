//! Rolling a delivered patch back.

use super::repo::{Repo, assert_verdict, creation};

#[test]
fn a_revert_restores_the_tree_with_a_new_commit_and_the_diff_can_return() {
    let repo = Repo::new(&[("a.txt", "a\n"), ("b.txt", "b\n"), ("c.txt", "c\n")]);
    let diff =
        repo.diff_of("echo x > a.txt; chmod +x a.txt; rm b.txt; mv c.txt d.txt; echo e > e.txt");
    let id = repo.propose(&diff);
    repo.broker(&["revert", &id, "--yes"]).fails(1, "its state is pending");
    let commit = repo.approve(&id)["commit"].as_str().unwrap().to_owned();
    repo.broker(&["revert", &id]).fails(1, "nobody confirmed");
    repo.broker(&["revert", &id, "--yes"]).success();

    assert_verdict(&repo.verdict(&id), "reverted", "It is on main");
    assert_eq!(
        (repo.commits("main"), repo.sh("git diff HEAD~2; git status --short")),
        (3, String::new())
    );
    assert!(repo.sh("git log -1").contains(&format!("This reverts commit {commit}.")));
    repo.broker(&["revert", &id, "--yes"]).fails(1, "its state is reverted");
    assert_eq!(repo.approve(&repo.propose(&diff))["state"], "merged");
}

#[test]
fn a_revert_keeps_later_work_and_refuses_a_conflict() {
    let repo = Repo::new(&[("a.txt", "1\n2\n3\n4\n5\n")]);
    let id = repo.propose_script("sed -i s/1/one/ a.txt");
    repo.approve(&id);
    repo.sh("sed -i s/one/uno/ a.txt");
    repo.broker(&["revert", &id, "--yes"]).fails(1, "uncommitted work in a.txt");
    repo.sh("git commit -qam same-line");
    repo.broker(&["revert", &id, "--yes"]).fails(1, "same lines of a.txt");
    repo.sh("git reset -q --hard HEAD~; sed -i s/5/five/ a.txt; git commit -qam other-line");
    repo.broker(&["revert", &id, "--yes"]).success();
    assert_eq!(repo.read("a.txt"), "1\n2\n3\n4\nfive\n");
}

#[test]
fn a_revert_that_would_break_later_work_is_refused() {
    let repo = Repo::plain();
    let id = repo.propose(&creation("util.mjs", "export const u = 1;"));
    repo.approve(&id);
    repo.approve(&repo.propose(&creation("main.mjs", "import { u } from './util.mjs';")));
    repo.broker(&["revert", &id, "--yes"]).fails(1, "\"./util.mjs\" does not resolve");
}

#[test]
fn a_patch_on_its_own_branch_is_reverted_there_until_it_is_merged() {
    let repo = Repo::plain();
    let [unmerged, squashed] = ["c.js", "d.js"].map(|name| repo.propose(&creation(name, "1;")));
    for id in [&unmerged, &squashed] {
        repo.broker(&["approve", id, "--yes", "--deliver", "branch"]).success();
    }
    repo.broker(&["revert", &unmerged, "--yes"]).success();
    assert_eq!((repo.commits(&format!("regraft/{unmerged}")), repo.commits("main")), (3, 1));

    repo.sh(&format!("git merge -q --squash regraft/{squashed}; git commit -qm squashed"));
    repo.sh(&format!("git branch -qD regraft/{squashed}"));
    assert_eq!(repo.submit(creation("d.js", "1;"))["state"], "branched");
    repo.broker(&["revert", &squashed, "--yes"]).success();
    assert_eq!((repo.commits("main"), repo.sh("ls")), (3, "a.js\nb.js".to_owned()));
}

#[test]
fn a_patch_is_found_after_its_commit_was_rewritten() {
    let repo = Repo::new(&[("a.txt", "1\n2\n3\n4\n5\n")]);
    let id = repo.propose_script("sed -i s/1/one/ a.txt");
    repo.approve(&id);
    repo.sh("sed -i s/5/five/ a.txt; git commit -qa --amend --no-edit");
    repo.broker(&["revert", &id, "--yes"]).success();
    assert_eq!(repo.read("a.txt"), "1\n2\n3\n4\nfive\n");
}
