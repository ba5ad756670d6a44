//! Content that a reviewer could not read as it is.

use regraft_base::wording::is_bidi_control;

use super::{Code, Refusal};
use crate::record::Content;

pub fn require_plain(content: &Content) -> Result<(), Refusal> {
    for change in &content.changes {
        let [before, after] = content.texts(change);
        if [before, after].iter().any(|text| memchr::memchr(0, text).is_some()) {
            return Err(Code::Binary.because(format!("{} is binary.", change.path())));
        }
        if let Some((line, control)) = first_new_control(before, after) {
            let place = format!("{}:{line}", change.path());
            let code_point = u32::from(control);
            let reason =
                format!("{place} gains U+{code_point:04X}, which reorders the text around it.");
            return Err(Code::Bidi.because(reason));
        }
    }
    Ok(())
}

/// A control that `after` has more often than `before`, on a line that `before` lacks if possible.
fn first_new_control(before: &[u8], after: &[u8]) -> Option<(usize, char)> {
    let [old, new] = [before, after]
        .map(|text| bidi_lines(text).flat_map(|(_, line)| controls(line)).collect::<String>());
    let mut kinds: Vec<_> = new.chars().collect();
    kinds.sort_unstable();
    kinds.dedup();
    let control =
        kinds.into_iter().find(|it| new.matches(*it).count() > old.matches(*it).count())?;
    let has_it = |(_, line): &(usize, &[u8])| controls(line).any(|it| it == control);
    let place =
        new_bidi_lines(before, after).find(has_it).or_else(|| bidi_lines(after).find(has_it));
    place.map(|(number, _)| (number, control))
}

/// The lines of `after` with a bidirectional control that `before` does not have, by number.
pub fn new_bidi_lines<'a>(
    before: &'a [u8],
    after: &'a [u8],
) -> impl Iterator<Item = (usize, &'a [u8])> {
    let old: rustc_hash::FxHashSet<_> = bidi_lines(before).map(|(_, line)| line).collect();
    bidi_lines(after).filter(move |(_, line)| !old.contains(line))
}

fn bidi_lines(text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let text = if text.is_ascii() { &[] } else { text };
    (1..).zip(text.split(|byte| *byte == b'\n')).filter(|(_, line)| controls(line).next().is_some())
}

fn controls(line: &[u8]) -> impl Iterator<Item = char> {
    line.utf8_chunks().flat_map(|chunk| chunk.valid().chars()).filter(|it| is_bidi_control(*it))
}
