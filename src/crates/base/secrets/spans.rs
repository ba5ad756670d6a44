//! Where the secrets of one text are.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use super::{BLANK, MASK};

/// The end of each span by its start. No two touch, and none holds a line end.
#[derive(Debug, Default)]
pub struct Spans(BTreeMap<usize, usize>);

impl Spans {
    pub fn of_blanks(text: &str) -> Self {
        let mut spans = Self::default();
        text.match_indices(BLANK).for_each(|(at, _)| spans.add(at..at + 1));
        spans
    }

    /// `span` lies within a line.
    pub fn add(&mut self, mut span: Range<usize>) {
        if span.is_empty() {
            return;
        }
        while let Some((&start, &end)) = self.0.range(..=span.end).next_back()
            && end >= span.start
        {
            self.0.remove(&start);
            span = span.start.min(start)..span.end.max(end);
        }
        self.0.insert(span.start, span.end);
    }

    /// `part` is a slice of one line of `text`.
    pub fn add_part(&mut self, text: &str, part: &str) {
        let start = part.as_ptr().addr() - text.as_ptr().addr();
        self.add(start..start + part.len());
    }

    /// Adds each line of `span`, without its indentation.
    pub fn add_lines(&mut self, text: &[u8], span: Range<usize>) {
        let mut start = span.start;
        for line in text[span].split_inclusive(|byte| *byte == b'\n') {
            let first = start + line.len() - line.trim_ascii_start().len();
            self.add(first..first + line.trim_ascii().len());
            start += line.len();
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Range<usize>> {
        self.0.iter().map(|(start, end)| *start..*end)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The end of the span that holds the byte `at`.
    pub fn end_around(&self, at: usize) -> Option<usize> {
        self.0.range(..=at).next_back().map(|(_, end)| *end).filter(|end| *end > at)
    }

    pub fn covers(&self, others: &Self) -> bool {
        others.0.iter().all(|(start, end)| self.end_around(*start) >= Some(*end))
    }

    pub fn masked_bytes<'a>(&self, text: &'a [u8]) -> Cow<'a, [u8]> {
        if self.is_empty() {
            return text.into();
        }
        let (mut masked, mut copied) = (Vec::with_capacity(text.len()), 0);
        for (&start, &end) in &self.0 {
            masked.extend_from_slice(&text[copied..start]);
            masked.extend_from_slice(MASK.as_bytes());
            copied = end;
        }
        masked.extend_from_slice(&text[copied..]);
        masked.into()
    }

    pub fn masked<'a>(&self, text: &'a str) -> Cow<'a, str> {
        match self.masked_bytes(text.as_bytes()) {
            Cow::Borrowed(_) => text.into(),
            Cow::Owned(masked) => String::from_utf8_lossy(&masked).into_owned().into(),
        }
    }

    pub fn blanked<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if self.is_empty() {
            return text.into();
        }
        let mut bytes = text.as_bytes().to_owned();
        for (&start, &end) in &self.0 {
            bytes[text.floor_char_boundary(start)..text.ceil_char_boundary(end)].fill(BLANK as u8);
        }
        String::from_utf8(bytes).expect("whole characters were blanked").into()
    }
}
