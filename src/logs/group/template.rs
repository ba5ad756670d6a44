//! A record's words, with numbers, ids and paths masked. Each word is given as its hash.

use std::hash::Hasher;

use rustc_hash::FxHasher;

use crate::logs::record::json::{self, Role};
use crate::logs::record::{Line, lines};

/// The start of a record says what it is.
const MAX_LINES: usize = 6;
const MAX_LINE_BYTES: usize = 400;
const MAX_JSON_BYTES: usize = 3 << 10;
/// Stands for a word that varies.
pub const MASKED: u32 = 0;

pub fn tokens(record: &[u8], mut add: impl FnMut(u32)) {
    let mut said = 0;
    for line in lines(record).map(Line::new) {
        if line.is_json() {
            return of_json(start_of(line.body, MAX_JSON_BYTES), &mut add);
        }
        if line.is_frame() {
            return add(frame(line.text()));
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

fn of_json(object: &[u8], add: &mut impl FnMut(u32)) {
    let (mut keys, mut has_message) = (FxHasher::default(), false);
    for field in json::fields(object) {
        keys.write(field.key);
        match field.role() {
            Role::Message => {
                has_message = true;
                words(field.value, add);
            }
            Role::Code if field.value.len() == 3 => add(hash(field.value)),
            Role::Code => words(field.value, add),
            Role::Stack => add(frame(json::first_frame(field.value))),
            Role::Level | Role::Time | Role::Origin | Role::Other => {}
        }
    }
    if !has_message {
        add(keys.finish() as u32 | 1);
    }
}

fn words(text: &[u8], add: &mut impl FnMut(u32)) {
    let mut follows_request = false;
    for word in start_of(text, MAX_LINE_BYTES).split(|byte| *byte == b' ' || *byte == b'\t') {
        let varies = word.iter().any(|byte| matches!(byte, b'0'..=b'9' | b'/' | b'\\' | b'@'));
        let is_status = (follows_request && word.len() == 3) || word.starts_with(b"status=");
        match word.iter().position(|byte| *byte == b'=') {
            _ if word.is_empty() => continue,
            _ if !varies || is_status => add(hash(word)),
            Some(end) if word[..end].iter().all(|it| it.is_ascii_alphabetic() || *it == b'_') => {
                add(hash(&word[..end]))
            }
            _ => add(MASKED),
        }
        follows_request = word.starts_with(b"HTTP/");
    }
}

/// Errors that are thrown in different functions stay apart.
fn frame(text: &[u8]) -> u32 {
    let mut hasher = FxHasher::default();
    let letters = start_of(text, MAX_LINE_BYTES).iter().filter(|byte| byte.is_ascii_alphabetic());
    letters.for_each(|letter| hasher.write_u8(*letter));
    hasher.finish() as u32 | 1
}

fn hash(word: &[u8]) -> u32 {
    let mut hasher = FxHasher::default();
    hasher.write(word);
    hasher.finish() as u32 | 1
}

fn start_of(text: &[u8], bytes: usize) -> &[u8] {
    &text[..text.len().min(bytes)]
}
