//! Byte-range edits of one text.

/// Byte offsets into a text; `end` is exclusive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Range {
    pub start: u32,
    pub end: u32,
}

impl Range {
    pub fn new(start: u32, end: u32) -> Self {
        debug_assert!(start <= end, "{start}..{end}");
        Self { start, end }
    }

    pub fn empty(at: u32) -> Self {
        Self::new(at, at)
    }

    pub fn contains(self, inner: Self) -> bool {
        self.start <= inner.start && inner.end <= self.end
    }

    pub fn of(self, text: &str) -> &str {
        &text[self.start as usize..self.end as usize]
    }
}

/// Replacements that are sorted and disjoint by construction.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TextEdit {
    splices: Vec<(Range, String)>,
}

impl TextEdit {
    pub fn is_empty(&self) -> bool {
        self.splices.is_empty()
    }

    /// In text order.
    pub fn splices(&self) -> &[(Range, String)] {
        &self.splices
    }

    pub fn apply(&self, text: &str) -> String {
        let added: usize = self.splices.iter().map(|(_, new)| new.len()).sum();
        let mut result = String::with_capacity(text.len() + added);
        let mut copied = 0;
        for (range, new) in &self.splices {
            result.push_str(&text[copied..range.start as usize]);
            result.push_str(new);
            copied = range.end as usize;
        }
        result.push_str(&text[copied..]);
        result
    }
}

#[derive(Debug, Default)]
pub struct TextEditBuilder {
    splices: Vec<(Range, String)>,
}

impl TextEditBuilder {
    pub fn replace(&mut self, range: Range, text: impl Into<String>) {
        self.splices.push((range, text.into()));
    }

    /// Insertions at one offset keep the order in which they were made.
    pub fn insert(&mut self, at: u32, text: impl Into<String>) {
        self.replace(Range::empty(at), text);
    }

    pub fn delete(&mut self, range: Range) {
        self.replace(range, "");
    }

    /// Fails with the offset at which two replacements overlap.
    pub fn finish(mut self) -> Result<TextEdit, u32> {
        self.splices.sort_by_key(|(range, _)| *range);
        match self.splices.windows(2).find(|pair| pair[0].0.end > pair[1].0.start) {
            Some(pair) => Err(pair[1].0.start),
            None => Ok(TextEdit { splices: self.splices }),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn applies_in_text_order() {
        let mut edit = TextEditBuilder::default();
        edit.replace(Range::new(4, 5), "é");
        edit.insert(4, "1");
        edit.insert(4, "2");
        edit.delete(Range::new(0, 1));
        assert_eq!(edit.finish().unwrap().apply("abcde!"), "bcd12é!");
    }

    #[test]
    fn refuses_overlap() {
        let mut edit = TextEditBuilder::default();
        edit.delete(Range::new(0, 3));
        edit.insert(2, "x");
        assert_eq!(edit.finish(), Err(2));
    }
}
