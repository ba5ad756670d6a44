//! Whatever befalls the engine process costs one job at most, and a single death costs none.

use rustix::process::{Pid, Signal, kill_process, test_kill_process};
use serde_json::json;

use super::processes::{Frozen, engine_of, resident_mebibytes};
use super::rig::{Queue, Rig};
use crate::support::{Project, Server, TOOL, assert_has, eventually};

on_both_queues!(
    a_job_whose_engine_is_killed_is_tried_again,
    a_file_that_is_there_at_two_crashes_is_named,
    a_job_past_the_memory_limit_names_the_file,
    a_job_past_the_time_limit_fails,
    one_engine_serves_every_job_until_it_is_lost,
    a_slow_log_search_becomes_a_job_that_its_server_resumes,
);

/// With a file that keeps a parser busy, and takes it hundreds of megabytes.
fn heavy_project() -> Project {
    let project = Project::example();
    project.write("heavy.js", "exports.a = [1, 2];\n".repeat(800_000));
    project
}

fn assert_carries_on(rig: &Rig) {
    assert_eq!(vec![rig.create("new.js", None)], rig.inbox());
}

/// Returns once that engine is gone.
fn end(engine: Pid, signal: Signal) {
    kill_process(engine, signal).unwrap();
    eventually("the engine is reaped", || test_kill_process(engine).err());
}

fn a_job_whose_engine_is_killed_is_tried_again(queue: Queue) {
    let rig = Rig::new(queue, heavy_project(), &[]);
    let job = rig.submit(TOOL, json!({}));
    let engine = engine_in_heavy_file(&rig);
    // It has done its part, and the second try need not take long.
    rig.project.write("heavy.js", "exports.a = 1;\n");
    end(engine, Signal::KILL);
    assert_has(&rig.result(&job).unwrap(), &["Made patch-"]);
    assert_eq!(rig.inbox().len(), 1);
}

fn a_file_that_is_there_at_two_crashes_is_named(queue: Queue) {
    let rig = Rig::new(queue, heavy_project(), &[]);
    let job = rig.submit(TOOL, json!({}));
    for _ in 0..2 {
        end(engine_in_heavy_file(&rig), Signal::ABORT);
    }
    assert_has(&rig.result(&job).unwrap_err(), &["crashed on heavy.js", "No patch was made"]);
    assert_carries_on(&rig);
}

fn engine_in_heavy_file(rig: &Rig) -> Pid {
    let engine = rig.engine();
    eventually("the engine parses", || (resident_mebibytes(engine) > 150).then_some(engine))
}

#[test]
fn a_search_whose_engine_is_killed_is_tried_again() {
    let rig = Rig::new(Queue::Sqlite, Project::new(&[("a.js", "one();\n")]), &[]);
    rig.run("source_read", json!({})).unwrap();
    let engine = rig.engine();
    let _frozen = Frozen::new(engine);
    let job = rig.submit("ast_search", json!({ "pattern": "one()" }));
    end(engine, Signal::KILL);
    assert_has(&rig.result(&job).unwrap(), &["1 match", "a.js"]);
}

fn a_job_past_the_memory_limit_names_the_file(queue: Queue) {
    let rig = Rig::with_engine_flags(queue, heavy_project(), &[], &["--max-memory", "200"]);
    let reply = rig.run(TOOL, json!({})).unwrap_err();
    assert_has(&reply, &["memory limit of 200 MiB on heavy.js", "--max-memory"]);
    assert_carries_on(&rig);
}

fn a_job_past_the_time_limit_fails(queue: Queue) {
    let rig = Rig::with_engine_flags(queue, Project::example(), &[], &["--time-limit", "5"]);
    let _frozen = rig.freeze_engine();
    assert_has(&rig.run(TOOL, json!({})).unwrap_err(), &["time limit of 5 s", "--time-limit"]);
    assert_carries_on(&rig);
}

fn one_engine_serves_every_job_until_it_is_lost(queue: Queue) {
    let rig = Rig::new(queue, Project::example(), &[]);
    rig.create("a.js", None);
    let first = rig.engine();
    rig.create("b.js", None);
    assert_eq!(rig.engine(), first);
    kill_process(first, Signal::KILL).unwrap();
    rig.create("c.js", None);
    assert_ne!(rig.engine(), first);
}

#[test]
fn a_look_at_a_file_does_not_wait_for_a_refactoring() {
    let rig = Rig::new(Queue::Sqlite, Project::new(&[("a.js", "one();\n")]), &[]);
    let _frozen = rig.freeze_engine();
    let job = rig.submit(TOOL, json!({}));
    assert_has(&rig.run("source_read", json!({ "path": "a.js" })).unwrap(), &["one();"]);
    rig.status_once(&job, "is running");
}

#[test]
fn a_slow_search_becomes_a_job() {
    let rig = Rig::new(Queue::Sqlite, Project::new(&[("a.js", "one();\n")]), &[]);
    rig.run("source_read", json!({})).unwrap();
    let frozen = Frozen::new(rig.engine());
    let job = rig.submit("ast_search", json!({ "pattern": "one()" }));
    drop(frozen);
    assert_has(&rig.result(&job).unwrap(), &["1 match", "a.js"]);
}

fn a_slow_log_search_becomes_a_job_that_its_server_resumes(queue: Queue) {
    let project = Project::new(&[]);
    project.write("../var/app.log", "ERROR the disk is full\n");
    let mut rig = Rig::new(queue, project, &["--logs", "../var"]);
    rig.run("source_read", json!({})).unwrap();
    let frozen = Frozen::new(engine_of(rig.server().pid()));
    let job = rig.submit("log_search", json!({ "query": "disk" }));
    drop((rig.take_server(), frozen));
    rig.start();
    assert_has(&rig.result(&job).unwrap(), &["app.log:1", "the disk is full"]);
}

#[test]
fn the_engine_is_not_given_the_token() {
    let project = Project::example();
    let server = Server::spawn(Server::command(&project).env("REGRAFT_TOKEN", "a-secret-token"));
    let request = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": "source_read" } });
    server.send("POST /mcp", &[("Authorization", "Bearer a-secret-token")], &request.to_string());
    let engine = engine_of(server.pid());
    let environment = std::fs::read_to_string(format!("/proc/{engine}/environ")).unwrap();
    let names: Vec<_> = environment.split_terminator('\0').map(|it| it.split('=').next()).collect();
    assert_eq!(names, [Some("RAYON_NUM_THREADS")]);
}

#[test]
fn a_look_at_a_file_does_not_wait_for_a_slow_search() {
    let rig = Rig::new(Queue::Sqlite, Project::new(&[("a.js", "one();\n")]), &[]);
    rig.run("source_read", json!({})).unwrap();
    let _frozen = Frozen::new(rig.engine());
    let job = rig.submit("ast_search", json!({ "pattern": "one()" }));
    assert_has(&rig.run("source_read", json!({ "path": "a.js" })).unwrap(), &["one();"]);
    rig.status_once(&job, "is running");
}
