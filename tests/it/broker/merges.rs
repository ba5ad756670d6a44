//! The checkout ends wholly as it was or wholly merged, whatever stops a merge.

use super::repo::{Repo, assert_verdict, creation};
use crate::support::{Project, RunExt, eventually};

const PATCH: &str =
    "echo 'uno();' > a.js; mkdir -p new/deep; mv old/inner/moved.js new/deep; rm b.js
    echo 'z();' > z/z.js";
const MINE: &str = " M edited.txt\nM  staged.txt\n?? untracked.txt";

/// With a pending patch, and uncommitted work of each kind.
fn busy_repo() -> (Repo, String) {
    let repo = Repo::new(&[
        ("a.js", "one();\n"),
        ("b.js", "two();\n"),
        ("old/inner/moved.js", "moved();\n"),
        ("z/z.js", "last();\n"),
        ("edited.txt", ""),
        ("staged.txt", ""),
    ]);
    let id = repo.propose_script(PATCH);
    repo.sh(
        "for name in edited staged untracked; do echo mine > $name.txt; done; git add staged.txt",
    );
    (repo, id)
}

fn listing(repo: &Repo) -> String {
    repo.sh("find . -name .git -prune -o -print | sort; find . -name '*.js' | sort | xargs cat")
}

#[track_caller]
fn assert_clean(repo: &Repo, commits: usize) {
    assert_eq!(
        repo.sh("find .git -name '*.lock' -o -name merge; git diff-files --name-only"),
        "edited.txt"
    );
    assert_eq!(repo.sh("git status --short"), MINE);
    assert_eq!((repo.commits("main"), repo.commits("--all")), (commits, commits));
}

/// Approves with a git that runs `script` when it is asked to move the branch. By then the files
/// have moved. `$PPID` is the merging process, and `$BROKER` the broker.
fn approve_with(repo: &Repo, id: &str, script: &str) -> Option<i32> {
    let path = repo.with_git_wrapper(&format!(
        r#"case " $* " in *" update-ref "*refs/heads/main*)
             BROKER=$(cut -d' ' -f4 /proc/$PPID/stat); {script}
           esac; exec "$GIT" "$@""#
    ));
    repo.command(&["approve", id, "--yes"]).env("PATH", path).run().status
}

#[test]
fn an_unwritable_folder_changes_nothing_and_a_retry_merges() {
    let (repo, id) = busy_repo();
    let before = listing(&repo);
    repo.sh("chmod a-w z");
    let mut approve = repo.regraft_unprivileged(&["broker", "approve", &id, "--yes"]);
    approve.args(["--patch-dir", "../patches", "--broker-dir", "../broker"]);
    approve.run().fails(2, "the checkout is as it was: cannot write");
    assert_eq!(listing(&repo), before);
    assert_clean(&repo, 1);

    repo.sh("chmod u+w z");
    repo.broker(&["retry", &id]).success();
    assert_clean(&repo, 2);
    assert_eq!(
        repo.sh("ls -d */; git rev-parse ORIG_HEAD"),
        repo.sh("echo new/; echo z/; git rev-parse HEAD~")
    );
}

#[test]
fn a_full_disk_changes_nothing_and_a_retry_merges() {
    let repo = Repo::plain();
    let script = r#"set -e; mkdir ../small; mount -t tmpfs -o size=2m small ../small
        cp -R . ../small; cd ../small
        for file in a.js b.js; do yes '// more' | head -40000 >> $file; done
        git diff > ../patches/inbox/long.diff; touch -d yesterday ../patches/inbox/long.diff; git checkout -q .
        export REGRAFT_PATCH_DIR=../patches REGRAFT_BROKER_DIR=../broker
        id=$(regraft broker list --json | grep -om1 'patch-[0-9a-f]*')
        head -c $(( ($(df -k --output=avail . | tail -1) - 450) * 1024 )) /dev/zero > .git/fill
        regraft broker approve $id --yes 2>&1 | grep -c 'as it was'
        rm .git/fill; git status --short; cat a.js b.js
        regraft broker retry $id > /dev/null; git status --short; cat a.js b.js | wc -l"#;
    let run = Project::command(&repo, "unshare").args(["-rm", "sh", "-c", script]).run().success();
    assert_eq!(run.stdout, "1\none();\ntwo();\n80002\n");
}

#[test]
fn a_merge_outlives_a_killed_broker() {
    let (repo, id) = busy_repo();
    assert_eq!(approve_with(&repo, &id, "kill -9 $BROKER"), None);
    eventually("it is merged", || (!repo.root.join(".git/regraft/merge").exists()).then_some(()));
    assert_clean(&repo, 2);
    repo.broker(&["retry", &id]).success();
    assert_eq!(repo.verdict(&id)["commit"], repo.sh("git rev-parse HEAD"));
}

#[test]
fn ctrl_c_takes_effect_once_the_merge_is_recorded() {
    let (repo, id) = busy_repo();
    assert_eq!(approve_with(&repo, &id, "kill -TERM $BROKER $PPID"), None);
    assert_clean(&repo, 2);
    assert_eq!(repo.verdict(&id)["state"], "merged");
}

