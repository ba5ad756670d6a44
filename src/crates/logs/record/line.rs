//! One line, without what a CI runner, a container or syslog put before it.

use memchr::{memchr, memrchr};

use super::bounds::names_exception;
use super::json::{self, Field, Role};
use super::severity;
use super::stamp::{Stamper, strip_stamp};
use super::time::{LOCAL_ZONE, Time};

const MAX_TAG_BYTES: usize = 64;
/// How far into a line its timestamp may start, not counting a prefix that is known.
const MAX_STAMP_OFFSET: usize = 80;

#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    raw: &'a [u8],
    /// The service or task that wrote it, where several share a log.
    pub source: &'a [u8],
    /// What the program wrote after the time, with its indent.
    pub body: &'a [u8],
}

impl<'a> Line<'a> {
    pub fn new(raw: &'a [u8]) -> Self {
        let mut raw = raw.trim_ascii_end();
        while let [0, rest @ ..] = raw {
            raw = rest;
        }
        let mut body = strip_step(raw).unwrap_or(raw);
        let mut source: &[u8] = b"";
        loop {
            if let Some((rest, stamper)) = strip_stamp(body) {
                let rest = rest.strip_prefix(b" ").unwrap_or(rest);
                body = match stamper {
                    Stamper::Program => rest.strip_prefix(b"- ").unwrap_or(strip_stream(rest)),
                    Stamper::Runner => strip_stream(rest),
                    Stamper::Syslog => strip_syslog_tag(rest),
                };
            } else if source.is_empty()
                && let Some(rest) = strip_source(body)
            {
                (source, body) = body.split_at(body.len() - rest.len());
            } else {
                return Self { raw, source, body };
            }
        }
    }

    pub fn has_prefix(&self) -> bool {
        self.body.len() < self.raw.len()
    }

    pub fn text(&self) -> &'a [u8] {
        self.body.trim_ascii_start()
    }

    /// The text, without the words that introduce a nested error.
    pub fn cause(&self) -> &'a [u8] {
        let text = self.text();
        text.strip_prefix(b"[cause]: ")
            .or_else(|| text.strip_prefix(b"Caused by: "))
            .unwrap_or(text)
    }

    pub fn is_blank(&self) -> bool {
        self.body.is_empty()
    }

    pub fn is_json(&self) -> bool {
        json::is_object(self.body)
    }

    /// A line of a stack trace.
    pub fn is_frame(&self) -> bool {
        let text = self.text();
        let is_native = || {
            let digits = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
            digits > 0 && text[digits..].starts_with(b": 0x")
        };
        let is_vitests =
            || text.starts_with("❯ ".as_bytes()) && text.last().is_some_and(u8::is_ascii_digit);
        text.starts_with(b"at ") || text.starts_with(b"File \"") || is_native() || is_vitests()
    }

    /// A line of `^` or `~` that points into the one above.
    pub fn is_pointer(&self) -> bool {
        matches!(self.body.last(), Some(b'^' | b'~'))
            && self.body.iter().all(|byte| matches!(byte, b'^' | b'~' | b' ' | b'\t' | b'|'))
    }

    /// Source code behind its line number, as in `> 5 | code`.
    pub fn is_quoted_code(&self) -> bool {
        let is_margin = |byte: &&u8| matches!(byte, b' ' | b'>' | b'0'..=b'9');
        let margin = self.body.iter().take_while(is_margin).count();
        margin > 1 && self.body.get(margin) == Some(&b'|')
    }

    /// When it was written, if it says so. `written` is when the file was last changed.
    pub fn time(&self, written: Time) -> Option<Time> {
        let prefix = self.raw.len() - self.body.len();
        let end =
            if self.is_json() { prefix } else { self.raw.len().min(prefix + MAX_STAMP_OFFSET) };
        let is_word_start = |at: &usize| *at == 0 || !self.raw[at - 1].is_ascii_alphanumeric();
        let mut starts = (0..end).filter(is_word_start);
        let first = starts
            .find_map(|at| Some((at, Time::at_start(&self.raw[at..], written, &LOCAL_ZONE)?)));
        match first {
            Some((at, time))
                if at < prefix
                    || (!self.is_part_of_a_trace()
                        && introduces_a_stamp(&self.raw[prefix..at])) =>
            {
                Some(time)
            }
            _ if self.is_json() => self.time_in_fields(written),
            _ => None,
        }
    }

    fn is_part_of_a_trace(&self) -> bool {
        self.body.starts_with(b"  ")
            || self.body.starts_with(b"\t")
            || names_exception(self.cause())
    }

    /// A field deeper than the message is about something that the record holds.
    fn time_in_fields(&self, written: Time) -> Option<Time> {
        let fields = || json::fields(self.body);
        let time_of = |field: Field<'_>| {
            Time::from_epoch(field.value)
                .or_else(|| Time::at_start(field.value, written, &LOCAL_ZONE))
        };
        let mut own = fields().filter(|it| it.role() == Role::Time && it.depth == 1);
        own.find_map(time_of).or_else(|| {
            let depth = fields().find(|it| it.role() == Role::Message).map_or(1, |it| it.depth);
            fields().filter(|it| it.may_be_own_time(depth)).find_map(time_of)
        })
    }
}

