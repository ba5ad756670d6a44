//! Private keys, whatever quotes, escapes or comment marks stand between their lines.
//!
//! ```text
//! const key = '-----BEGIN PRIVATE KEY-----\n' +
//!   '***\n' +
//!   '-----END PRIVATE KEY-----';
//! ```

use std::ops::Range;
use std::sync::LazyLock;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use memchr::memmem;
use regex::bytes::Regex;

use super::compile;
use super::spans::Spans;

/// Of PEM, OpenSSH, PGP, SSH2 and PuTTY.
const HEADING: &str = r"PRIVATE KEY(?: BLOCK)? ?-{4,5}|Private-Lines: \d+";
/// How the base64 of a key starts: PKCS #8, PKCS #1, three kinds of elliptic curve, and OpenSSH.
const BARE_KEY: &str = concat!(
    r"MII[\w+/]{3}IBA(?:DAN|AK)|MIGHAgEAMBMG|MHcCAQEE",
    r"|MC4CAQAwBQYDK2V|b3BlbnNzaC1rZXktdjE",
);
/// `-----BEGIN ` in base64 once more, as Kubernetes and CI variables hold a key.
const ENCODED_HEADING: &str = "LS0tLS1CRUdJTi";
/// A shorter run may be a name: `HEADING + base64Body + FOOTER`.
const MIN_LINE_BYTES: usize = 40;
/// Headers such as `DEK-Info`, or the time that a logger puts before each line.
const MAX_GAP_BYTES: usize = 200;

pub fn find(text: &[u8], spans: &mut Spans) {
    static START: LazyLock<Regex> = LazyLock::new(|| compile(&start_pattern()));
    let mut from = 0;
    while let Some(start) = START.find_at(text, from) {
        let (before, found) = (&text[..start.start()], start.as_bytes());
        let is_heading = found.contains(&b' ');
        let is_key = if is_heading {
            let label = &before[before.len().saturating_sub("END ENCRYPTED ".len())..];
            memmem::find(label, b"END ").is_none()
        } else {
            found != ENCODED_HEADING.as_bytes() || decodes_to_key(&text[start.start()..])
        };
        from = start.end();
        if is_key {
            let body = if is_heading { start.end() } else { start.start() };
            from = from.max(add_body(text, body, is_heading, spans));
        }
    }
}

/// A pattern that [`find`] needs a match of.
pub fn start_pattern() -> String {
    format!("{HEADING}|{BARE_KEY}|{ENCODED_HEADING}")
}

/// Lines that may be the middle of a key.
pub fn find_lone_lines(text: &[u8], spans: &mut Spans) {
    let mut previous_end = None;
    for run in runs(text, 0) {
        let is_last = previous_end.is_some_and(|end| is_glue(&text[end..run.start]))
            && ends_key(&text[run.end..]);
        let is_line = (60..=78).contains(&run.len());
        previous_end = is_line.then_some(run.end);
        if is_line || is_last {
            spans.add(run);
        }
    }
}

fn decodes_to_key(text: &[u8]) -> bool {
    let heading = text.get(..44).and_then(|it| BASE64_STANDARD.decode(it).ok());
    heading.is_some_and(|it| memmem::find(&it, b"PRIVATE").is_some())
}

/// Returns where the key ends.
fn add_body(text: &[u8], start: usize, has_heading: bool, spans: &mut Spans) -> usize {
    let (mut end, mut has_begun) = (start, false);
    let mut short: Vec<Range<usize>> = Vec::new();
    for run in runs(text, start) {
        let gap = &text[end..run.start];
        let is_over = memmem::find(gap, b"--END").or(memmem::find(gap, b"-- END")).is_some();
        if gap.len() > MAX_GAP_BYTES || is_over || !(has_heading || is_glue(gap)) {
            break;
        }
        let is_padded = text[run.end - 1] == b'=' && run.len() % 4 == 0 && is_glue(gap);
        let is_long = run.len() >= MIN_LINE_BYTES;
        // A last line is short. So is any piece of a line that JSON has cut with `\/`.
        let is_last = has_begun && (ends_key(&text[run.end..]) || is_padded);
        let is_same_string = has_begun && gap.iter().all(|byte| b"\\nr".contains(byte));
        let is_next_line =
            matches!(gap, b"\n" | b"\r\n") && matches!(text[run.end..], [] | [b'\r' | b'\n', ..]);
        let goes_on = is_same_string || (has_begun && is_next_line);
        if !(is_long || is_last || goes_on) {
            short.push(run);
            continue;
        }
        // PGP's checksum comes after the last line.
        let mut next = run.start;
        for piece in short.drain(..).rev() {
            if has_begun && is_last && is_glue(&text[piece.end..next]) && piece.len() > 3 {
                next = piece.start;
                spans.add(piece);
            }
        }
        spans.add(if is_same_string { end } else { run.start }..run.end);
        (end, has_begun) = (run.end, true);
    }
    end
}

/// The runs of base64, less the `n` of a `\n`, a lone `+` and the `//` of a comment.
fn runs(text: &[u8], mut at: usize) -> impl Iterator<Item = Range<usize>> {
    let is_base64 = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/=".contains(byte);
    std::iter::from_fn(move || {
        loop {
            at += text[at..].iter().position(is_base64)?;
            at += usize::from(matches!(text[..=at], [.., b'\\', b'n' | b'r' | b't']));
            let start = at;
            at += text[at..].iter().take_while(|byte| is_base64(byte)).count();
            if text[start..at].iter().any(u8::is_ascii_alphanumeric) {
                return Some(start..at);
            }
        }
    })
}

/// Whether it has only what joins two lines.
fn is_glue(gap: &[u8]) -> bool {
    runs(gap, 0).next().is_none() && !gap.iter().any(|byte| b";:(){}-".contains(byte))
}

/// Whether the key's last line is the next.
fn ends_key(rest: &[u8]) -> bool {
    static END: LazyLock<Regex> = LazyLock::new(|| {
        compile(r#"\A(?:(?:\\+[nr]|[\s'"`+,])*|['"\\n +,\r]*\n[^\n]{0,120})-{4,5} ?END "#)
    });
    END.is_match(rest)
}