#[test]
fn a_killed_git_leaves_no_lock_and_no_change() {
    let (repo, id) = busy_repo();
    let before = listing(&repo);
    let die = "touch .git/HEAD.lock .git/refs/heads/main.lock; kill -9 $$";
    assert_eq!(approve_with(&repo, &id, &format!("cd {}; {die}", repo.root.display())), Some(2));
    assert_eq!(listing(&repo), before);
    assert_clean(&repo, 1);
    repo.broker(&["retry", &id]).success();
    assert_clean(&repo, 2);
}

#[test]
fn after_every_process_is_killed_the_next_command_settles_it() {
    for (moves_branch, commits) in [("", 1), (r#""$GIT" "$@";"#, 2)] {
        let (repo, id) = busy_repo();
        approve_with(&repo, &id, &format!("{moves_branch} kill -9 $BROKER $PPID; exit"));
        assert!(repo.read(".git/index.lock").contains("regraft broker list"));
        // As if it had begun to remove the folders that it emptied.
        repo.sh("rmdir old/inner");
        repo.broker(&["list"]).success();
        assert_clean(&repo, commits);
        assert_eq!(repo.root.join("old").exists(), commits == 1);
        repo.broker(&["retry", &id]).success();
        assert_clean(&repo, 2);
    }
}

#[test]
fn work_that_is_done_after_a_crash_is_kept() {
    let (repo, id) = busy_repo();
    approve_with(&repo, &id, "kill -9 $BROKER $PPID; exit");
    repo.sh("echo 'mine();' >> a.js");
    repo.broker(&["retry", &id]).success();
    assert_verdict(&repo.verdict(&id), "branched", "a.js");
    assert_eq!(
        repo.sh("git status --short; cat a.js"),
        format!(" M a.js\n{MINE}\nuno();\nmine();")
    );

    let (repo, id) = busy_repo();
    approve_with(&repo, &id, r#""$GIT" "$@"; kill -9 $BROKER $PPID; exit"#);
    repo.sh("rm .git/index.lock; git add untracked.txt");
    repo.broker(&["retry", &id]).success();
    assert_eq!(repo.sh("git status --short"), MINE.replace("??", "A "));
}

#[test]
fn an_edit_that_git_status_hides_is_not_overwritten() {
    for flag in ["--assume-unchanged", "--skip-worktree"] {
        let (repo, id) = busy_repo();
        repo.sh(&format!("git update-index {flag} a.js z/z.js; echo 'my own();' > a.js"));
        assert_eq!(repo.approve(&id)["state"], "branched");
        assert_eq!(repo.read("a.js"), "my own();\n");
        repo.approve(&repo.propose(
            "diff --git a/z/z.js b/z/z.js\n--- a/z/z.js\n+++ b/z/z.js\n@@ -1 +1 @@\n-last();\n+end();\n",
        ));
        assert_eq!(repo.read("z/z.js"), "end();\n");
    }
}

#[test]
fn a_file_and_a_folder_can_take_each_others_place() {
    let repo = Repo::new(&[("a", "file\n"), ("b/c/d", "in a folder\n")]);
    let before = listing(&repo);
    let id = repo.propose_script("rm -r a b; mkdir a; echo one > a/x; echo two > b");
    repo.approve(&id);
    assert_eq!(repo.sh("git status --short; cat a/x b"), "one\ntwo");
    repo.broker(&["revert", &id, "--yes"]).success();
    assert_eq!(listing(&repo), before);
}

#[test]
fn nothing_is_written_through_an_ignored_symlink() {
    let repo = Repo::new(&[(".gitignore", "out\n")]);
    let id = repo.propose(&creation("out/c.js", "1;"));
    repo.sh("mkdir ../elsewhere; ln -s ../elsewhere out");
    assert_eq!(repo.approve(&id)["state"], "branched");
    assert_eq!(repo.sh("ls ../elsewhere; readlink out"), "../elsewhere");
}

#[test]
fn a_commit_is_signed_once_if_git_is_set_to_sign() {
    let (repo, id) = busy_repo();
    repo.sh("git config commit.gpgSign true; git config gpg.format ssh; git config user.signingKey $HOME/key");
    repo.broker(&["approve", &id, "--yes"]).fails(2, "git commit-tree failed");
    assert_clean(&repo, 1);

    // Unlike those of other keys, its signatures differ each time.
    repo.sh(
        r#"ssh-keygen -qt ecdsa -N '' -f ~/key; echo "r@example.com $(cat ~/key.pub)" > ~/signers"#,
    );
    let path = repo.with_git_wrapper(
        r#"case " $* " in *" update-ref "*refs/heads/*) kill -9 $(cut -d' ' -f4 /proc/$PPID/stat); esac; exec "$GIT" "$@""#,
    );
    repo.command(&["retry", &id]).env("PATH", path).run();
    repo.broker(&["retry", &id]).success();
    assert_clean(&repo, 2);
    repo.sh("git -c gpg.ssh.allowedSignersFile=$HOME/signers verify-commit HEAD");
}
