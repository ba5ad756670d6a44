//! The text of a patch's files, as much of it as a reviewer asks for.

use regraft_base::edit::RelPath;
use regraft_base::error::Result;
use regraft_base::patch::CONTEXT_LINES;
use regraft_base::secrets::mask_file;
use serde::{Deserialize, Serialize};

use crate::Broker;
use crate::file_diff::FileDiff;
use crate::grouping::excerpt;

const EXAMPLE_LINES_A_SIDE: usize = 7;
const LINES_AROUND_FINDING: usize = 3;

/// Which lines of a file are shown.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Extent {
    /// Those around the lines with this mark.
    Marked(char),
    /// The first few with this mark and no others, the removed ones first.
    Example(char),
    Changes,
    WholeFile,
}

#[derive(Debug, Serialize)]
pub struct MarkedDiff {
    #[serde(flatten)]
    pub diff: FileDiff,
    /// The group of each added and removed line.
    pub marks: String,
}

fn example(hunks: &str, marks: &str, wanted: char) -> (String, String) {
    let changed = hunks.split_inclusive('\n').filter(|it| it.starts_with(['+', '-']));
    let own = changed.zip(marks.chars()).filter(|(_, mark)| *mark == wanted).map(|it| it.0);
    let side = |sign| own.clone().filter(move |it| it.starts_with(sign)).take(EXAMPLE_LINES_A_SIDE);
    let lines: Vec<_> = side('-').chain(side('+')).collect();
    (lines.concat(), wanted.to_string().repeat(lines.len()))
}

impl Broker {
    /// Drawn from the stored bytes that a commit is made of, and not from the submitted text.
    pub fn diffs(&self, review: i64, positions: &[u32], extent: Extent) -> Result<Vec<MarkedDiff>> {
        let store = self.home.open_store()?;
        let review = store.review(review)?;
        let grouping = store.grouping(&review)?;
        let mut diffs = Vec::new();
        for run in positions.chunk_by(|a, b| a.checked_add(1) == Some(*b)) {
            let range = run[0]..run[run.len() - 1].saturating_add(1);
            let context =
                if matches!(extent, Extent::WholeFile) { u32::MAX } else { CONTEXT_LINES };
            let mut found = if context == CONTEXT_LINES {
                store.diffs_at(&review, range.clone())?
            } else {
                Vec::new()
            };
            if found.is_empty() {
                let content = self.content_at(&store, &review, range)?;
                found.extend(
                    content.changes.iter().map(|it| FileDiff::between(content.texts(it), context)),
                );
            }
            for (position, mut diff) in run.iter().zip(found) {
                let mut marks = grouping.marks[*position as usize].clone();
                match extent {
                    Extent::Marked(wanted) => {
                        (diff.hunks, marks) = excerpt(&diff.hunks, &marks, wanted)
                    }
                    Extent::Example(wanted) => {
                        (diff.hunks, marks) = example(&diff.hunks, &marks, wanted)
                    }
                    Extent::Changes | Extent::WholeFile => {}
                }
                diffs.push(MarkedDiff { diff, marks });
            }
        }
        Ok(diffs)
    }

    /// The lines around `line` in the commit that the review is on, as a hunk with no change. For a
    /// finding in a file that the patch leaves alone.
    pub fn lines_around(&self, review: i64, file: &RelPath, line: usize) -> Result<Option<String>> {
        let base = self.home.open_store()?.review(review)?.base;
        let Some(entry) =
            self.git.snapshot_of(base)?.files.remove(file).filter(|it| it.is_regular())
        else {
            return Ok(None);
        };
        let bytes = self.git.read_blobs(&[&entry.blob])?.remove(&entry.blob).unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        let first = line.min(text.lines().count()).saturating_sub(LINES_AROUND_FINDING).max(1);
        let masked = mask_file(file, &text);
        let lines = masked.lines().skip(first - 1).take(2 * LINES_AROUND_FINDING + 1);
        Ok(Some(
            lines.fold(format!("@@ -{first} +{first} @@\n"), |hunk, line| hunk + " " + line + "\n"),
        ))
    }

    /// Of each check that failed, without the patch and with it.
    pub fn whole_outputs(&self, review: i64) -> Result<Vec<[String; 2]>> {
        self.home.open_store()?.outputs(review)
    }
}
