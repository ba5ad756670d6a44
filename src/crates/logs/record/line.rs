//! One line, without what a CI runner, a container or syslog put before it.

use memchr::{memchr, memrchr};

use super::json::{self, Role};
use super::time::{Stamper, Time, strip_stamp};

const MAX_TAG_BYTES: usize = 64;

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

    /// `written` is when the file was last changed.
    pub fn time(&self, written: Time) -> Option<Time> {
        if !self.is_json() || self.has_prefix() {
            let time = Time::in_line(self.raw, written);
            if time.is_some() || !self.is_json() {
                return time;
            }
        }
        let field = json::fields(self.body).find(|field| field.role() == Role::Time)?;
        Time::from_epoch(field.value).or_else(|| Time::in_line(field.value, written))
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
}
