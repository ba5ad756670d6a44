//! A file as the caller was shown it, with `password: '***'`, and the way back to its true offsets.

use std::borrow::Cow;

use regraft_base::edit::{Range, RelPath, TextEdit, TextEditBuilder};
use regraft_base::secrets::{BLANK, MASK, blank_file, mask_blanks};

pub struct Shown<'a> {
    pub text: Cow<'a, str>,
    /// Each mask in `text`, with where its secret ends in the file.
    masks: Vec<(Range, u32)>,
}

impl<'a> Shown<'a> {
    pub fn new(file: &RelPath, text: &'a str) -> Self {
        let Cow::Owned(blanked) = blank_file(file, text) else {
            return Self { text: text.into(), masks: Vec::new() };
        };
        let is_blank = |byte: &u8| *byte == BLANK as u8;
        let (mut masks, mut shown_end, mut true_end) = (Vec::new(), 0, 0);
        for run in blanked.as_bytes().chunk_by(|one, next| is_blank(one) == is_blank(next)) {
            true_end += run.len() as u32;
            if is_blank(&run[0]) {
                masks.push((Range::new(shown_end, shown_end + MASK.len() as u32), true_end));
                shown_end += MASK.len() as u32;
            } else {
                shown_end += run.len() as u32;
            }
        }
        Self { text: mask_blanks(&blanked).into_owned().into(), masks }
    }

    /// `None` if it starts or ends inside a mask.
    pub fn true_range(&self, place: Range) -> Option<Range> {
        let offset = |at: u32| {
            let before = self.masks.partition_point(|(mask, _)| mask.start < at);
            match self.masks[..before].last() {
                Some((mask, true_end)) => Some(true_end + at.checked_sub(mask.end)?),
                None => Some(at),
            }
        };
        Some(Range::new(offset(place.start)?, offset(place.end)?))
    }

    pub fn has_mask(&self, place: Range) -> bool {
        self.masks.iter().any(|(mask, _)| place.contains(*mask))
    }

    /// A mask that is in both texts keeps its secret. The new text must have either no mask, or all
    /// of them after the same words as before, such as `password`. Otherwise it is `None`.
    pub fn replace(&self, place: Range, new_text: &str) -> Option<TextEdit> {
        let old_text = place.of(&self.text);
        let (old, new): (Vec<_>, Vec<_>) = if self.has_mask(place) && new_text.contains(MASK) {
            (old_text.split(MASK).collect(), new_text.split(MASK).collect())
        } else {
            (vec![old_text], vec![new_text])
        };
        let lead = |piece: &&str| {
            let mut words = piece.rsplit(|it: char| !it.is_alphanumeric() && it != '_');
            words.find(|word| !word.is_empty()).map(str::to_owned)
        };
        let leads = |pieces: &[&str]| pieces.iter().rev().skip(1).map(lead).collect::<Vec<_>>();
        if leads(&old) != leads(&new) {
            return None;
        }
        let (mut edit, mut start) = (TextEditBuilder::default(), place.start);
        for (old, new) in old.into_iter().zip(new) {
            edit.replace(self.true_range(Range::new(start, start + old.len() as u32))?, new);
            start += (old.len() + MASK.len()) as u32;
        }
        Some(edit.finish().expect("masks part the replacements"))
    }
}
