//! Where a record starts and ends: a stack trace, a failed test or a compiler's message is one.
//!
//! A line is judged by its two neighbours alone, so a search can start anywhere in a file.

use std::ops::Range;

use super::line::{Line, line_end, line_start, lines};
use super::severity::{self, Severity};
use super::time::Time;

/// A longer record is cut into several.
const MAX_LINES: usize = 400;
/// More blank lines than this part a line from the one above.
const MAX_GAP: usize = 2;
/// Test runners indent these, but each starts something new.
const BULLETS: &[&str] = &["●", "✓", "✔", "√", "✕", "✖", "✗", "×", "○", "PASS ", "FAIL "];
/// These are not indented, but go on from the line above.
const SEQUELS: &[&str] = &[
    "Caused by",
    "Emitted '",
    "Require stack:",
    "Traceback (",
    "During handling of",
    "----- Native stack",
    "-----END ",
    "+ ",
    "- ",
];
/// npm puts these before every line of one message.
const MARGINS: &[&str] = &["npm error", "npm ERR!"];

/// The record that holds the byte `at`. It starts no earlier than `floor`, which starts one.
/// Where a long one is cut does not depend on `at`, which may lie inside a secret.
pub fn around(text: &[u8], at: usize, floor: usize) -> Range<usize> {
    let hit = line_start(text, at);
    let (mut start, mut above) = (hit, 0);
    while start > floor && !starts_record(text, start) {
        start = line_start(text, start - 1);
        above += 1;
    }
    for _ in 0..above - above % MAX_LINES {
        start = line_end(text, start);
    }
    let mut lines = above % MAX_LINES + 1;
    let mut end = line_end(text, hit);
    while end < text.len() && lines < MAX_LINES && !starts_record(text, end) {
        end = line_end(text, end);
        lines += 1;
    }
    start..end
}

/// Whether its end may have been printed long after its first line: a crash has no time, and can look
/// like the rest of the record above.
pub fn may_end_in_a_crash(record: &[u8]) -> bool {
    lines(record).skip(1).map(Line::new).any(|it| {
        !it.has_prefix() && (names_exception(it.body) || it.body.starts_with(b"Traceback ("))
    })
}

/// The index of the first line that starts a record, whatever was cut off at both ends of `text`.
pub fn first_sure_start(text: &[u8]) -> Option<usize> {
    let whole_lines = &text[..line_start(text, text.len())];
    let starts = memchr::memchr_iter(b'\n', whole_lines).map(|end| end + 1);
    let mut judged = (1..).zip(starts).skip(MAX_GAP + 1);
    let is_sure = |start| line_end(text, start) < whole_lines.len() && starts_record(text, start);
    judged.find(|(_, start)| is_sure(*start)).map(|(index, _)| index)
}

fn starts_record(text: &[u8], start: usize) -> bool {
    let end = line_end(text, start);
    let line = Line::new(&text[start..end]);
    if line.is_blank() {
        return false;
    }
    let above = || line_above(text, start);
    if let Some(margin) = MARGINS.iter().find(|it| line.body.starts_with(it.as_bytes())) {
        return above().is_none_or(|above| !above.body.starts_with(margin.as_bytes()));
    }
    if line.is_json() || severity::opens_with_level(line.text()) || is_bullet(line.text()) {
        return true;
    }
    if line.has_prefix()
        && !is_indented(line)
        && !names_exception(line.body)
        && severity::declared(line.body).is_some()
    {
        return true;
    }
    let goes_on = is_indented(line)
        || line.is_frame()
        || line.is_pointer()
        || line.is_quoted_code()
        || (starts_with_any(line.body, SEQUELS) && !has_empty_field_and_time(line))
        || line.body.iter().all(|byte| b"}]),;".contains(byte))
        || Line::new(&text[end..line_end(text, end)]).is_pointer();
    !goes_on && !above().is_some_and(|above| leads_into(above, line))
}