/// Whether a time after this text is the line's own, and not one that its message speaks of, as in
/// `it expired at` or `  createdAt:`.
fn introduces_a_stamp(text: &[u8]) -> bool {
    let text = text.strip_suffix(b"\"").or(text.strip_suffix(b"'")).unwrap_or(text);
    let last = text.trim_ascii_end().rsplit(|byte| *byte == b' ').next().unwrap_or_default();
    match last {
        [key @ .., b'='] => json::is_time_key(key) || key == b"t",
        [b'a'..=b'z' | b'A'..=b'Z', .., b'a'..=b'z', b':'] | [b'a'..=b'z', .., b'a'..=b'z'] => {
            last == text.trim_ascii() && severity::declared(last).is_some()
        }
        [.., b'/' | b'\\' | b'_'] | [.., b'a'..=b'z', b'-' | b'.'] => false,
        _ => {
            let is_word = |word: &&[u8]| word.len() > 1 && word.iter().all(u8::is_ascii_lowercase);
            // A level and a logger, or a user, may stand before it. A sentence does not.
            let words = text.split(|byte| *byte == b' ').filter(is_word);
            words.filter(|word| severity::declared(word).is_none()).count() < 2
        }
    }
}

/// Compose's `web-1  | `, and Turborepo's `web:build: `.
fn strip_source(line: &[u8]) -> Option<&[u8]> {
    let is_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"-_.@/:".contains(byte);
    line.first().filter(|byte| byte.is_ascii_lowercase() || **byte == b'@')?;
    let (name, rest) = line.split_at(line.iter().take(MAX_TAG_BYTES).take_while(is_name).count());
    let rest = match name {
        [.., b'0'..=b'9'] => rest.strip_prefix(b" ")?.trim_ascii_start().strip_prefix(b"|")?,
        [task @ .., b':'] if !task.contains(&b'.') && matches!(rest, [] | [b' ', ..]) => task
            .get(memchr(b':', task)? + 1)
            .filter(|byte| byte.is_ascii_lowercase())
            .and(Some(rest))?,
        _ => return None,
    };
    Some(rest.strip_prefix(b" ").unwrap_or(rest))
}

/// The job and the step that `gh run view --log` puts before the time.
fn strip_step(line: &[u8]) -> Option<&[u8]> {
    line.first().filter(|byte| byte.is_ascii_alphabetic())?;
    let second_tab =
        memchr::memchr_iter(b'\t', &line[..line.len().min(4 * MAX_TAG_BYTES)]).nth(1)?;
    Some(&line[second_tab + 1..])
        .filter(|rest| matches!(strip_stamp(rest), Some((_, Stamper::Runner))))
}

/// Kubernetes's `stderr F `.
fn strip_stream(text: &[u8]) -> &[u8] {
    let rest = text.strip_prefix(b"stdout F").or_else(|| text.strip_prefix(b"stderr F"));
    rest.map_or(text, |rest| rest.strip_prefix(b" ").unwrap_or(rest))
}

/// Syslog's `host app[41]: `.
fn strip_syslog_tag(text: &[u8]) -> &[u8] {
    match memchr(b':', &text[..text.len().min(MAX_TAG_BYTES)]) {
        Some(colon) if text[..colon].ends_with(b"]") => text.get(colon + 2..).unwrap_or_default(),
        _ => text,
    }
}

pub fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut start = 0;
    std::iter::from_fn(move || {
        let line = text.get(start..line_end(text, start)).filter(|line| !line.is_empty())?;
        start += line.len();
        Some(line)
    })
}

pub fn line_start(text: &[u8], at: usize) -> usize {
    memrchr(b'\n', &text[..at]).map_or(0, |end| end + 1)
}

/// Just past the line feed.
pub fn line_end(text: &[u8], at: usize) -> usize {
    memchr(b'\n', &text[at..]).map_or(text.len(), |end| at + end + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_prefix_goes_and_the_indent_stays() {
        for prefix in [
            "",
            "2026-03-01T14:30:05.1234567Z ",
            "[14:30:05] ",
            "2026-03-01 14:30:05,123 - ",
            "test\tRun it\t2026-03-01T14:30:05.1234567Z @shop/web:test:unit: ",
            "web-1  | 2026-03-01 14:30:05 +01:00: ",
            "2026-03-01T14:30:05Z stderr F ",
            "Mar  1 14:30:05 host app[41]: ",
        ] {
            let raw = format!("{prefix}    at f (a.js:1:2)\r\n");
            assert_eq!(Line::new(raw.as_bytes()).body, b"    at f (a.js:1:2)", "{prefix}");
        }
    }

    #[test]
    fn has_only_its_own_time() {
        let time = |line: &str| {
            let line =
                line.replace("$T", "2026-03-01T14:30:05Z").replace("$OLD", "2020-01-01T00:00:00Z");
            Line::new(line.as_bytes()).time(Time::now()).map(|it| it.to_string())
        };
        for line in [
            "$T it expired at $OLD",
            "INFO time=\"$T\" a",
            "info: $T a",
            "[Nest] 41  - $T LOG a",
            "10.0.0.1 - bob [01/Mar/2026:15:30:05 +0100] \"GET /\"",
            "web:build: $T a",
            r#"{"time":12,"order":{"timestamp":"$OLD"},"msg":"a","datetime":"$T"}"#,
            r#"{"t":{"$date":"$T"},"s":"I","msg":"a"}"#,
            r#"{"text":"a","record":{"message":"a","time":{"timestamp":1772375405.2}}}"#,
            r#"{"__REALTIME_TIMESTAMP":"1772375405000000","MESSAGE":"a"}"#,
        ] {
            assert_eq!(time(line).as_deref(), Some("2026-03-01T14:30:05Z"), "{line}");
        }
        for line in [
            "Error: the certificate expired at $OLD",
            "RangeError: $OLD is too early",
            "  createdAt: $OLD,",
            "ERROR late due=$OLD",
            "Error: license expired ($OLD)",
            "cannot open /backups/$OLD.json",
            "the license has expired ($OLD)",
            "  path: '/backups/$OLD.json'",
            r#"{"msg":"a","order":{"timestamp":"$OLD"}}"#,
        ] {
            assert_eq!(time(line), None, "{line}");
        }
    }
}
