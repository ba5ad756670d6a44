//! Keeps a change from showing a secret, and a mask from taking a secret's place.
//!
//! ```text
//! password: '***'   ->   note: '***'      refused: the next read would show the value
//! ```

use std::borrow::Cow;

use rayon::prelude::*;

use crate::edit::{RelPath, TextEdit};
use crate::error::Result;
use crate::error::tools::Obstacle;
use crate::secrets::{BLANK, MASK, blank_file, mask_file};
use crate::workspace::Workspace;

/// How far before a mask the word that names it can start.
const LEAD_BYTES: usize = 48;

/// Each secret that `edit` keeps must be masked afterwards, and no more or less of it. This goes
/// by places and not by values, so a refusal cannot confirm a guess.
pub fn keep_masked(from: &RelPath, to: &RelPath, before: &str, edit: &TextEdit) -> Result<()> {
    let Cow::Owned(blanked) = blank_file(from, before) else { return Ok(()) };
    let (expected, after) = (edit.apply(&blanked), edit.apply(before));
    let actual = blank_file(to, &after);
    let is_blank = |text: &str, at: usize| text.as_bytes().get(at) == Some(&(BLANK as u8));
    let is_kept = expected.match_indices(BLANK).all(|(at, _)| {
        let mut around = at.saturating_sub(1)..=at + 1;
        around.all(|at| is_blank(&expected, at) == is_blank(&actual, at))
    });
    if is_kept { Ok(()) } else { Err(Obstacle::Unmasking { file: from.clone() }.into()) }
}

/// Refuses new code that has a mask as some file shows it, after the same word.
pub fn refuse_copied_mask(workspace: &Workspace, new_text: &str) -> Result<()> {
    let copied = leads(new_text);
    if copied.is_empty() {
        return Ok(());
    }
    let is_origin = |file: &&&RelPath| {
        let Ok(text) = workspace.read(file) else { return false };
        let Cow::Owned(masked) = mask_file(file, &text.content) else { return false };
        let own = leads(&text.content);
        let mut masks = leads(&masked).into_iter().filter(|lead| !own.contains(lead));
        masks.any(|lead| copied.contains(&lead))
    };
    let files: Vec<_> = workspace.files().collect();
    match files.par_iter().find_first(is_origin) {
        Some(file) => Err(Obstacle::CopiedMask { file: (*file).clone() }.into()),
        None => Ok(()),
    }
}

/// The last word before each mask, which survives a change of quotes or layout.
fn leads(text: &str) -> Vec<&str> {
    let masks = text.match_indices(MASK).map(|(at, _)| (&text[..at], &text[at + MASK.len()..]));
    let masks = masks.filter(|(before, after)| !before.ends_with('*') && !after.starts_with('*'));
    let words = masks.filter_map(|(before, _)| {
        let before = &before[before.ceil_char_boundary(before.len().saturating_sub(LEAD_BYTES))..];
        before.rsplit(|it: char| !it.is_alphanumeric()).find(|word| word.len() > 1)
    });
    words.collect()
}
