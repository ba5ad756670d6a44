//! Spells out what a JSON line has escaped without need, so that a query finds it.
//!
//! ```text
//! {"msg":"Z\u00fcrich\/west"}     {"msg":"Zürich/west"}
//! {"MESSAGE":[27,91,109,104,105]}     {"MESSAGE":"hi"}      as journald writes a line with colours
//! ```

use memchr::{memchr, memmem};
use regraft_base::escapes;

use crate::record::{Line, line_end, line_start};

const ESCAPE_BYTES: usize = r"\u0000".len();
const JOURNALD_BYTES: &[u8] = b"\"MESSAGE\":[";

/// Works in place and returns the new length.
pub fn unescape_json(text: &mut [u8]) -> usize {
    let (mut read, mut written, mut copied, mut plain) = (0, 0, 0, Vec::new());
    let is_journald = Line::new(&text[..line_end(text, 0)]).is_json()
        && memmem::find(&text[..text.len().min(4 << 10)], b"\"__CURSOR\"").is_some();
    let next =
        |rest: &[u8]| if is_journald { (!rest.is_empty()).then_some(0) } else { next_escape(rest) };
    while let Some(found) = next(&text[read..]) {
        let line = read + line_start(&text[read..], found)..line_end(text, read + found);
        read = line.end;
        if !Line::new(&text[line.clone()]).is_json() {
            continue;
        }
        plain.clear();
        let quoted = with_quoted_message(&text[line.clone()]);
        spell_out(quoted.as_deref().unwrap_or(&text[line.clone()]), &mut plain);
        if plain.len() < line.len() {
            text.copy_within(copied..line.start, written);
            written += line.start - copied;
            text[written..written + plain.len()].copy_from_slice(&plain);
            (written, copied) = (written + plain.len(), line.end);
        }
    }
    if copied > written {
        text.copy_within(copied.., written);
    }
    written + text.len() - copied
}

fn next_escape(text: &[u8]) -> Option<usize> {
    memchr::memchr_iter(b'\\', text).find(|at| matches!(text.get(at + 1), Some(b'u' | b'/')))
}

fn with_quoted_message(line: &[u8]) -> Option<Vec<u8>> {
    let start = memmem::find(line, JOURNALD_BYTES)? + JOURNALD_BYTES.len() - 1;
    let end = start + memchr(b']', &line[start..])? + 1;
    let mut bytes: Vec<u8> = serde_json::from_slice(&line[start..end]).ok()?;
    let length = escapes::strip(&mut bytes);
    let message = serde_json::to_vec(&String::from_utf8_lossy(&bytes[..length])).ok()?;
    Some([&line[..start], &message, &line[end..]].concat())
}

/// The result is the same JSON, since quotes, backslashes and control characters stay escaped.
fn spell_out(mut line: &[u8], out: &mut Vec<u8>) {
    while let Some(at) = memchr(b'\\', line) {
        out.extend(&line[..at]);
        line = &line[at..];
        // A character may take two escapes.
        let escapes =
            line.as_chunks::<ESCAPE_BYTES>().0.iter().take_while(|it| it.starts_with(br"\u"));
        let length = (escapes.count() * ESCAPE_BYTES).max(2).min(line.len());
        let (escaped, rest) = line.split_at(length);
        let meant = serde_json::from_slice::<String>(&[b"\"", escaped, b"\""].concat());
        match meant.and_then(|text| serde_json::to_vec(&text)) {
            Ok(shortest) => out.extend(&shortest[1..shortest.len() - 1]),
            Err(_) => out.extend(escaped),
        }
        line = rest;
    }
    out.extend(line);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn changes_only_what_json_need_not_escape() {
        for (given, expected) in [
            (r#"{"a":"Z\u00fcrich\/x \ud83d\udd25 \u003c"}"#, r#"{"a":"Zürich/x 🔥 <"}"#),
            (r#"{"a":"C:\\users \u0022\u000a\u00e9 \ud83d"}"#, r#"{"a":"C:\\users \"\né \ud83d"}"#),
            (r"no JSON: C:\u00e9\/", r"no JSON: C:\u00e9\/"),
            (
                r#"{"__CURSOR":"s","MESSAGE":[27,91,109,104,105]}"#,
                r#"{"__CURSOR":"s","MESSAGE":"hi"}"#,
            ),
        ] {
            let mut text = format!("{given}\nbetween\n{given}\nlast").into_bytes();
            let length = unescape_json(&mut text);
            assert_eq!(
                str::from_utf8(&text[..length]).unwrap(),
                format!("{expected}\nbetween\n{expected}\nlast")
            );
        }
    }
}
