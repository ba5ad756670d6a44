//! From the inbox to a review.

use std::fs;

use serde_json::json;

use super::repo::{Repo, assert_verdict, creation, with_header};
use super::running::{Running, await_state};
use crate::support::{Project, RunExt};

#[test]
fn a_migration_is_reviewed_without_a_write_to_the_repository() {
    let repo = Repo::of(Project::example());
    let before = repo.fingerprint();
    let emit = repo
        .regraft(&["migrate", "--emit", "--json"])
        .env("REGRAFT_PATCH_DIR", repo.outside("patches"))
        .run();
    let id = emit.success().json()["patch_id"].as_str().unwrap().to_owned();

    let listed = repo.broker(&["list", "--json"]).success().json();
    assert_eq!((&listed["version"], &listed["patches"][0]["id"]), (&json!(1), &json!(id)));
    assert_eq!(repo.verdict(&id)["state"], "pending");
    assert!(
        repo.broker(&["show", &id[6..10]]).success().stdout.contains("+  \"type\": \"module\"")
    );
    assert_eq!(fs::read_dir(repo.outside("patches/inbox")).unwrap().count(), 0);
    assert!(repo.fingerprint() == before);
}

#[test]
fn a_refactoring_warns_of_a_file_that_the_broker_will_refuse() {
    let repo = Repo::new(&[("package.json", "{}"), (".github/tag.js", "require('os');\n")]);
    let stderr = repo.migrate(&["--emit", "--patch-dir", "../patches"]).success().stderr;
    assert!(stderr.contains("review[protected] 1 finding\n  .github/tag.js"), "{stderr}");
    let advice = stderr.lines().last().unwrap().split_once("To review it: ").unwrap().1;
    assert!(repo.sh(advice).contains("refused: It touches what is protected"));
}

#[test]
fn a_review_opens_with_what_needs_judgement() {
    let manifest = r#"{"scripts": {"test": "node a.js", "old": "x"}, "dependencies": {"a": "1"}}"#;
    let repo =
        Repo::new(&[("package.json", manifest), ("a.js", "one();\n"), ("old.js", "// moves\n")]);
    let diff = repo.diff_of(
        r#"echo '{"scripts": {"test": "node a.js", "postinstall": "sh x"}, "dependencies": {"a": "2"}}' > package.json
        echo 'echo hi' > run.sh; chmod +x run.sh a.js; mv old.js new.js; echo '# none' > yarn.lock"#,
    );
    let finding = json!({ "level": "review", "code": "unsure", "file": "a.js", "line": 1, "reason": "Look\u{1b}[2J\nhere" });
    let id = repo.propose(&with_header(
        json!({ "title": "Tidy\n\u{1b}]0;up", "findings": [finding] }),
        &diff,
    ));
    let shown = repo.broker(&["show", &id]).success().stdout;
    let (head, tail) = shown.split_once(", received ").unwrap();
    insta::assert_snapshot!(format!("{head}\n{}", tail.split_once('\n').unwrap().1));
    insta::assert_snapshot!(
        fs::read_to_string(repo.outside(&format!("patches/verdicts/{id}.json"))).unwrap()
    );
}

#[test]
fn a_running_broker_takes_what_waits_what_arrives_and_what_goes_stale() {
    let repo = Repo::plain();
    repo.drop_in("before.diff", repo.diff_of("echo 'uno();' > a.js"));
    let running = Running::start(&repo, &[]);
    await_state(&repo, "before.diff", "pending");
    fs::write(repo.inbox_entry("after.diff"), creation("c.js", "three();")).unwrap();
    await_state(&repo, "after.diff", "pending");
    repo.sh("echo 'eins();' > a.js; git commit -qam other");
    assert_verdict(&await_state(&repo, "before.diff", "changed"), "stale", "a.js (has changed)");

    Running::command(&repo).run().fails(2, "already running");
    let key = running.key.clone();
    assert!(!running.stop().contains(&key));
}

