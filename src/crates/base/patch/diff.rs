//! Prints a `ChangeSet` as git would.

use rayon::prelude::*;
use serde::Serialize;

use super::hunks::{self, LineCounts};
use super::quote::quote;
use super::{Mode, PatchId, blob_hash};
use crate::edit::{ChangeSet, FileChange, RelPath};
use crate::workspace::Workspace;

const USUAL_SECTION_BYTES: usize = 768;
const NO_BLOB: &str = "0000000000000000000000000000000000000000";

#[derive(Debug)]
pub struct Diff {
    text: String,
    files: Vec<FileStat>,
}

/// One file of a diff. The paths are those of the `ChangeSet`, with no prefix.
#[derive(Clone, Debug, Serialize)]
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
        Self::of_sections(changes, |change| print_file(change, prefix))
    }

    /// The same, and a server prints only the files whose change is new to it.
    pub fn remembering(changes: &ChangeSet, prefix: &RelPath, workspace: &Workspace) -> Self {
        Self::of_sections(changes, |change| match change {
            FileChange::Edit { from, after, .. } => {
                let input = (after.clone(), (change.clone(), prefix.clone()));
                workspace.remembered(from, input, |_| print_file(change, prefix))
            }
            _ => print_file(change, prefix),
        })
    }

    fn of_sections(
        changes: &ChangeSet,
        print: impl Fn(&FileChange) -> (String, FileStat) + Sync,
    ) -> Self {
        // Joined piece by piece, the sections leave their memory to those that follow.
        const FILES_AT_ONCE: usize = 4096;
        // Room that is never written takes no memory, where growing would leave copies behind.
        let room = changes.files().iter().map(ample_section_bytes).sum();
        let mut diff = Self {
            text: String::with_capacity(room),
            files: Vec::with_capacity(changes.files().len()),
        };
        for changes in changes.files().chunks(FILES_AT_ONCE) {
            let sections: Vec<_> = changes.par_iter().with_max_len(64).map(&print).collect();
            for (text, file) in sections {
                diff.text.push_str(&text);
                diff.files.push(file);
            }
        }
        diff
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

fn ample_section_bytes(change: &FileChange) -> usize {
    USUAL_SECTION_BYTES
        + match change {
            FileChange::Create { text, .. } | FileChange::Delete { text, .. } => text.len(),
            FileChange::Edit { after, .. } => after.len(),
            FileChange::Rename { .. } => 0,
        }
}

fn print_file(change: &FileChange, prefix: &RelPath) -> (String, FileStat) {
    let slash = if prefix.is_root() { "" } else { "/" };
    let name =
        |side: &str, path: &RelPath| quote([side, prefix.as_str(), slash, path.as_str()].concat());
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