fn line_above(text: &[u8], mut start: usize) -> Option<Line<'_>> {
    for _ in 0..=MAX_GAP {
        let end = start;
        start = line_start(text, end.checked_sub(1)?);
        let line = Line::new(&text[start..end]);
        if !line.is_blank() {
            return Some(line);
        }
    }
    None
}

fn leads_into(above: Line<'_>, line: Line<'_>) -> bool {
    if !names_exception(line.body) {
        return above.body.ends_with(b":");
    }
    // Node points at the code first, and Python ends its traceback with code.
    let is_code = above.body.starts_with(b"    ") && !above.text().starts_with(b"at ");
    above.is_pointer()
        || above.body.ends_with(b":")
        || above.text().starts_with(b"FAIL ")
        || above.text().starts_with(b"File \"")
        || (is_code && !is_bullet(above.text()))
        || (severity::opens_with_level(above.text())
            && severity::declared(above.text()) >= Some(Severity::Warning))
}

/// Where a dash stands for an empty first field, and marks no line of a diff.
fn has_empty_field_and_time(line: Line<'_>) -> bool {
    line.body.strip_prefix(b"- ").is_some_and(|rest| {
        rest.split(|byte| *byte == b' ').nth(2).is_some()
            && (Time::from_epoch(rest).is_some() || line.time(Time::now()).is_some())
    })
}

/// One space is only padding.
fn is_indented(line: Line<'_>) -> bool {
    matches!(line.body, [b'\t', ..] | [b' ', b' ' | b'\t', ..] | [b' ', b'-', b'-', b'>', ..])
}

/// A mark, or a number as in `3) title`.
fn is_bullet(text: &[u8]) -> bool {
    let digits = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    (digits > 0 && text[digits..].starts_with(b") ")) || starts_with_any(text, BULLETS)
}

/// As in `TypeError: ` and `java.io.IOException: `.
pub fn names_exception(text: &[u8]) -> bool {
    let name = text.split(|byte| matches!(byte, b':' | b' ')).next().unwrap_or_default();
    name.ends_with(b"Error") || name.ends_with(b"Exception")
}

fn starts_with_any(text: &[u8], prefixes: &[&str]) -> bool {
    let first = text.first();
    prefixes.iter().map(|it| it.as_bytes()).any(|it| it.first() == first && text.starts_with(it))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_of_a_record_leads_to_all_of_it() {
        let records = [
            "INFO started\n",
            "ERROR request failed\nTypeError: a\n    at f (a.js:1:2) {\n  code: 1\n}\n",
            "/app/a.js:1\nthrow e;\n^\n\nError: b\n    at g (a.js:1:1)\n\n",
            "Error: c\n\tat a.B.c(B.java:1)\nCaused by: d\n\t... 3 more\n",
            "  ● adds\n\n    Expected: 1\n\n    > 5 | add()\n        | ^\n\n",
            "  1) api\n      AssertionError: not equal:\n\n1 !== 2\n\n      at t (t.js:1:1)\n",
            "a.ts:1:1 - error TS1: e\n\n1 let a\n  ~~~\n\n",
            "ERROR job\nTraceback (most recent call last):\n  File \"a.py\"\n    f()\nKeyError: 1\n",
            "ERROR script\nTraceback (most recent call last):\n  File \"<string>\", line 1\nKeyError: 2\n",
            "- 1131566461 node7 session closed\n",
            "npm error code E404\nnpm error\nnpm error not found\n",
            "{\"msg\":\"a\"}\n",
            "2026-03-01 10:00:00,123 - app - INFO - settings:\n",
            "2026-03-01 10:00:00,123 - app - ERROR - gone\n",
            "2026-03-01T10:00:00.123Z - tick\n",
            " FAIL  a.test.js > adds\nAssertionError: e\n\n- Expected\n\n ❯ a.test.js:2:4\n",
            "     INFO padded",
        ];
        let (text, mut start) = (records.concat(), 0);
        for record in records {
            for at in start..start + record.len() {
                assert_eq!(&text[around(text.as_bytes(), at, 0)], record);
            }
            start += record.len();
        }
    }
}
