//! One file's part of a patch, and its application in memory.

use sha1::{Digest, Sha1};

use crate::edit::RelPath;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    File,
    Executable,
    Symlink,
    Submodule,
}

impl Mode {
    pub fn of_file(executable: bool) -> Self {
        if executable { Self::Executable } else { Self::File }
    }

    pub fn parse(octal: &[u8]) -> Option<Self> {
        [Self::File, Self::Executable, Self::Symlink, Self::Submodule]
            .into_iter()
            .find(|mode| mode.octal().as_bytes() == octal)
    }

    pub fn octal(self) -> &'static str {
        match self {
            Self::File => "100644",
            Self::Executable => "100755",
            Self::Symlink => "120000",
            Self::Submodule => "160000",
        }
    }
}

/// The name that git gives to a file with this content, in a SHA-1 repository.
pub fn blob_hash(content: &[u8]) -> String {
    let header = format!("blob {}\0", content.len());
    format!("{:x}", Sha1::new_with_prefix(header).chain_update(content).finalize())
}

#[derive(Debug)]
pub struct FilePatch<'a> {
    /// `None` for a new file.
    pub old_path: Option<RelPath>,
    /// `None` for a deleted file.
    pub new_path: Option<RelPath>,
    /// The file at `old_path` stays.
    pub is_copy: bool,
    /// `None` where the patch does not say, as in a plain rename.
    pub old_mode: Option<Mode>,
    pub new_mode: Option<Mode>,
    /// The hashes before and after, perhaps abbreviated.
    pub blobs: Option<(&'a str, &'a str)>,
    pub(super) hunks: Vec<Hunk<'a>>,
}

#[derive(Debug)]
pub(super) struct Hunk<'a> {
    /// How many lines of the old text stand above it.
    pub skips: usize,
    pub lines: Vec<Line<'a>>,
}

#[derive(Debug)]
pub(super) struct Line<'a> {
    /// With its line feed, if it has one.
    pub text: &'a [u8],
    pub in_old: bool,
    pub in_new: bool,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line} is not as the patch expects")]
pub struct Mismatch {
    pub line: usize,
}

impl FilePatch<'_> {
    /// The path that the change is listed under: the old one, if there is one.
    pub fn path(&self) -> &RelPath {
        self.old_path.as_ref().or(self.new_path.as_ref()).expect("a change has a path")
    }

    pub fn changes_content(&self) -> bool {
        !self.hunks.is_empty()
    }

    /// The patch that undoes this one.
    pub fn reversed(mut self) -> Self {
        let (mut old_lines, mut new_lines) = (0, 0);
        for hunk in &mut self.hunks {
            hunk.skips = (hunk.skips + new_lines).saturating_sub(old_lines);
            for line in &mut hunk.lines {
                old_lines += usize::from(line.in_old);
                new_lines += usize::from(line.in_new);
                (line.in_old, line.in_new) = (line.in_new, line.in_old);
            }
        }
        Self {
            old_path: self.new_path,
            new_path: self.old_path,
            old_mode: self.new_mode,
            new_mode: self.old_mode,
            blobs: self.blobs.map(|(old, new)| (new, old)),
            ..self
        }
    }

    /// Each hunk must fit at exactly the line that it names. A new file's `before` is empty, as is
    /// the result of a deletion. The hashes are the caller's to compare.
    pub fn apply(&self, before: &[u8]) -> Result<Vec<u8>, Mismatch> {
        let mut after = Vec::with_capacity(before.len());
        // Nothing can follow a line that has no line feed.
        let mut push = |text: &[u8]| {
            let can_follow = text.is_empty() || after.last().is_none_or(|last| *last == b'\n');
            can_follow.then(|| after.extend_from_slice(text))
        };
        let mut old = OldLines { rest: before, read: 0 };
        for hunk in &self.hunks {
            let untouched = hunk.skips.checked_sub(old.read).and_then(|count| old.take(count));
            untouched.and_then(&mut push).ok_or(Mismatch { line: hunk.skips + 1 })?;
            for line in &hunk.lines {
                let mismatch = Mismatch { line: old.read + 1 };
                let is_there = !line.in_old || old.take(1) == Some(line.text);
                if !is_there || (line.in_new && push(line.text).is_none()) {
                    return Err(mismatch);
                }
            }
        }
        let is_whole = push(old.rest).is_some() && (self.new_path.is_some() || after.is_empty());
        if is_whole { Ok(after) } else { Err(Mismatch { line: old.read + 1 }) }
    }
}

struct OldLines<'a> {
    rest: &'a [u8],
    read: usize,
}

impl<'a> OldLines<'a> {
    fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        let mut lines = self.rest.split_inclusive(|byte| *byte == b'\n');
        let length = (0..count).try_fold(0, |length, _| Some(length + lines.next()?.len()))?;
        let (taken, rest) = self.rest.split_at(length);
        (self.rest, self.read) = (rest, self.read + count);
        Some(taken)
    }
}
