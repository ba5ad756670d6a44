//! Which records `--since` and `--until` keep.

use jiff::{Timestamp, ToSpan};
use serde_json::{Value, json};

use super::ask;
use crate::support::{Project, RunExt, Server, assert_has};

#[test]
fn a_time_with_no_offset_is_local_for_the_command_and_the_server() {
    let project = Project::new(&[]);
    let local =
        |minutes_ago: i64| (Timestamp::now() - 8.hours() - minutes_ago.minutes()).strftime("%F %T");
    project.write(
        "a.log",
        format!("{} ERROR disk is full\n{} ERROR pool exhausted\n", local(60), local(1)),
    );
    let mut command = project.regraft(&["logs", "errors", "a.log", "--since", "15m"]);
    let server = Server::spawn(Server::command(&project).env("TZ", "Etc/GMT+8"));
    for answer in [
        command.env("TZ", "Etc/GMT+8").run().success().stdout,
        server.call("log_search", json!({ "query": "errors", "since": "15m" })).unwrap(),
    ] {
        assert!(answer.contains("pool exhausted") && !answer.contains("disk"), "{answer}");
    }
}

#[test]
fn a_record_with_no_time_is_left_out_only_if_the_lines_around_it_say_so() {
    let line =
        |hours_ago: i64, text| format!("{} info {text}\n", Timestamp::now() - hours_ago.hours());
    let crash = |name| format!("{name}: it broke (2020-01-01 00:00:00)\n    at main (a.js:1:1)\n");
    let log = [
        line(5, "up"),
        crash("RangeError"),
        line(3, "retrying").replace("info", "ERROR"),
        crash("TypeError"),
    ]
    .concat();
    let answer = ask(log, &["why did it crash", "--since", "15m"]);
    assert!(answer.contains("TypeError") && !answer.contains("RangeError"), "{answer}");
}

#[test]
fn the_time_and_the_level_of_each_json_logger_are_read() {
    for record in [
        r#"{"__REALTIME_TIMESTAMP":"1772359200000000","PRIORITY":"3","MESSAGE":"queue is full"}"#,
        r#"{"version":"1.1","short_message":"queue is full","timestamp":1772359200.25,"level":3}"#,
        r#"{"datetime":"2026-03-01T12:00:00+02","level_name":"ERROR","message":"queue is full"}"#,
        r#"{"@t":"2026-03-01T10:00:00.123Z","@l":"Error","@mt":"queue is full"}"#,
        r#"{"t":{"$date":"2026-03-01T10:00:00.000+00:00"},"s":"E","msg":"queue is full"}"#,
        r#"{"job":{"time":"2001-01-01T00:00:00Z"},"level":50,"time":1772359200000,"msg":"queue is full"}"#,
    ] {
        let answer = ask(format!("{record}\n"), &["errors", "--since", "2026-03-01T09:00:00Z"]);
        assert_has(&answer, &["1. error, once", "at 2026-03-01T10:00:00Z", "queue is full"]);
    }
}

#[test]
fn json_has_each_group_of_the_files_that_a_glob_names() {
    let project = Project::new(&[
        ("a/x.log", "2026-03-01T10:00:00Z ERROR no disk\n"),
        ("b/x.log", "2026-03-01T11:00:00Z ERROR no disk\n"),
        ("b/y.log", "ERROR no route\n"),
    ]);
    let run = project.regraft(&["logs", "errors", "*/x.log", "--json"]).run().success();
    let data: Value = serde_json::from_str(&run.stdout).unwrap();
    let [group] = &data["groups"].as_array().unwrap()[..] else { panic!("{data}") };
    assert_eq!((&group["severity"], &group["count"]), (&json!("error"), &json!(2)));
    assert_eq!(
        group["last"],
        json!({ "file": "b/x.log", "line": 1, "time": "2026-03-01T11:00:00Z" })
    );
    project.regraft(&["logs", "errors", "*/z.log"]).run().fails(2, "*/z.log");
}
