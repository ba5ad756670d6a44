//! What only Redis has: several workers, other checkouts, and outages.

use serde_json::json;

use super::processes::{Redis, Running};
use super::rig::{Queue, Rig, creation, id_in};
use crate::support::{Project, RunExt, Server, TOOL, assert_has, eventually, watch_until};

fn rig() -> Rig {
    Rig::new(Queue::Redis, Project::example(), &[])
}

fn add_worker(rig: &Rig, checkout: &Project) -> Running {
    Running::worker(checkout, rig.redis.as_ref().unwrap(), &[])
}

fn await_offers(rig: &Rig, count: usize) {
    let offers = || rig.redis.as_ref().unwrap().query::<Vec<String>>(&["KEYS", "*:job:*"]).len();
    watch_until(&format!("Redis has {count} jobs"), offers, |it| *it == count);
}

#[test]
fn a_dead_workers_job_is_taken_over_from_another_checkout() {
    let mut rig = rig();
    let _frozen = rig.freeze_engine();
    let job = rig.submit(TOOL, json!({}));
    rig.status_once(&job, "is running");
    let elsewhere = Project::example();
    let _second = add_worker(&rig, &elsewhere);
    rig.worker = None;
    let patch = id_in(&rig.result(&job).unwrap(), "patch-");
    assert!(rig.project.emitted(&patch).ends_with(&rig.project.migrate(&[]).stdout));
    assert_eq!(rig.inbox(), [patch]);
}

#[test]
fn a_worker_with_other_files_declines_and_the_reply_names_one() {
    let (mut rig, other) = (rig(), Project::example());
    other.write("index.js", other.read("index.js") + "// Not the same.\n");
    let _odd = add_worker(&rig, &other);
    for file in ["a.js", "b.js", "c.js"] {
        rig.create(file, None);
    }
    rig.worker = None;
    let reply = rig.run(TOOL, json!({})).unwrap_err();
    assert_has(&reply, &["no worker has this server's checkout", "index.js"]);
    assert_eq!(rig.inbox().len(), 3);
}

#[test]
fn an_edit_of_any_file_needs_the_servers_copy_of_it() {
    let (mut rig, other) = (rig(), Project::example());
    rig.project.write("notes.md", "one\ntwo\n");
    other.write("notes.md", "one\nzwei\n");
    let _odd = add_worker(&rig, &other);
    rig.worker = None;
    let edit = json!({ "file": "notes.md", "old_text": "one", "new_text": "1" });
    assert_has(&rig.run("source_edit", edit).unwrap_err(), &["checkout", "notes.md"]);
}

#[test]
fn a_checkout_that_fell_behind_while_the_job_waited_makes_no_patch() {
    let (mut rig, behind) = (rig(), Project::example());
    rig.worker = None;
    let job = rig.submit(TOOL, json!({}));
    await_offers(&rig, 1);
    rig.project.write("late.js", "require('./index');\n");
    let _worker = add_worker(&rig, &behind);
    assert_has(&rig.result(&job).unwrap_err(), &["checkout", "it lacks late.js"]);
    assert_eq!(rig.inbox(), [""; 0]);
}

#[test]
fn a_job_that_ended_while_its_server_was_away_leaves_redis() {
    let mut rig = rig();
    rig.worker = None;
    rig.submit(TOOL, json!({}));
    await_offers(&rig, 1);
    drop(rig.take_server());
    let store = rusqlite::Connection::open(rig.store_path()).unwrap();
    store.execute_batch("UPDATE jobs SET ended = created").unwrap();
    rig.start();
    await_offers(&rig, 0);
}

#[test]
fn a_worker_may_have_its_own_logs_tokens_and_binaries() {
    let (mut rig, other) = (rig(), Project::example());
    other.write("build.log.1", "done\n");
    other.write(".npmrc", "//registry.example/:_authToken=abc\n");
    other.write(".DS_Store", "\0\0\0\x01Bud1");
    let _other = add_worker(&rig, &other);
    rig.worker = None;
    assert_eq!(vec![rig.create("a.js", None)], rig.inbox());
}

#[test]
fn jobs_survive_a_redis_that_comes_back_empty() {
    let mut rig = rig();
    let frozen = rig.freeze_engine();
    let running = rig.submit(TOOL, json!({}));
    rig.status_once(&running, "is running");
    rig.redis.as_mut().unwrap().kill();
    let meanwhile = rig.submit("source_edit", creation("a.js", None));
    rig.status_once(&meanwhile, "Redis does not answer");
    rig.run("source_read", json!({})).unwrap();

    rig.redis.as_mut().unwrap().start_again();
    drop(frozen);
    for job in [running, meanwhile] {
        assert_has(&rig.result(&job).unwrap(), &["Made patch-"]);
    }
    assert_eq!(rig.inbox().len(), 2);
}

#[test]
fn a_job_waits_for_a_worker_and_leaves_nothing_in_redis() {
    let project = Project::example();
    let redis = Redis::on_unix_socket(&project);
    let flags = ["--redis", &redis.url, "--no-worker", "--reply-within", "0"];
    let server = Server::spawn(Server::command(&project).args(flags));
    let job = id_in(&server.call(TOOL, json!({})).unwrap(), "job-");
    let wait_for = |text: &str| {
        let status = || server.call("job_status", json!({ "id": job })).unwrap();
        watch_until(text, status, |it| it.contains(text));
    };
    wait_for("no worker is connected");
    let _worker = Running::worker(&project, &redis, &[]);
    wait_for("Made patch-");
    eventually("Redis forgets the job", || {
        let keys: Vec<String> = redis.query(&["KEYS", "*:job:*"]);
        let entries: usize = redis.query(&["XLEN", "regraft:v1:default:jobs"]);
        (keys.is_empty() && entries == 0).then_some(())
    });
}

#[test]
fn a_server_is_its_own_worker_by_default() {
    let project = Project::example();
    let redis = Redis::start(&project);
    let server = Server::spawn(Server::command(&project).env("REGRAFT_REDIS", &redis.url));
    server.patch(TOOL, json!({}));
    assert_eq!(redis.query::<usize>(&["EXISTS", "regraft:v1:default:jobs"]), 1);
}

#[test]
fn a_redis_that_cannot_be_used_is_named_without_its_password() {
    let project = Project::example();
    let redis = Redis::start(&project);
    let with_password = redis.url.replace("//", "//someone:hunter2@");
    let doctor = |url: &str| project.regraft(&["doctor", "--redis", url]).run();
    assert_has(&doctor(&redis.url).success().stdout, &["Redis at 127.0.0.1"]);
    let refused = doctor(&with_password).stdout;
    assert!(refused.contains("cannot use Redis at") && !refused.contains("hunter2"), "{refused}");
    for command in ["serve --stdio", "worker"] {
        let run = |url: &str| {
            let words: Vec<_> = command.split(' ').collect();
            project.regraft(&words).args(["--workspace", ".", "--redis", url]).run()
        };
        assert!(!run(&with_password).fails(2, "cannot use Redis at").stderr.contains("hunter2"));
        run("localhost:6379").fails(2, "the URL for --redis");
    }
}
