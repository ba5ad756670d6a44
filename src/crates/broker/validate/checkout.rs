//! How a file in the checkout differs from its blob, as git's settings and attributes have it.

use memchr::memmem;
use regraft_base::edit::RelPath;
use regraft_base::patch::FilePatch;

use super::apply::needs_bytes;
use super::{Code, Stop};
use crate::git::Git;

/// What `git add` would do to a file's CRLFs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineEnds {
    Kept,
    Converted,
    /// Unless the file was committed with them, or looks binary.
    Guessed,
}

impl LineEnds {
    pub fn as_committed(self, after: Vec<u8>, committed_before: &[u8]) -> Vec<u8> {
        if self == Self::Kept {
            return after;
        }
        let converted = without_crlf(&after);
        let is_exempt =
            || memmem::find(committed_before, b"\r\n").is_some() || converted.contains(&b'\r');
        if self == Self::Guessed && is_exempt() { after } else { converted }
    }
}

/// One for each of `files`. Refuses a file that git stores in another form than it checks it out:
/// what the reviewer read would not be the commit, and a file meant to be encrypted would leak.
pub fn line_ends(git: &Git, files: &[FilePatch<'_>]) -> Result<Vec<LineEnds>, Stop> {
    let by_default = if git.converts_line_ends()? { LineEnds::Guessed } else { LineEnds::Kept };
    let old_paths = files.iter().map(FilePatch::path);
    let new_paths = files.iter().map(|file| file.new_path.as_ref().unwrap_or(file.path()));
    let paths: Vec<_> = old_paths.chain(new_paths).collect();
    let attributes = git.attributes(["text", "eol", "filter", "working-tree-encoding"], &paths)?;
    let (of_old, of_new) = attributes.split_at(files.len());

    let mut decided = Vec::with_capacity(files.len());
    for (file, ([_, _, old_filters @ ..], [text, eol, filters @ ..])) in
        files.iter().zip(of_old.iter().zip(of_new))
    {
        let is_filtered = old_filters.iter().chain(filters).flatten().any(|value| value != "unset");
        if is_filtered && (needs_bytes(file) || old_filters != filters) {
            let reason =
                format!("{} goes through a git filter or encoding, such as LFS.", file.path());
            return Err(Code::Filtered.because(reason).into());
        }
        decided.push(match (text.as_deref(), eol) {
            (Some("unset"), _) => LineEnds::Kept,
            (Some("auto"), _) => LineEnds::Guessed,
            (Some("set"), _) | (_, Some(_)) => LineEnds::Converted,
            _ => by_default,
        });
    }
    Ok(decided)
}

/// The checked-out file, if it is `committed` with CRLFs.
pub fn with_other_line_ends(git: &Git, path: &RelPath, committed: &[u8]) -> Option<Vec<u8>> {
    let file = git.root().join(path.as_str());
    let sizes = committed.len() as u64 + 1..=2 * committed.len() as u64;
    file.symlink_metadata().ok().filter(|it| it.is_file() && sizes.contains(&it.len()))?;
    std::fs::read(file).ok().filter(|bytes| without_crlf(bytes) == committed)
}

fn without_crlf(text: &[u8]) -> Vec<u8> {
    let mut converted = Vec::with_capacity(text.len());
    let mut copied = 0;
    for carriage_return in memmem::find_iter(text, b"\r\n") {
        converted.extend_from_slice(&text[copied..carriage_return]);
        copied = carriage_return + 1;
    }
    converted.extend_from_slice(&text[copied..]);
    converted
}
