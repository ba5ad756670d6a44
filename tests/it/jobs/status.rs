//! `job_status`: waiting, cancelling, paging, verdicts and the recap.

use serde_json::json;

use super::rig::{Queue, Rig, creation, id_in};
use crate::support::{Project, RunExt, TOOL, assert_has, watch_until};

on_both_queues!(
    cancels_a_running_and_a_queued_job,
    pages_through_findings_files_and_diff,
    relays_each_verdict,
);

fn committed(project: Project) -> Project {
    let script = "git config user.name Tester && git config user.email tester@example.com \
                  && git add -A && git commit -qm Start";
    project.shell(script).success();
    project
}

fn broker(rig: &Rig, arguments: &[&str]) {
    rig.project.regraft(&["broker"]).args(arguments).run().success();
}

fn cancels_a_running_and_a_queued_job(queue: Queue) {
    let rig = Rig::new(queue, Project::example(), &[]);
    let _frozen = rig.freeze_engine();
    let running = rig.submit(TOOL, json!({}));
    rig.status_once(&running, "is running");
    let queued = rig.submit("source_edit", creation("a.js", None));
    for job in [&queued, &running] {
        let reply = rig.status(json!({ "id": job, "cancel": "true" })).unwrap();
        assert_eq!(reply, format!("{job} was cancelled, and made no patch."));
    }
    // This could not end unless the frozen engine was.
    assert_eq!(vec![rig.create("b.js", None)], rig.inbox());
    assert_has(&rig.result(&running).unwrap(), &["was cancelled"]);
}

fn pages_through_findings_files_and_diff(queue: Queue) {
    let project = Project::new(&[("package.json", "{ \"private\": true }\n")]);
    for number in 0..120 {
        project.write(&format!("lib/module{number}.js"), format!("exports.value = {number};\n"));
        project.write(&format!("bad/broken{number}.js"), "const = ;\n");
    }
    let rig = Rig::new(queue, project, &[]);
    let frozen = rig.freeze_engine();
    let job = rig.submit(TOOL, json!({}));
    drop(frozen);
    let patch = id_in(&rig.result(&job).unwrap(), "patch-");
    let all_of = |id: &str, show: &str| {
        let pages = rig.server().pages("job_status", json!({ "id": id, "show": show }));
        assert!(pages.len() > 1, "{pages:?}");
        pages.join("\n")
    };
    let (findings, files, diff) =
        (all_of(&job, "findings"), all_of(&patch, "files"), all_of(&job, "diff"));
    for number in 0..120 {
        assert_has(&findings, &[&format!("bad/broken{number}.js:1:")]);
        assert_eq!(files.matches(&format!("lib/module{number}.js")).count(), 1, "{files}");
        assert_eq!(diff.matches(&format!("+ export const value = {number};")).count(), 1, "{diff}");
    }

    let diff_of =
        |path: std::path::PathBuf| rig.status(json!({ "id": patch, "show": "diff", "path": path }));
    assert_has(&diff_of("module7.js".into()).unwrap_err(), &["Did you mean lib/module7.js?"]);
    let one = diff_of(rig.project.root.join("lib/module7.js")).unwrap();
    assert_eq!(one.matches("+ export const").count(), 1, "{one}");
    assert_has(&one, &["- exports.value = 7;"]);
}

fn relays_each_verdict(queue: Queue) {
    let rig = Rig::new(queue, committed(Project::example()), &[]);
    let frozen = rig.freeze_engine();
    let job = rig.submit("source_edit", creation("a.js", None));
    drop(frozen);
    let merged = id_in(&rig.status_once(&job, "Verdict: none yet"), "patch-");
    let rejected = rig.create("b.js", None);
    broker(&rig, &["list"]);
    assert_has(&rig.result(&job).unwrap(), &["Verdict: pending"]);

    broker(&rig, &["approve", &merged, "--yes"]);
    broker(&rig, &["reject", &rejected, "--reason", "We have no use for b"]);
    assert_has(&rig.result(&job).unwrap(), &["Verdict: merged"]);
    assert_has(&rig.result(&rejected).unwrap(), &["Verdict: rejected", "We have no use for b"]);
    // A patch that has been judged is not sent again, unless it is asked for again.
    assert_eq!(rig.inbox(), [""; 0]);
    let again = rig.run("source_edit", creation("b.js", None)).unwrap();
    assert_has(&again, &[&rejected, "We have no use for b"]);
}

#[test]
fn withdraws_a_patch_until_the_broker_has_it() {
    let rig = Rig::new(Queue::Sqlite, committed(Project::example()), &[]);
    let [withdrawn, kept] = ["a.js", "b.js"].map(|file| rig.create(file, None));
    assert_has(&rig.status(json!({ "id": withdrawn, "cancel": true })).unwrap(), &["Withdrew"]);
    assert_eq!(rig.inbox(), [&*kept]);
    broker(&rig, &["list"]);
    let refusal = rig.status(json!({ "id": kept, "cancel": true })).unwrap_err();
    assert_has(&refusal, &["the broker has it as pending", "Ask a person to reject it"]);
}

