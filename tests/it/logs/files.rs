//! Logs as they are stored.

use super::{ask, logs};
use crate::support::{Project, assert_has};

const LOG: &str = "INFO ready\nERROR café is closed\n    at open (a.js:1:2)\nINFO done\n";

#[test]
fn each_encoding_gives_the_same_answer() {
    let expected = ask(LOG, &["CAFÉ is closed"]);
    assert_has(&expected, &["a.log:2\n  ERROR café is closed\n      at open (a.js:1:2)\n"]);
    let windows = LOG.replace('\n', "\r\n");
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    let forms: [Vec<u8>; 9] = [
        LOG.replace('\n', "\r").into(),
        [LOG.as_bytes()[..11].to_vec(), utf16(&windows[12..], u16::to_le_bytes)].concat(),
        windows.clone().into(),
        format!("\u{feff}{LOG}").into(),
        utf16(&format!("\u{feff}{windows}"), u16::to_le_bytes),
        utf16(&format!("\u{feff}{windows}"), u16::to_be_bytes),
        utf16(&windows, u16::to_le_bytes),
        LOG.replace("ERROR", "\x1b[1;31mERROR\x1b[0m").replace("is", "\x1b[2mis\x1b[22m").into(),
        [b"\xff\xfa", &LOG.as_bytes()[2..]].concat(),
    ];
    for form in forms {
        assert_eq!(ask(form, &["CAFÉ is closed"]), expected);
    }
    assert_has(
        &ask(b"ERROR caf\xe9 is closed", &["closed"]),
        &["in 1 group, from 1 line of", "caf\u{fffd} is closed"],
    );
}

#[test]
fn a_rotated_set_is_read_oldest_first() {
    let project = Project::new(
        &["logs/app.log", "logs/app.log.1", "logs/app.log.2", "logs/app.log.10"]
            .map(|path| (path, LOG)),
    );
    project.shell("gzip logs/app.log.2 logs/app.log.10").success();
    assert_has(
        &logs(&project, &["closed", "logs"]).stdout,
        &["4 times, first logs/app.log.10.gz:2, last logs/app.log:2"],
    );
    assert_has(
        &logs(&project, &["closed", "logs", "--cursor", "logs/app.log.2.gz:2"]).stdout,
        &["2: ERROR café"],
    );
    assert_has(&logs(&project, &["closed", "logs/app.log"]).stdout, &["Not read: 3 older files"]);
}

#[test]
fn a_pipe_is_read_like_a_file() {
    let project = Project::new(&[("stdin", LOG)]);
    for query in ["café closed", "café absent"] {
        let expected = logs(&project, &[query, "stdin"]).success().stdout;
        for script in [
            "cat stdin | regraft logs \"$0\" -",
            "gzip < stdin | regraft logs \"$0\" -",
            "regraft logs \"$0\" - < stdin",
        ] {
            assert_eq!(
                project.shell(&format!("bash -c '{script}' '{query}'")).success().stdout,
                expected
            );
        }
    }
    assert_has(
        &project.shell("bash -c 'regraft logs closed <(cat stdin)'").success().stdout,
        &["1 record"],
    );
}

#[test]
fn what_cannot_be_read_is_named() {
    let project = Project::new(&[("logs/good.log", LOG), ("logs/empty.log", "")]);
    project.write("logs/core", b"\x7fELF\x02\x01\x01\0\0\0closed\0\x03\0>\0");
    project.write("old.zst", b"\x28\xb5\x2f\xfd");
    project
        .shell("(cat logs/good.log; seq 99999) | gzip | head -c 9000 > cut.gz; mkdir none")
        .success();
    logs(&project, &["closed", "logs/core"]).fails(2, "cannot read logs/core: it is binary");
    logs(&project, &["closed", "old.zst"]).fails(2, "it is a zstd archive");
    logs(&project, &["closed", "missing.log"]).fails(2, "missing.log does not exist");
    logs(&project, &["closed", "none"]).fails(2, "there is no log file in none");
    assert_has(
        &logs(&project, &["closed", "logs"]).success().stdout,
        &["1 record", "1 file (logs/core: it is binary"],
    );
    assert_has(
        &logs(&project, &["closed", "cut.gz"]).success().stdout,
        &["1 record", "cut.gz: it breaks off"],
    );
}

#[test]
fn json_escapes_match_the_text_that_they_spell() {
    let log = r#"{"level":"error","message":"no \"depot\" in Z\u00fcrich at \/srv\/a \u003cb\u003e \ud83d\ude9a"}"#;
    for query in ["Zürich", "/srv/a", "<b>", "🚚", "no \"depot\" in"] {
        assert_has(&ask(log, &[query]), &["1 record", "no \"depot\" in Zürich"]);
    }
}
