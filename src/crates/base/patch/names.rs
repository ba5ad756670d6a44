//! The two paths of a `diff --git` line, which git does not delimit.

use super::Problem;
use super::quote::unquote;
use crate::edit::RelPath;

const DISAGREE: Problem = Problem::Syntax("the paths of this file's header lines disagree");

pub struct Names {
    pub old: RelPath,
    pub new: RelPath,
    /// With their `a/` and `b/`.
    labels: [Vec<u8>; 2],
}

impl Names {
    /// `moved` holds the paths of the `rename` or `copy` lines, if there are any.
    pub fn parse(line: &[u8], moved: Option<[&[u8]; 2]>) -> Result<Self, Problem> {
        // Both labels have prefixes of one length, so they differ in length as the paths do.
        let [from, to] = moved.unwrap_or_default();
        let space = (line.len() + from.len()).saturating_sub(to.len() + 1) / 2;
        let (left, right) = line.split_at_checked(space).ok_or(DISAGREE)?;
        let right = right.strip_prefix(b" ").ok_or(DISAGREE)?;
        let labels = [unquote(left).ok_or(DISAGREE)?, unquote(right).ok_or(DISAGREE)?];

        let stripped = match &labels {
            _ if moved.is_none() && left == right => None,
            // Besides `a` and `b`, git uses other letters under `diff.mnemonicPrefix`.
            [left, right] => without_prefix(left).zip(without_prefix(right)),
        };
        let as_written = (&labels[0][..], &labels[1][..]);
        let readings = [stripped.unwrap_or(as_written), as_written];
        let (old, new) = match moved {
            None => readings.into_iter().find(|(old, new)| old == new),
            Some(_) => {
                let (from, to) = unquote(from).zip(unquote(to)).ok_or(DISAGREE)?;
                readings.into_iter().find(|(old, new)| *old == from && *new == to && old != new)
            }
        }
        .ok_or(DISAGREE)?;
        let (old, new) = (plain_path(old)?, plain_path(new)?);
        Ok(Self { old, new, labels })
    }

    /// Whether the rest of a `---` (side 0) or `+++` (side 1) line names that side.
    pub fn is_label_of(&self, side: usize, text: &[u8]) -> bool {
        unquote(text.strip_suffix(b"\t").unwrap_or(text)).as_ref() == Some(&self.labels[side])
    }
}

fn without_prefix(label: &[u8]) -> Option<&[u8]> {
    match label {
        [letter, b'/', path @ ..] if letter.is_ascii_alphanumeric() => Some(path),
        _ => None,
    }
}

/// Git prints no `.`, `..` or empty segment, so a path that needs normalising is refused.
fn plain_path(bytes: &[u8]) -> Result<RelPath, Problem> {
    let path = str::from_utf8(bytes).ok().and_then(RelPath::new);
    path.filter(|path| !path.is_root() && path.as_str().as_bytes() == bytes)
        .ok_or_else(|| Problem::Path(String::from_utf8_lossy(bytes).into_owned()))
}
