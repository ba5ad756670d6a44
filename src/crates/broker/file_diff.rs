//! What changes in one file. A reviewer reads it, and either side can be had from it and the other.

use regraft_base::patch::{FilePatch, Mismatch, Patch, print_hunks};
use serde::Serialize;

#[derive(Debug, Serialize)]
pub struct FileDiff {
    pub hunks: String,
    /// The file is not UTF-8, so each byte is shown as one character.
    pub is_latin1: bool,
}

impl FileDiff {
    pub(super) fn between(texts: [&[u8]; 2], context: u32) -> Self {
        let mut hunks = String::new();
        if let [Ok(before), Ok(after)] = texts.map(str::from_utf8) {
            print_hunks(before, after, context, &mut hunks);
            return Self { hunks, is_latin1: false };
        }
        // Unlike a lossy reading, this one cannot make different bytes look the same.
        let [before, after] =
            texts.map(|bytes| bytes.iter().copied().map(char::from).collect::<String>());
        print_hunks(&before, &after, context, &mut hunks);
        Self { hunks, is_latin1: true }
    }

    pub(super) fn after(&self, before: &[u8]) -> Option<Vec<u8>> {
        self.as_patch(before, |patch| patch.apply(before))
    }

    pub(super) fn before(&self, after: &[u8]) -> Option<Vec<u8>> {
        self.as_patch(after, |patch| patch.reversed().apply(after))
    }

    fn as_patch(
        &self,
        known: &[u8],
        apply: impl FnOnce(FilePatch<'_>) -> Result<Vec<u8>, Mismatch>,
    ) -> Option<Vec<u8>> {
        if self.hunks.is_empty() {
            return Some(known.to_vec());
        }
        let mut text = b"diff --git a/f b/f\n--- a/f\n+++ b/f\n".to_vec();
        if self.is_latin1 {
            text.extend(self.hunks.chars().map(|character| character as u8));
        } else {
            text.extend(self.hunks.bytes());
        }
        apply(Patch::parse(&text).ok()?.files.pop()?).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leads_from_either_side_to_the_other() {
        let long = |middle: &str| format!("a\n{}{middle}z", "same\n".repeat(20)).into_bytes();
        let (one, other) = (long("b\n"), [b"new\nlines\n", &*long(""), b"\n"].concat());
        let texts: [&[u8]; 8] =
            [b"", b"a", b"a\n", b"a\r\nb\r\n", b"caf\xe9\n", "café\n".as_bytes(), &one, &other];
        for before in texts {
            for after in texts {
                let diff = FileDiff::between([before, after], 3);
                assert_eq!(diff.after(before).as_deref(), Some(after), "{diff:?}");
                assert_eq!(diff.before(after).as_deref(), Some(before), "{diff:?}");
            }
        }
    }
}
