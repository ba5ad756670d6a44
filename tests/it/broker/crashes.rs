//! `kill -9` at each step. A wrapper around git, and the mock forge, do the killing.

use std::fs;

use super::forge::{Forge, Turn};
use super::repo::{Repo, creation};
use super::running::{Running, await_state};
use crate::support::RunExt;

/// The calls of git that change something, or that a change depends on.
const STEPS: &str = "fast-import read-tree update-index write-tree commit-tree diff-tree update-ref branch ls-remote push";

/// Runs a broker command that dies just before or after its `nth` step. `false` if it has fewer.
fn kill_at(repo: &Repo, arguments: &[&str], nth: usize, is_after: bool) -> bool {
    let _ = fs::remove_file(repo.outside("steps"));
    let run_it = if is_after { r#""$GIT" "$@";"# } else { "" };
    let path = repo.with_git_wrapper(&format!(
        r#"[ -e "$HOME/../steps" ] || echo $PPID > "$HOME/../broker.pid"
           for step in {STEPS}; do case " $* " in *" $step "*)
             echo $step >> "$HOME/../steps"
             if [ "$(wc -l < "$HOME/../steps")" -eq {nth} ]; then {run_it} kill -9 $(cat "$HOME/../broker.pid") $PPID; exit; fi
           esac; done
           exec "$GIT" "$@""#
    ));
    repo.command(arguments).env("PATH", path).run().status.is_none()
}

/// Calls `check` for each step, before and after it, until the command gets through.
fn at_each_step(at_least: usize, check: impl Fn(usize, bool) -> bool) {
    let steps = (1..).take_while(|nth| check(*nth, false) && check(*nth, true)).count();
    assert!(steps >= at_least, "only {steps} steps");
}

fn recover(repo: &Repo, id: &str, state: &str) {
    let _running = Running::start(repo, &[]);
    await_state(repo, id, state);
}

/// Also those that no branch leads to.
fn commit_objects(repo: &Repo) -> usize {
    repo.sh("git cat-file --batch-all-objects --batch-check").matches(" commit ").count()
}

#[test]
fn a_merge_makes_one_commit() {
    at_each_step(13, |nth, is_after| {
        let repo = Repo::plain();
        let id = repo.propose(&creation("c.js", "1;"));
        let was_killed = kill_at(&repo, &["approve", &id, "--yes"], nth, is_after);
        recover(&repo, &id, "merged");
        assert_eq!((commit_objects(&repo), repo.commits("main")), (2, 2));
        assert_eq!(repo.sh("git status --short; cat c.js"), "1;");
        was_killed
    });
}

#[test]
fn a_pull_request_is_opened_once() {
    at_each_step(9, |nth, is_after| {
        let repo = Repo::plain();
        let github = Forge::github(&repo);
        let id = repo.propose(&creation("c.js", "1;"));
        let was_killed = kill_at(&repo, &["approve", &id, "--yes"], nth, is_after);
        // The first step comes before the approval is recorded.
        if nth == 1 {
            repo.approve(&id);
        }
        recover(&repo, &id, "pull_request");
        assert_eq!((commit_objects(&repo), github.state().pulls.len()), (2, 1));
        was_killed
    });
}

#[test]
fn a_pull_request_whose_answer_was_lost_is_found_even_when_closed() {
    for (answered, state) in [(0, "open"), (1, "open"), (1, "closed")] {
        let repo = Repo::plain();
        let github = Forge::github(&repo);
        let id = repo.propose(&creation("c.js", "1;"));
        github.state().script.extend((0..answered).map(|_| Turn::Behave));
        github.state().script.push_back(Turn::Kill(repo.outside("pid")));
        let path = repo.with_git_wrapper(r#"echo $PPID > "$HOME/../pid"; exec "$GIT" "$@""#);
        assert_eq!(repo.command(&["approve", &id, "--yes"]).env("PATH", path).run().status, None);
        github.state().pulls.iter_mut().for_each(|pull| pull["state"] = state.into());
        recover(&repo, &id, "pull_request");
        assert_eq!((commit_objects(&repo), github.state().pulls.len()), (2, 1));
    }
}

#[test]
fn a_revert_makes_one_commit_also_when_it_is_asked_for_again() {
    for (nth, is_after) in [(1, false), (5, true), (11, true)] {
        let repo = Repo::plain();
        let id = repo.propose(&creation("c.js", "1;"));
        repo.approve(&id);
        assert!(kill_at(&repo, &["revert", &id, "--yes"], nth, is_after));
        repo.broker(&["revert", &id, "--yes"]).success();
        assert_eq!((commit_objects(&repo), repo.commits("main")), (3, 3));
    }
}

#[test]
fn a_restart_waits_for_a_git_that_outlived_the_broker() {
    let repo = Repo::plain();
    let id = repo.propose(&creation("c.js", "1;"));
    let path = repo.with_git_wrapper(
        r#"case " $* " in *" update-ref "*) kill -9 $(cut -d' ' -f4 /proc/$PPID/stat) $PPID; sleep 1; esac
           exec "$GIT" "$@""#,
    );
    assert_eq!(repo.command(&["approve", &id, "--yes"]).env("PATH", path).run().status, None);
    recover(&repo, &id, "merged");
    assert_eq!((repo.commits("--all"), &*repo.sh("git status --short; cat c.js")), (2, "1;"));
}

#[test]
fn a_patch_survives_a_kill_during_its_intake() {
    let repo = Repo::plain();
    repo.drop_in("c.diff", creation("c.js", "1;"));
    let path = repo
        .with_git_wrapper(r#"case " $* " in *" ls-tree "*) kill -9 $PPID; esac; exec "$GIT" "$@""#);
    assert_eq!(repo.command(&["list"]).env("PATH", path).run().status, None);
    recover(&repo, "c.diff", "pending");
}

#[test]
fn a_commit_with_anything_unapproved_moves_no_branch() {
    let repo = Repo::plain();
    let id = repo.propose(&creation("c.js", "1;"));
    let path = repo.with_git_wrapper(
        r#"case " $* " in *" write-tree "*) "$GIT" update-index --force-remove b.js; esac; exec "$GIT" "$@""#,
    );
    repo.command(&["approve", &id, "--yes"]).env("PATH", path).run().fails(2, "would change b.js");
    assert_eq!(repo.commits("--all"), 1);
}
