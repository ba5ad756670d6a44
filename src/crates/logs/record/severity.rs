//! How bad a record is: by the level that it declares, or else by its words.

use std::sync::LazyLock;

use regex::bytes::Regex;
use serde::Serialize;

use super::json::{self, Role};
use super::line::{Line, lines};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Info,
    Warning,
    Error,
    Fatal,
}

/// In lower case, a record of a failure holds one of these. A search for failures starts here.
#[rustfmt::skip]
const FAILURE_MARKS: &[&str] = &[
    "error", "err!", "[err]", " err ", "fail", "fatal", "panic", "exception", "crit", "severe",
    "emerg", "traceback", "unhandled", "uncaught", "crash", "abort", "killed", "segmentation fault",
    "out of memory", "cannot ", "could not ", "unable to ", "not found", "no such file", "denied",
    "refused", "timed out", "econn", "etimedout", "not ok ", "●", "✕", "✖", "✗",
    "code\":5", "status\":5", "status=5", "1.0\" 5", "1.1\" 5", "2.0\" 5",
    "exit code", "exit status", "exited with code", ": *** [",
];
/// A JSON record whose level is a failure's, and no word, holds one of these. The keys `level`,
/// `priority` and `short_message` lack their starts, which are common, and would slow the search.
#[rustfmt::skip]
const LEVEL_MARKS: &[&str] = &[
    "vel\":5", "vel\":6", "vel\": 5", "vel\": 6", "vel\":\"alert",
    "riority\"", "hort_message", "\"s\":\"e\"", "\"s\":\"f\"",
];
const WARNING_MARKS: &[&str] = &["warn", "deprecat"];

/// A level stands among this many first words of a line.
const LEVEL_WORDS: usize = 4;
/// Of a record that declares its level. Any other may be a whole program's indented output.
const MAX_JUDGED_BYTES: usize = 2048;
const PASSED: &[&str] = &["✓", "✔", "√", "PASS ", "ok "];

pub static FAILURE: LazyLock<Regex> = LazyLock::new(|| {
    let marks: Vec<_> =
        FAILURE_MARKS.iter().chain(LEVEL_MARKS).map(|mark| regex::escape(mark)).collect();
    Regex::new(&marks.join("|")).expect("the marks are escaped")
});

impl Severity {
    /// `lower` is `record` in lower case.
    pub fn of(record: &[u8], lower: &[u8]) -> Self {
        let head = Line::new(lines(record).next().unwrap_or_default());
        let level = if head.is_json() {
            let mut levels = json::fields(head.body).filter(|field| field.role() == Role::Level);
            let is_gelf = || json::fields(head.body).any(|field| field.key == b"short_message");
            levels.find_map(|field| match field.value {
                [digit @ b'0'..=b'7'] if field.key == b"PRIORITY" || is_gelf() => {
                    Some(Self::of_syslog(digit - b'0'))
                }
                [letter] if field.key == b"s" => Some(Self::lettered(*letter)),
                b"alert" | b"ALERT" => Some(Self::Fatal),
                value => Self::numbered(value).or(Self::named(value)),
            })
        } else if PASSED.iter().any(|mark| head.text().starts_with(mark.as_bytes())) {
            return Self::Info;
        } else {
            declared(head.text())
        };
        let holds = |mark: &&str| memchr::memmem::find(lower, mark.as_bytes()).is_some();
        match level {
            // Programs report failures at the info level too.
            Some(Self::Info) if tells_of_failure(&lower[..lower.len().min(MAX_JUDGED_BYTES)]) => {
                Self::Warning
            }
            Some(level) => level,
            None if tells_of_failure(lower) && !head.text().starts_with("● Console".as_bytes()) => {
                Self::Error
            }
            None if WARNING_MARKS.iter().any(holds) => Self::Warning,
            None => Self::Info,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Info => "info",
            Self::Warning => "warning",
            Self::Error => "error",
            Self::Fatal => "fatal",
        }
    }

    fn named(word: &[u8]) -> Option<Self> {
        let mut buffer = [0; "information".len()];
        let lower = buffer.get_mut(..word.len())?;
        lower.copy_from_slice(word);
        lower.make_ascii_lowercase();
        Some(match &*lower {
            b"trace" | b"debug" | b"verbose" | b"silly" | b"http" | b"info" | b"information"
            | b"notice" => Self::Info,
            b"warn" | b"warning" => Self::Warning,
            b"err" | b"error" | b"severe" => Self::Error,
            b"fatal" | b"crit" | b"critical" | b"panic" | b"emerg" | b"emergency" => Self::Fatal,
            _ => return None,
        })
    }

    /// The levels of journald and GELF.
    fn of_syslog(level: u8) -> Self {
        match level {
            0..=2 => Self::Fatal,
            3 => Self::Error,
            4 => Self::Warning,
            _ => Self::Info,
        }
    }

    fn lettered(level: u8) -> Self {
        match level {
            b'F' => Self::Fatal,
            b'E' => Self::Error,
            b'W' => Self::Warning,
            _ => Self::Info,
        }
    }

    /// The levels of pino and Bunyan.
    fn numbered(value: &[u8]) -> Option<Self> {
        match value {
            [b'1'..=b'3', b'0'..=b'9'] => Some(Self::Info),
            [b'4', b'0'..=b'9'] => Some(Self::Warning),
            [b'5', b'0'..=b'9'] => Some(Self::Error),
            [b'6', b'0'..=b'9'] => Some(Self::Fatal),
            _ => None,
        }
    }
}

