//! Prints a `ChangeSet` as git would.

use rayon::prelude::*;
use serde::Serialize;

use super::hunks::{self, LineCounts};
use super::quote::quote;
use super::{Mode, PatchId, blob_hash};
use crate::edit::{ChangeSet, FileChange, RelPath};

const USUAL_SECTION_BYTES: usize = 768;
const NO_BLOB: &str = "0000000000000000000000000000000000000000";

#[derive(Debug)]
pub struct Diff {
    text: String,
    files: Vec<FileStat>,
}

/// One file of a diff. The paths are those of the `ChangeSet`, with no prefix.
#[derive(Debug, Serialize)]
pub struct FileStat {
    /// `None` for a new file.
    pub old_path: Option<RelPath>,
    /// `None` for a deleted file.
    pub new_path: Option<RelPath>,
    #[serde(flatten)]
    pub lines: LineCounts,
}

impl Diff {
    /// `prefix` leads from the folder where the diff applies to the one that `changes` go by.
    pub fn new(changes: &ChangeSet, prefix: &RelPath) -> Self {
        let prefix = if prefix.is_root() { String::new() } else { format!("{prefix}/") };
        let (sections, files): (Vec<_>, _) = changes
            .files()
            .par_iter()
            .with_max_len(64)
            .map(|change| print_file(change, &prefix))
            .unzip();
        Self { text: sections.concat(), files }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn files(&self) -> &[FileStat] {
        &self.files
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    pub fn id(&self) -> PatchId {
        PatchId::of(self.text.as_bytes())
    }

    pub fn total(&self) -> LineCounts {
        LineCounts {
            added: self.files.iter().map(|file| file.lines.added).sum(),
            removed: self.files.iter().map(|file| file.lines.removed).sum(),
        }
    }
}

fn print_file(change: &FileChange, prefix: &str) -> (String, FileStat) {
    let name = |side: &str, path: &RelPath| quote([side, prefix, path.as_str()].concat());
    let (from, to) = (change.path(), change.new_path().unwrap_or(change.path()));
    let rename = || format!("rename from {}\nrename to {}\n", name("", from), name("", to));

    let (details, before, after): (String, &str, &str) = match change {
        FileChange::Create { text, .. } => {
            (format!("new file mode {}\nindex {NO_BLOB}..{}\n", mode(false), blob(text)), "", text)
        }
        FileChange::Delete { text, executable, .. } => {
            let mode = mode(*executable);
            (format!("deleted file mode {mode}\nindex {}..{NO_BLOB}\n", blob(text)), text, "")
        }
        FileChange::Rename { .. } => (format!("similarity index 100%\n{}", rename()), "", ""),
        FileChange::Edit { before, after, executable, .. } => {
            let index = format!("index {}..{} {}\n", blob(before), blob(after), mode(*executable));
            (if from == to { index } else { rename() + &index }, before, after)
        }
    };

    let mut text = String::with_capacity(USUAL_SECTION_BYTES);
    text.extend(["diff --git ", &name("a/", from), " ", &name("b/", to), "\n", &details]);
    let mut lines = LineCounts::default();
    if before != after {
        for (marker, side, path) in
            [("---", "a/", change.old_path()), ("+++", "b/", change.new_path())]
        {
            let label = path.map_or_else(|| "/dev/null".to_owned(), |path| name(side, path));
            // The tab tells a reader that the name does not end at its first space.
            let end = if label.contains(' ') { "\t\n" } else { "\n" };
            text.extend([marker, " ", &label, end]);
        }
        lines = hunks::print(before, after, hunks::CONTEXT_LINES, &mut text);
    }
    let (old_path, new_path) = (change.old_path().cloned(), change.new_path().cloned());
    (text, FileStat { old_path, new_path, lines })
}

fn mode(executable: bool) -> &'static str {
    Mode::of_file(executable).octal()
}

fn blob(text: &str) -> String {
    blob_hash(text.as_bytes())
}