#[test]
fn a_withdrawn_patch_stays_withdrawn_until_it_is_made_again() {
    let rig = Rig::new(Queue::Sqlite, Project::example(), &[]);
    let base = rig.create("a.js", None);
    let top = rig.create("c.js", Some(&rig.create("b.js", Some(&base))));
    for _ in 0..2 {
        let reply = rig.status(json!({ "id": base, "cancel": true })).unwrap();
        assert_has(&reply, &["Withdrew", &format!("still part of {top}")]);
    }
    assert_has(&rig.status(json!({})).unwrap(), &[&format!("{base} [withdrawn]")]);
    let refusal = rig.run("source_edit", creation("d.js", Some(&base))).unwrap_err();
    assert_has(&refusal, &["Error in \"on_patch\"", "was withdrawn"]);
    assert!(!rig.inbox().contains(&base));
    assert_eq!(rig.create("a.js", None), base);
    assert!(rig.inbox().contains(&base));
}

#[test]
fn a_verdict_that_crosses_a_withdrawal_is_reported() {
    let rig = Rig::new(Queue::Sqlite, committed(Project::example()), &[]);
    let id = rig.create("a.js", None);
    let (file, text) = (rig.project.inbox().remove(0), rig.project.emitted(&id));
    rig.status(json!({ "id": id, "cancel": true })).unwrap();
    std::fs::write(file, text).unwrap();
    broker(&rig, &["list"]);
    assert_has(&rig.status(json!({})).unwrap(), &["Open: 1 patch", &format!("{id} [pending]")]);
}

#[test]
fn a_refused_patch_is_no_base_to_suggest_and_can_be_given_up() {
    let rig = Rig::new(Queue::Sqlite, committed(Project::example()), &[]);
    let id = rig.create(".github/workflows/x.yml", None);
    broker(&rig, &["list"]);
    assert!(!rig.run("source_read", json!({})).unwrap().contains(&id));
    let recap = rig.status(json!({})).unwrap();
    let (_, give_up) = recap.lines().nth(1).unwrap().split_once("job_status ").expect(&recap);
    rig.status(serde_json::from_str(give_up).unwrap()).unwrap();
    assert_has(&rig.status(json!({})).unwrap(), &["Open: 0 patches", "nothing waits"]);
}

#[test]
fn a_rejection_outlasts_the_patch_directory() {
    let mut rig = Rig::new(Queue::Sqlite, committed(Project::example()), &[]);
    let id = rig.create("a.js", None);
    broker(&rig, &["reject", &id, "--reason", "Not needed"]);
    rig.status_once(&id, "rejected");
    std::fs::remove_dir_all(rig.project.outside("tmp")).unwrap();
    rig.take_server().failure();
    rig.start();
    assert_has(&rig.run("source_edit", creation("b.js", Some(&id))).unwrap_err(), &["Not needed"]);
    assert_has(&rig.run("source_edit", creation("a.js", None)).unwrap(), &["Verdict: rejected"]);
}

#[test]
fn the_recap_has_a_result_until_it_is_read_and_a_repeat_runs_afresh() {
    let rig = Rig::new(Queue::Sqlite, Project::example(), &[]);
    let frozen = rig.freeze_engine();
    let edit = json!({ "file": "late.js", "old_text": "a", "new_text": "b" });
    let job = rig.submit("source_edit", edit.clone());
    drop(frozen);
    let failed = format!("{job} [failed]");
    watch_until(&failed, || rig.status(json!({})).unwrap(), |it| it.contains(&failed));
    rig.project.write("late.js", "a;\n");
    assert_has(&rig.run("source_edit", edit).unwrap(), &["Made patch-"]);
    assert_has(&rig.status(json!({})).unwrap(), &["Open: 1 patch, 0 jobs"]);
}

#[test]
fn recaps_patches_by_title_with_verdicts_and_open_jobs() {
    let mut rig = Rig::new(Queue::Sqlite, committed(Project::example()), &[]);
    assert_has(&rig.status(json!({})).unwrap(), &["No patches and no open jobs"]);
    let [merged, rejected, base] = ["a.js", "b.js", "c.js"].map(|file| rig.create(file, None));
    let top = rig.create("d.js", Some(&base));
    broker(&rig, &["approve", &merged, "--yes"]);
    broker(&rig, &["reject", &rejected, "--reason", "Not needed"]);
    drop(rig.take_server());
    rig.start();
    let _frozen = rig.freeze_engine();
    let job = rig.submit(TOOL, json!({ "on_patch": top }));
    rig.status_once(&job, "is running");

    let names = [(merged, "MERGED"), (rejected, "REJECTED"), (top, "TOP"), (job, "JOB")];
    let recap = rig.status(json!({})).unwrap();
    let recap = names.iter().fold(recap, |text, (id, name)| text.replace(id, name));
    insta::assert_snapshot!(recap);
}

#[test]
fn a_long_recap_goes_on_in_pages() {
    let rig = Rig::new(Queue::Sqlite, Project::example(), &[]);
    let name = |number| format!("{}{number}.js", "long-name-".repeat(8));
    let patches: Vec<_> = (0..20).map(|number| rig.create(&name(number), None)).collect();
    let pages = rig.server().pages("job_status", json!({}));
    assert!(pages.len() > 1);
    assert_has(&pages.concat(), &patches.iter().map(String::as_str).collect::<Vec<_>>());
}