/// A level among a line's first words. In prose it must stand out, as in `ERROR`, `[error]`,
/// `error:` or `level=error`.
pub fn declared(text: &[u8]) -> Option<Severity> {
    let is_npm = text.starts_with(b"npm ");
    let words = text
        .split(|byte| matches!(byte, b' ' | b'\t'))
        .filter(|word| !matches!(word, [] | [b'-' | b'|']));
    words.take(LEVEL_WORDS).enumerate().find_map(|(index, word)| {
        let name = letters(word.strip_prefix(b"level=").unwrap_or(word));
        let is_first = index == usize::from(is_npm);
        let stands_out = name.len() < word.len() || name.iter().all(u8::is_ascii_uppercase);
        let is_protocol = name.eq_ignore_ascii_case(b"http") && !is_npm;
        if (is_first || stands_out) && !is_protocol { Severity::named(name) } else { None }
    })
}

/// As a logger writes it, and no exception or property does: `ERROR` or `[error]`.
pub fn opens_with_level(text: &[u8]) -> bool {
    let word = text.split(|byte| matches!(byte, b' ' | b'\t')).next().unwrap_or_default();
    let name = letters(word);
    (word.starts_with(b"[") || name.iter().all(u8::is_ascii_uppercase))
        && Severity::named(name).is_some()
}

fn letters(mut word: &[u8]) -> &[u8] {
    while let [b'[' | b'<' | b'(' | b'#' | b'"', rest @ ..]
    | [rest @ .., b']' | b'>' | b')' | b':' | b'!' | b'"'] = word
    {
        word = rest;
    }
    word
}

/// Whether lower-case text has a failure mark that is no level, not denied and not part of a name.
fn tells_of_failure(lower: &[u8]) -> bool {
    FAILURE.find_iter(lower).any(|mark| {
        let (before, after) = (&lower[..mark.start()], &lower[mark.end()..]);
        if LEVEL_MARKS.iter().any(|it| it.as_bytes() == mark.as_bytes()) {
            return false;
        }
        if !mark.as_bytes().last().is_some_and(u8::is_ascii_alphabetic) {
            return true;
        }
        let (ending, after) =
            after.split_at(after.iter().take_while(|byte| byte.is_ascii_alphabetic()).count());
        let is_word = mark.as_bytes() == b"econn"
            || matches!(ending, b"" | b"s" | b"ed" | b"ing" | b"ure" | b"ures" | b"ked");
        let is_name = matches!(before, [.., b'/' | b'-' | b'_'] | [.., b'p', b'i', b'p', b'e'])
            || matches!(after, [b'/' | b'@', ..] | [b'-' | b'.' | b'_', b'a'..=b'z', ..]);
        let value = after.iter().position(|byte| !b"\":= ".contains(byte)).map(|at| &after[at..]);
        let is_denied =
            [&b" 0 "[..], b"(0 ", b"no ", b"without "].iter().any(|it| before.ends_with(it))
                || before == b"0 "
                || value.is_some_and(|value| {
                    matches!(
                        value,
                        [b'0'] | [b'0', b' ' | b',' | b'.' | b')' | b'}' | b'\r' | b'\n', ..]
                    ) || value.starts_with(b"null")
                        || value.starts_with(b"false")
                });
        is_word && !is_name && !is_denied
    })
}

#[cfg(test)]
mod tests {
    use super::Severity::*;
    use super::*;

    #[test]
    fn goes_by_the_level_and_then_by_the_words() {
        for (record, expected) in [
            ("2026-03-01 14:30:05 [main] FATAL out of disk", Fatal),
            ("{\"level\":50,\"msg\":\"rolled back\"}", Error),
            ("{\"severity\":\"WARNING\",\"msg\":\"an error\"}", Warning),
            (r#"{"PRIORITY":"3","MESSAGE":"the queue is full"}"#, Error),
            (r#"{"PRIORITY":"6","MESSAGE":"started"}"#, Info),
            (r#"{"version":"1.1","level":2,"short_message":"no disk"}"#, Fatal),
            (r#"{"version":"1.1","level":6,"short_message":"started"}"#, Info),
            (r#"{"level":3,"msg":"started","priority":1}"#, Info),
            (r#"{"level":400,"level_name":"ERROR","message":"stuck"}"#, Error),
            (r#"{"t":{"$date":"2026-03-01T14:30:05Z"},"s":"E","msg":"stuck"}"#, Error),
            ("ts=1 level=error msg=a", Error),
            ("npm warn deprecated a@1: it fails", Warning),
            ("INFO the job failed", Warning),
            ("TypeError: a is not a function", Error),
            ("sh: 1: rollup: not found", Error),
            ("::1 - - \"GET / HTTP/1.1\" 503 12", Error),
            ("(node:1) DeprecationWarning: a", Warning),
            ("2026-03-01 14:30:05,123 - app - db - CRITICAL - a", Fatal),
            ("process exited with code 137", Error),
            ("set -o pipefail, and exit code 0.", Info),
            ("  ✓ reports an error", Info),
            ("Found 0 errors, failed: 0", Info),
            ("added http-errors, lib/error.js and a failover for the description", Info),
        ] {
            let lower = record.to_ascii_lowercase();
            assert_eq!(Severity::of(record.as_bytes(), lower.as_bytes()), expected, "{record}");
        }
    }
}
