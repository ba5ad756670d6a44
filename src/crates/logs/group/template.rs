//! A record's words, with numbers, ids and paths masked. Each word is given as its hash.

use std::hash::Hasher;

use memchr::memmem;
use rustc_hash::FxHasher;

use crate::record::json::{self, Role};
use crate::record::{Line, line_end, line_start, lines, names_exception};

/// The start of a record says what it is.
const MAX_LINES: usize = 6;
const MAX_LINE_BYTES: usize = 400;
const MAX_JSON_BYTES: usize = 3 << 10;
/// Stands for a word that varies.
pub const MASKED: u32 = 0;
const OUTCOME: u32 = 2;

pub fn tokens(record: &[u8], mut add: impl FnMut(u32)) {
    let mut said = 0;
    for line in lines(record).map(Line::new) {
        if line.is_json() {
            return of_json(start_of(line.body, MAX_JSON_BYTES), &mut add);
        }
        if line.is_frame() {
            add(frame(line.text()));
            return last_cause(record).into_iter().for_each(|cause| words(cause, &mut add));
        }
        if !line.is_blank() && !line.is_quoted_code() && !line.is_pointer() {
            words(line.text(), &mut add);
            said += 1;
        }
        if said == MAX_LINES {
            return;
        }
    }
}

/// Python ends a trace with its exception, and others go on to the exception's causes.
fn last_cause(record: &[u8]) -> Option<&[u8]> {
    let end = record.trim_ascii_end().len();
    let causes = ["Caused by: ", "[cause]: "]
        .iter()
        .filter_map(|mark| memmem::find_iter(record, mark).last());
    let start = line_start(record, causes.max().unwrap_or(end));
    Some(Line::new(&record[start..line_end(record, start)]).cause())
        .filter(|it| names_exception(it))
}

fn of_json(object: &[u8], add: &mut impl FnMut(u32)) {
    let (mut keys, mut has_message) = (FxHasher::default(), false);
    for field in json::fields(object) {
        keys.write(field.key);
        match field.role() {
            Role::Message => {
                has_message = true;
                words(field.value, add);
            }
            Role::Code if field.value.len() == 3 => add(hash(field.value) | OUTCOME),
            Role::Code => words(field.value, add),
            Role::Stack => add(frame(json::first_frame(field.value))),
            Role::Level | Role::Time | Role::Origin | Role::Other => {}
        }
    }
    if !has_message {
        add(token(&keys));
    }
}

fn words(text: &[u8], add: &mut impl FnMut(u32)) {
    let mut follows_status_word = false;
    for word in start_of(text, MAX_LINE_BYTES).split(|byte| *byte == b' ' || *byte == b'\t') {
        let varies = word.iter().any(|byte| matches!(byte, b'0'..=b'9' | b'/' | b'\\' | b'@'));
        let is_status = (follows_status_word && matches!(word, [b'1'..=b'5', _, b'0'..=b'9']))
            || word.starts_with(b"status=");
        match word.iter().position(|byte| *byte == b'=') {
            _ if word.is_empty() => continue,
            _ if is_status || is_errno(word) => add(hash(word) | OUTCOME),
            _ if !varies => add(hash(word)),
            Some(end) if word[..end].iter().all(|it| it.is_ascii_alphabetic() || *it == b'_') => {
                add(hash(&word[..end]))
            }
            _ => add(MASKED),
        }
        follows_status_word = word.starts_with(b"HTTP")
            || matches!(word, b"status" | b"status:" | b"code" | b"returned" | b"responded");
    }
}

/// As in `ENOSPC`.
fn is_errno(word: &[u8]) -> bool {
    matches!(word, [b'E', middle @ .., b'A'..=b'Z' | b':' | b','] if middle.len() > 1 && middle.iter().all(u8::is_ascii_uppercase))
}

/// Whether the token is an error's code or a status, which no wildcard stands for.
pub fn is_outcome(token: u32) -> bool {
    token & (OUTCOME | 1) == OUTCOME | 1
}

fn token(hasher: &FxHasher) -> u32 {
    (hasher.finish() as u32 | 1) & !OUTCOME
}

/// Errors that are thrown in different functions stay apart.
fn frame(text: &[u8]) -> u32 {
    let mut hasher = FxHasher::default();
    let letters = start_of(text, MAX_LINE_BYTES).iter().filter(|byte| byte.is_ascii_alphabetic());
    letters.for_each(|letter| hasher.write_u8(*letter));
    token(&hasher)
}

fn hash(word: &[u8]) -> u32 {
    let mut hasher = FxHasher::default();
    hasher.write(word);
    token(&hasher)
}

fn start_of(text: &[u8], bytes: usize) -> &[u8] {
    &text[..text.len().min(bytes)]
}
