//! How a group's other records differ from its example, since each may need a repair of its own.

use regraft_base::wording::excerpt;

use super::Frames;
use super::example::spell_out;
use crate::group::Group;
use crate::input::Logs;

const MAX_LINE_BYTES: usize = 360;
const MAX_WORDS: usize = 3;
const MAX_WORDS_BYTES: usize = 80;

/// One line of at most `bytes`, or nothing.
pub fn differences(group: &Group, logs: &Logs, frames: &Frames<'_>, bytes: usize) -> String {
    let words_of = |record: &str| -> Vec<String> {
        let lines =
            record.lines().flat_map(spell_out).map(|line| frames.localise(&line).0.into_owned());
        lines
            .flat_map(|line| line.split_whitespace().map(str::to_owned).collect::<Vec<_>>())
            .collect()
    };
    let mut known = words_of(&group.example);
    let mut others: Vec<_> = group.others.iter().collect();
    others.sort_by_key(|other| other.place);
    let mut line = String::new();
    for other in others {
        let mut new = words_of(&other.start);
        new.retain(|word| is_telling(word) && !known.contains(word));
        new.truncate(MAX_WORDS);
        let (lead, label) = (
            if line.is_empty() { "  Also:" } else { ";" },
            &logs.files[other.place.file as usize].label,
        );
        let item = format!(
            "{lead} {} in {label}:{}",
            excerpt(&new.join(" "), MAX_WORDS_BYTES),
            other.place.line
        );
        if !new.is_empty() && line.len() + item.len() < bytes.min(MAX_LINE_BYTES) {
            line += &item;
            known.append(&mut new);
        }
    }
    if line.is_empty() { line } else { line + "\n" }
}

/// A name or a place in a file, and no id or measure.
fn is_telling(word: &str) -> bool {
    let is_file =
        word.as_bytes().windows(2).any(|pair| pair[0] == b'.' && pair[1].is_ascii_lowercase());
    is_file || (word.contains(char::is_alphabetic) && !word.contains(char::is_numeric))
}
