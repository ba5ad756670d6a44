//! Queries, groups, ranks and examples.

use super::{ask, logs, word};
use crate::support::{Project, RunExt, assert_has};

fn recorded(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/testdata/logs/first/{name}.txt", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[test]
fn real_output_is_answered_with_its_sources() {
    let source = "\n".repeat(20);
    let files = ["lib/cart.js", "test/cart.test.js", "bin/migrate.js", "src/order.ts"]
        .map(|path| (path, &*source));
    let project = Project::new(&files);
    let answers = [
        ("jest", "which tests failed"),
        ("node-migrate", "what crashed"),
        ("pino", "errors"),
        ("tsc", "TS2322"),
    ]
    .map(|(name, query)| {
        project.write("ci.log", recorded(name));
        format!("$ {query}\n{}", logs(&project, &[query, "ci.log"]).success().stdout)
    });
    insta::assert_snapshot!(answers.join("\n"));
}

#[test]
fn one_rare_error_beats_any_number_of_warnings() {
    let warnings: String = (0..40_000)
        .map(|n| format!("WARN connection {n} to /db/{n} is slow for user {}\n", word(n)))
        .collect();
    let log = format!("{warnings}ERROR connection lost\n{warnings}");
    for query in [
        "connection",
        "/conn/",
        "why is the connection slow",
        "what went wrong with the connection",
    ] {
        assert_has(
            &ask(&log, &[query]),
            &[
                "80001 records in 2 groups, from 80001 lines of a.log.\n1. error, once, a.log:40001\n  ERROR connection lost\n",
                "2. warning, 80000 times, first a.log:1, last a.log:80001\n  WARN connection 0 ",
            ],
        );
    }
}

#[test]
fn errors_that_differ_in_a_word_stay_apart() {
    let log = "ERROR the write to disk was refused\nERROR the write to disk was slow\n";
    assert_has(&ask(log, &["disk"]), &["2 records in 2 groups"]);
}

#[test]
fn a_rare_error_outlasts_more_kinds_than_fit() {
    let kinds: String = (0..12_000).map(|n| format!("note {}\n", word(n))).collect();
    let answer = ask(format!("{kinds}ERROR note is lost\n{kinds}"), &["note"]);
    assert_has(&answer, &["24001 records", "are in no group", "1. error, once, a.log:12001"]);
}

#[test]
fn all_the_words_are_preferred_to_some() {
    let log = "the pool is empty\nthe queue is full\nthe pool is full\n";
    assert_has(&ask(log, &["Pool full"]), &["1 record in 1 group", "a.log:3"]);
    assert_has(
        &ask(log, &["queue closed"]),
        &["No record has all those words. With some: 1 record", "a.log:2"],
    );
    let project = Project::new(&[("a.log", log)]);
    for (query, answer) in [
        ("absent", "No match in 3 lines of a.log.\n"),
        ("why did it fail", "No failure in 3 lines of a.log.\n"),
    ] {
        let run = logs(&project, &[query, "a.log"]);
        assert_eq!((run.status, &*run.stdout), (Some(1), answer));
    }
}

#[test]
fn a_regex_goes_by_lines() {
    let log = "took 12ms\r\nTook 1200ms\r\ntook\r\n1200ms\r\n";
    assert_has(&ask(log, &[r"/^took\s+\d{4}ms$/"]), &["1 record", "a.log:2\n  Took 1200ms\n"]);
    assert_has(&ask(log, &["absent|took.*12ms"]), &["1 record", "a.log:1\n"]);
    let project = Project::new(&[("a.log", log)]);
    logs(&project, &["/took (/", "a.log"]).fails(2, "the regex is not usable: unclosed group");
    logs(&project, &["/a{1000}{1000}/", "a.log"]).fails(2, "the regex is not usable");
    logs(&project, &[" ", "a.log"]).fails(2, "the query is empty");
}

#[test]
fn a_record_stays_whole_wherever_a_block_ends() {
    let trace = "ERROR job failed\nTypeError: a is not a function\n    at run (a.js:1:2)\n    at needle (b.js:3:4)\n";
    let project = Project::new(&[("a.log", &trace.repeat(30_000))]);
    project.shell("gzip -k a.log").success();
    for (file, threads) in [("a.log", "1"), ("a.log", "5"), ("a.log.gz", "2")] {
        let answer = project
            .regraft(&["logs", "needle", file])
            .env("RAYON_NUM_THREADS", threads)
            .run()
            .success()
            .stdout;
        let whole: String = trace.lines().map(|line| format!("  {line}\n")).collect();
        assert_has(
            &answer,
            &["in 1 group,", &format!("30000 times, first {file}:1, last {file}:119997\n{whole}")],
        );
    }
}

#[test]
fn since_and_until_narrow_by_time() {
    let untimed = "job goes on\n".repeat(60_000);
    let log = format!(
        "2026-03-01T10:00:00Z job early\n{untimed}2026-03-01 13:00:00 +0100 job middle\njob sequel\n{{\"time\":1772373600000,\"msg\":\"job late\"}}\n"
    );
    let answer = ask(&log, &["job", "--since", "2026-03-01T11:00", "--until", "2026-03-01T12:00"]);
    assert_has(
        &answer,
        &[
            // They may have been written at any time from 10:00 to 12:00.
            "60000 records with no time",
            "a.log:60002 at 2026-03-01T12:00:00Z\n  job middle",
            "job sequel",
        ],
    );
    assert_has(&ask(&log, &["job", "--since", "2026-03-01T12:01"]), &["1 record", "job late"]);
    assert_has(&ask("job\n", &["job", "--since", "1h"]), &["1 record with no time"]);
    let project = Project::new(&[("a.log", "2020-03-01T10:00:00Z job\n")]);
    assert_has(
        &logs(&project, &["job", "a.log", "--since", "1h"]).stdout,
        &["No match", "is 2020-03-01T10:00:00Z"],
    );
    logs(&project, &["job", "a.log", "--until", "soon"]).fails(2, "until cannot be \"soon\"");
    logs(&project, &["job", "a.log", "--since", "1h", "--until", "2h"])
        .fails(2, "since lies after until");
}

#[test]
fn a_cursor_gets_every_group_once_and_the_lines_around_a_hit() {
    let log: String = (1..=200).map(|n| format!("ERROR {}\n", word(n))).collect();
    let next = |page: &String| {
        Some(ask(
            &log,
            &["error", "--cursor", page.split_once("Next: --cursor ")?.1.trim().trim_matches('\'')],
        ))
    };
    let pages: String = std::iter::successors(Some(ask(&log, &["error"])), next).collect();
    assert_eq!(
        pages.lines().filter_map(|line| line.strip_prefix("  ")).collect::<Vec<_>>(),
        log.lines().collect::<Vec<_>>()
    );

    let pages: String =
        std::iter::successors(Some(ask(&log, &["error", "--cursor", "a.log:9"])), next).collect();
    let numbers: Vec<usize> =
        pages.lines().filter_map(|line| line.split_once(": ")?.0.parse().ok()).collect();
    assert_eq!(numbers, (4..=200).collect::<Vec<_>>());

    let project = Project::new(&[("a.log", &log)]);
    for (cursor, cause) in [
        ("200", "past the end of 200 groups"),
        ("a.log:201", "past the end of 200 lines"),
        ("b.log:1", "which are a.log"),
        ("next", "neither"),
    ] {
        logs(&project, &["error", "a.log", "--cursor", cursor]).fails(2, cause);
    }
}

#[test]
fn only_a_frame_that_can_be_read_is_a_source() {
    let source = "one\ntwo\n";
    let project = Project::new(&[
        (".gitignore", "dist\n"),
        ("lib/my a.js", source),
        ("lib/b.js", source),
        ("index.js", source),
        ("dist/c.js", source),
    ]);
    let root = project.root.display();
    for (frame, expected) in [
        (format!("f ({root}/lib/my a.js:2:1)"), Some("lib/my a.js:2")),
        ("file:///home/ci/shop/lib/my%20a.js:1:1".into(), Some("lib/my a.js:1")),
        (r"f (C:\work\shop\lib\b.js:2:1)".into(), Some("lib/b.js:2")),
        ("f (/usr/src/app/index.js:1:1)".into(), Some("index.js:1")),
        ("f (/opt/other/index.js:1:1)".into(), None),
        ("f (/app/node_modules/x/lib/b.js:1:1)".into(), None),
        ("f (lib/b.js:3:1)".into(), None),
        ("f (dist/c.js:1:1)".into(), None),
    ] {
        project.write("a.log", format!("Error: a\n    at {frame}\n"));
        let answer = logs(&project, &["error", "a.log"]).success().stdout;
        assert_eq!(
            answer.lines().find_map(|line| line.strip_prefix("  Source: ")),
            expected,
            "{answer}"
        );
    }
}

#[test]
fn secrets_are_masked_and_match_nothing() {
    let log = "ERROR login to postgres://app:hunter2@db failed\n{\"level\":50,\"msg\":\"denied\",\"password\":\"open sesame\"}\n";
    for arguments in [&["errors"][..], &["errors", "--cursor", "a.log:1"]] {
        let answer = ask(log, arguments);
        assert!(
            answer.matches("***").count() == 2
                && !answer.contains("hunter")
                && !answer.contains("sesame"),
            "{answer}"
        );
    }
    let project = Project::new(&[("a.log", log)]);
    for guess in ["hunter2", "/app:h/", "login sesame /"] {
        assert!(!logs(&project, &[guess, "a.log"]).stdout.contains("denied"));
    }
    for guesses in [["/app:h/", "/app:x/"], ["login hunt", "login huxt"]] {
        let [right, wrong] = guesses.map(|guess| logs(&project, &[guess, "a.log"]).stdout);
        assert_eq!(right, wrong);
    }
}

#[test]
fn no_answer_depends_on_a_secret() {
    let long = |secret| format!("ERROR dump\n{}  token={secret}\n", "  line\n".repeat(450));
    let log = |secret| {
        let lines = format!(
            "WARN slow password={secret} retry\nERROR headers [\n  'Cookie',\n  '{secret}'\n]\n"
        );
        Project::new(&[("a.log", &(lines + &long(secret)))])
    };
    let projects = ["Zq7guessed", "other-value-9"].map(log);
    for arguments in [
        &[r"/password=(Zq7|\*)/"][..],
        &[r"/guessed|\*\*\* retry/"],
        &[r"/=.{3} retry/"],
        &["password=***+retry guessed"],
        &["why did guessed fail"],
        &["which line has guessed"],
        &["errors", "--cursor", "a.log:4+"],
    ] {
        let [one, other] =
            projects.each_ref().map(|it| logs(it, &[arguments, &["a.log"]].concat()).stdout);
        assert_eq!(one, other, "{arguments:?}");
    }
    assert_has(&logs(&projects[0], &[r"/=\*+ retry/", "a.log"]).stdout, &["password=*** retry"]);
}

#[test]
fn long_lines_are_cut_around_the_hit_and_text_stays_text() {
    let filler = "é filler ".repeat(200_000);
    let answer = ask(format!("start {filler}needle\u{7}\u{202e} {filler}\nneedle\n"), &["needle"]);
    assert_has(&answer, &["a.log:1\n", r"filler needle\u0007\u202e é", " ...\n", "a.log:2\n"]);
}
