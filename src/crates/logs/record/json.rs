//! Reads the fields of a JSON line in one pass, with no allocation. A line that was cut still
//! gives the fields before the cut.

use std::borrow::Cow;

use memchr::{memchr, memchr2};
use regraft_base::escapes;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Level,
    Time,
    Message,
    /// Tells one outcome from another, as a status does.
    Code,
    Stack,
    /// The same on every line of a process.
    Origin,
    Other,
}

/// A scalar at any depth, under the nearest key.
#[derive(Clone, Copy, Debug)]
pub struct Field<'a> {
    pub key: &'a [u8],
    /// Without its quotes, and still escaped.
    pub value: &'a [u8],
    /// How many objects it is in.
    pub depth: usize,
}

impl<'a> Field<'a> {
    /// Knows the keys of journald, GELF, pino, Serilog, Monolog, MongoDB and OpenTelemetry.
    pub fn role(&self) -> Role {
        match self.key {
            b"level" | b"Level" | b"lvl" | b"log.level" | b"@l" | b"@level" | b"PRIORITY" => {
                Role::Level
            }
            b"levelname" | b"level_name" | b"levelName" | b"loglevel" | b"log_level" => Role::Level,
            b"logLevel" | b"LogLevel" | b"severity" | b"error_severity" => Role::Level,
            b"severity_text" | b"severityText" | b"SeverityText" => Role::Level,
            // MongoDB's.
            b"s" if matches!(self.value, [b'D' | b'I' | b'W' | b'E' | b'F']) => Role::Level,
            key if is_time_key(key) => Role::Time,
            b"msg" | b"message" | b"Message" | b"MESSAGE" | b"short_message" | b"@m" | b"@mt" => {
                Role::Message
            }
            b"@message" | b"textPayload" | b"log" | b"event" | b"err" | b"error" | b"cause" => {
                Role::Message
            }
            b"status" | b"statusCode" | b"status_code" | b"code" | b"reason" | b"type" => {
                Role::Code
            }
            b"stack" | b"stacktrace" | b"stack_trace" | b"stackTrace" | b"error.stack_trace" => {
                Role::Stack
            }
            b"exception" | b"Exception" | b"@x" | b"exc_info" | b"full_message" => Role::Stack,
            b"pid" | b"hostname" | b"v" => Role::Origin,
            // What journald adds to each record.
            [b'_', b'_' | b'A'..=b'Z', ..] | b"SYSLOG_FACILITY" => Role::Origin,
            _ => Role::Other,
        }
    }

    /// For a record that has no [`Role::Time`] at its top, and its message at this depth.
    pub fn may_be_own_time(&self, depth_of_message: usize) -> bool {
        match self.key {
            b"$date" | b"epochSecond" => self.depth == 2,
            b"date" | b"startTime" | b"start_time" | b"StartUTC" | b"t" => self.depth == 1,
            key => depth_of_message > 1 && is_time_key(key),
        }
    }

    pub fn text(&self) -> Cow<'a, str> {
        let raw = String::from_utf8_lossy(self.value);
        if !raw.contains('\\') {
            return raw;
        }
        let Ok(text) = serde_json::from_str::<String>(&format!("\"{raw}\"")) else { return raw };
        let mut bytes = text.into_bytes();
        let length = escapes::strip(&mut bytes);
        String::from_utf8_lossy(&bytes[..length]).into_owned().into()
    }
}

#[rustfmt::skip]
pub fn is_time_key(key: &[u8]) -> bool {
    matches!(
        key,
        b"time" | b"Time" | b"timestamp" | b"Timestamp" | b"timeStamp" | b"@timestamp" | b"ts" | b"@t"
            | b"datetime" | b"dateTime" | b"asctime" | b"timeMillis" | b"timeUnixNano" | b"time_local"
            | b"time_iso8601" | b"__REALTIME_TIMESTAMP"
    )
}

pub fn is_object(text: &[u8]) -> bool {
    text.strip_prefix(b"{").is_some_and(|rest| rest.trim_ascii_start().starts_with(b"\""))
}

pub fn fields(mut rest: &[u8]) -> impl Iterator<Item = Field<'_>> {
    let (mut key, mut depth): (&[u8], usize) = (b"", 0);
    std::iter::from_fn(move || {
        loop {
            while is_punctuation(*rest.first()?) {
                depth =
                    (depth + usize::from(rest[0] == b'{')).saturating_sub((rest[0] == b'}').into());
                rest = &rest[1..];
            }
            let Some(quoted) = rest.strip_prefix(b"\"") else {
                let length = rest.iter().take_while(|byte| !is_punctuation(**byte)).count();
                return Some(Field { key, value: rest.split_off(..length)?, depth });
            };
            let value = &quoted[..string_length(quoted)];
            rest = quoted.get(value.len() + 1..).unwrap_or_default().trim_ascii_start();
            if !rest.starts_with(b":") {
                return Some(Field { key, value, depth });
            }
            key = value;
        }
    })
}

/// The first frame of a stack whose line ends are still escaped.
pub fn first_frame(stack: &[u8]) -> &[u8] {
    let frames = memchr::memmem::find(stack, b"\\n ").map_or(&[][..], |at| &stack[at + 2..]);
    &frames[..memchr(b'\\', frames).unwrap_or(frames.len())]
}

fn is_punctuation(byte: u8) -> bool {
    matches!(byte, b'{' | b'}' | b'[' | b']' | b',' | b':' | b' ' | b'\t' | b'\r')
}

fn string_length(text: &[u8]) -> usize {
    let mut at = 0;
    while let Some(found) = text.get(at..).and_then(|rest| memchr2(b'"', b'\\', rest)) {
        if text[at + found] == b'"' {
            return at + found;
        }
        at += found + 2;
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flattens_a_line_up_to_its_cut() {
        let line = br#"{"a": 1,"err":{"msg":"x \"y\": \u00e9","at":[true,"z"]},"cut":"ab\"#;
        let pair = |field: Field<'_>| format!("{}={}", field.key.escape_ascii(), field.text());
        let pairs: Vec<_> = fields(line).map(pair).collect();
        assert_eq!(pairs, ["a=1", "msg=x \"y\": é", "at=true", "at=z", "cut=ab\\"]);
    }
}
