//! What loggers, runners and other languages write.

use super::{ask, logs};
use crate::support::{Project, assert_has};

const TRACE: [&str; 2] = ["TypeError: a is not a function", "    at f (/app/lib/a.js:2:1)"];

#[test]
fn a_trace_is_whole_behind_each_prefix() {
    let project = Project::new(&[("lib/a.js", "\n\n")]);
    for form in [
        r#"{"log":"\u001b[31mLINE\u001b[0m\n","stream":"stderr","time":"2026-03-01T14:30:05.1Z"}"#,
        "test\tRun it\t2026-03-01T14:30:05.1234567Z LINE",
        "web:build: LINE",
        "2026-03-01 14:30:05,123 - LINE",
    ] {
        project.write("a.log", TRACE.map(|line| form.replace("LINE", line) + "\n").concat());
        let answer = logs(&project, &["errors", "a.log"]).success().stdout;
        assert_has(
            &answer,
            &["1 record", "function\n      at f (lib/a.js:2:1)\n  Source: lib/a.js:2\n"],
        );
    }
}

#[test]
fn a_rare_outcome_is_not_grouped_with_the_usual_one() {
    let python =
        "ERROR job\nTraceback (most recent call last):\n  File \"a.py\", line 1\n    f()\n$: a";
    let codes = ["EAGAIN", "EBUSY", "EINTR", "EPIPE", "EMFILE", "EACCES", "EPERM"];
    for (form, usual, rare) in [
        (python, &["TimeoutError"][..], "KeyError"),
        ("Error: a\n    at f (a.js:1:1) {\n  [cause]: $: b\n}", &["TypeError"], "RangeError"),
        (r#"{"level":50,"msg":"failed","cause":"$"}"#, &["client closed"], "disk corrupted"),
        ("ERROR could not write the file: $", &codes, "ENOSPC"),
        ("ERROR upstream returned $", &["404"], "500"),
    ] {
        let outcomes = usual.iter().cycle().take(700).chain([&rare]);
        let log: String = outcomes.map(|it| form.replace('$', it) + "\n").collect();
        let answer = ask(log, &["what went wrong"]);
        assert_has(answer.split("\n2. ").next().unwrap(), &["1. error, once", rare]);
    }
}

#[test]
fn a_group_names_what_differs_in_its_other_records() {
    let log =
        ["a.ts(1,7)", "b.ts(9,7)", "c.ts(4,7)"].map(|it| format!("src/{it}: error TS1: no\n"));
    assert_has(
        &ask(log.concat(), &["errors"]),
        &["3 times", "  Also: src/b.ts(9,7): in a.log:2; src/c.ts(4,7): in a.log:3\n"],
    );
}

#[test]
fn a_long_record_keeps_its_cause() {
    let frames: String =
        (0..300).map(|n| format!("\tat org.web.Chain.filter(Chain.java:{n})\n")).collect();
    let java = format!(
        "ERROR request failed\n{frames}Caused by: java.sql.SQLException: busy\n\tat a.B.c(B.java:1)\n"
    );
    assert_has(&ask(java, &["errors"]), &["SQLException: busy", "(and 301 more lines)"]);
    let body = "x".repeat(100_000);
    let json = format!(r#"{{"level":50,"body":"{body}","err":{{"message":"pool exhausted"}}}}"#);
    assert_has(&ask(json, &["errors"]), &["pool exhausted"]);
}

#[test]
fn eslint_gets_a_source() {
    let log = "/app/lib/a.js\n  1:5  warning  unused  no-unused-vars\n  2:1  error    unknown  no-undef\n";
    let project = Project::new(&[("lib/a.js", "\n\n"), ("a.log", log)]);
    assert_has(&logs(&project, &["errors", "a.log"]).stdout, &["Source: lib/a.js:2\n"]);
}