#[test]
fn a_patch_directory_that_is_cleaned_away_comes_back_with_its_verdicts() {
    let repo = Repo::plain();
    let id = repo.propose(&creation("c.js", "three();"));
    let _running = Running::start(&repo, &[]);
    fs::rename(repo.outside("patches"), repo.outside("cleaned")).unwrap();
    await_state(&repo, &id, "pending");
    fs::create_dir_all(repo.outside("patches/inbox")).unwrap();
    repo.drop_in("next.diff", creation("d.js", "four();"));
    await_state(&repo, "next.diff", "pending");
}

#[test]
fn drafts_and_files_that_await_their_content_are_left_alone() {
    let repo = Repo::plain();
    fs::write(repo.inbox_entry(".draft-1"), creation("c.js", "three();")).unwrap();
    let opened_by_a_shell = fs::File::create(repo.inbox_entry("slow.diff")).unwrap();
    opened_by_a_shell
        .set_modified(std::time::SystemTime::now() + std::time::Duration::from_secs(600))
        .unwrap();
    assert!(repo.broker(&["list"]).success().stdout.starts_with("No patch has arrived"));
    assert_eq!(fs::read_dir(repo.outside("patches/inbox")).unwrap().count(), 2);
}

#[test]
fn nothing_in_the_inbox_approves_or_replaces_a_review() {
    let repo = Repo::plain();
    let diff = creation("c.js", "three();");
    let id = repo.propose(&with_header(json!({ "title": "First" }), &diff));
    let claims =
        json!({ "title": "Second", "state": "approved", "deliver": "merge", "allow": ["**"] });
    assert_eq!(repo.propose(&with_header(claims, &diff)), id);
    let forged = json!({ "regraft_verdict": 1, "id": id, "state": "approved" }).to_string();
    fs::write(repo.outside(&format!("patches/verdicts/{id}.json")), &forged).unwrap();
    assert_verdict(&repo.submit(forged), "malformed", "not a git diff");
    repo.drop_in(&id, "named like the patch\n");

    let first = repo.broker(&["list", "--json"]).json()["patches"][0].take();
    assert_eq!((&first["title"], &first["state"]), (&json!("First"), &json!("pending")));
    assert_ne!(repo.verdict(&id)["state"], "refused");
    assert_eq!(repo.commits("--all"), 1);
}

#[test]
fn a_rejected_diff_gets_its_reason_again() {
    let repo = Repo::plain();
    let diff = creation("c.js", "three();");
    let id = repo.propose(&diff);
    repo.broker(&["reject", &id, "--reason", " "]).fails(2, "needs a reason");
    repo.broker(&["reject", &id, "--reason", "Keep it\nin b.js"]).success();
    fs::remove_dir_all(repo.outside("patches/verdicts")).unwrap();
    assert_verdict(&repo.submit(&diff), "rejected", "Keep it\nin b.js");
    repo.broker(&["approve", &id, "--yes"]).fails(1, "its state is rejected");

    let log = repo.broker(&["log", &id, "--json"]).json();
    let events = log["events"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| format!("{} {}", it["event"], it["actor"]));
    assert_eq!(
        events.collect::<Vec<_>>().join(", ").replace('"', ""),
        "pending broker, rejected terminal, repeated broker"
    );
}

#[test]
fn a_person_can_take_a_rejection_back() {
    let repo = Repo::plain();
    let id = repo.propose(&creation("c.js", "three();"));
    repo.broker(&["reject", &id, "--reason", "Not now"]).success();
    repo.broker(&["retry", &id]).success();
    assert_eq!(repo.approve(&id)["state"], "merged");
}

#[test]
fn a_verdict_under_a_file_name_follows_the_patch_that_last_had_that_name() {
    let repo = Repo::plain();
    let [good, bad] = [creation("c.js", "1;"), creation("d.js", "1;")];
    repo.drop_in("other.diff", &good);
    let ids = [&good, &bad, &good].map(|diff| repo.propose(diff));
    repo.broker(&["reject", &ids[1], "--reason", "No"]).success();
    repo.approve(&ids[0]);
    for name in ["other.diff", "change.diff"] {
        assert_eq!(repo.verdict(name)["state"], "merged");
    }
}

#[test]
fn a_stale_patch_names_its_files_and_can_come_back() {
    let repo = Repo::plain();
    let diff = repo.diff_of("echo 'uno();' > a.js; echo 'dos();' > b.js; echo 'tres();' > c.js");
    let id = repo.propose(&diff);
    repo.write("a.js", "mine();\n");
    repo.broker(&["approve", &id, "--yes"]).fails(1, "uncommitted work in a.js");
    assert_verdict(&repo.verdict(&id), "uncommitted", "a.js");
    assert_eq!(repo.read("a.js"), "mine();\n");

    repo.sh("git checkout -q a.js");
    repo.broker(&["list"]).success();
    assert_eq!(repo.verdict(&id)["state"], "pending");
    repo.sh("git rm -q b.js; echo x > c.js; git add c.js; git commit -qm other");
    repo.broker(&["list"]).success();
    assert_verdict(&repo.verdict(&id), "changed", "b.js (is not there), c.js (exists already)");

    repo.broker(&["retry", &id]).fails(1, "its state is stale");
    repo.sh("git reset -q --hard HEAD~");
    assert_eq!(repo.propose(&diff), id);
    assert_eq!(repo.approve(&id)["state"], "merged");
}

#[test]
fn a_patch_made_on_uncommitted_files_says_so() {
    let repo = Repo::plain();
    repo.write("new.js", "old();\n");
    let edit = "diff --git a/new.js b/new.js\n--- a/new.js\n+++ b/new.js\n@@ -1 +1 @@\n-old();\n+young();\n";
    assert_verdict(&repo.submit(edit), "uncommitted", "new.js");
    let verdict = repo.submit(creation("main.mjs", "import './new.js';"));
    assert_verdict(&verdict, "unverified", "Uncommitted files do not count");
}

#[test]
fn a_hunk_that_would_fit_elsewhere_is_stale() {
    let repo = Repo::new(&[("a.js", "zero();\none();\n")]);
    let edit = "diff --git a/a.js b/a.js\n--- a/a.js\n+++ b/a.js\n@@ -1 +1 @@\n-one();\n+uno();\n";
    assert_verdict(&repo.submit(edit), "changed", "a.js (line 1 is not as the patch expects)");
}

#[test]
fn a_superseded_patch_stays_approvable_until_its_successor_is_delivered() {
    let repo = Repo::plain();
    let first = repo.propose(&creation("c.js", "1;"));
    let second =
        repo.propose(&with_header(json!({ "supersedes": first }), &creation("c.js", "2;")));
    let third =
        repo.propose(&with_header(json!({ "supersedes": second }), &creation("c.js", "3;")));
    assert_eq!(repo.verdict(&first)["state"], "pending");
    let approval = repo.broker(&["approve", &third, "--yes"]).success();
    assert!(approval.stderr.contains(&format!("closes {second}, {first}")), "{}", approval.stderr);
    for id in [first, second] {
        assert_verdict(&repo.verdict(&id), "superseded", &third);
    }
}

#[test]
fn a_patch_that_is_taken_back_during_validation_gets_no_review() {
    let repo = Repo::plain();
    repo.drop_in("change.diff", creation("c.js", "1;"));
    let path = repo.with_git_wrapper(
        r#"case " $* " in *" ls-tree "*) rm -f "$HOME/../patches/inbox/change.diff";; esac
           exec "$GIT" "$@""#,
    );
    let listed = repo.command(&["list", "--json"]).env("PATH", path).run().success().json();
    assert_eq!(listed["patches"], json!([]));
    assert!(!repo.inbox_entry("change.diff").exists() && repo.verdict("change.diff").is_null());
}

#[test]
fn an_edit_to_a_file_that_cannot_be_parsed_is_not_passed_in_silence() {
    let deep = format!("x = {}1{};\n", "a < (b = ".repeat(40), ")".repeat(40));
    let repo = Repo::new(&[("deep.ts", &deep)]);
    let id = repo.propose_script("echo 'y = (;' >> deep.ts");
    assert!(repo.broker(&["show", &id]).stdout.contains("so the edit is not checked"));
}
