//! A patch that was made earlier, read back to be built on or looked into.

use std::iter;

use regraft_base::edit::RelPath;
use regraft_base::patch::{FilePatch, Patch, PatchId, ReceivedHeader};
use regraft_base::workspace::Workspace;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{FindingGroup, shown_hunks};
use crate::engine::Row;

/// Serialized, it is the text of the patch file.
#[derive(Clone, Debug)]
pub struct Pending {
    pub id: PatchId,
    pub(super) header: ReceivedHeader,
    pub(super) text: String,
}

impl Pending {
    pub fn parse(text: String) -> Option<Self> {
        let header = Patch::parse(text.as_bytes()).ok()?.header?;
        Some(Self { id: PatchId::of(Patch::diff_of(text.as_bytes())), header, text })
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn title(&self) -> &str {
        &self.header.title
    }

    /// How many steps it holds.
    pub fn depth(&self) -> usize {
        self.header.earlier_steps.len() + 1
    }

    /// Those of every step.
    pub fn finding_groups(&self) -> Vec<FindingGroup> {
        FindingGroup::all_received(&self.header.findings)
    }

    /// A row for each file inside `scope`.
    pub fn file_rows(&self, scope: &RelPath) -> Vec<Row> {
        self.files(scope).into_iter().map(|(heading, ..)| heading).collect()
    }

    /// Where its files are after it, or were if it deletes them.
    pub fn paths(&self) -> Vec<String> {
        let labels = self.file_rows(&RelPath::root()).into_iter().map(|row| row.label);
        labels.map(|label| label.trim_end_matches(':').to_owned()).collect()
    }

    /// The number of files, and each one's row followed by its hunks, with secrets masked.
    /// `prefix` leads from the repository to `disk`.
    pub fn diff_rows(
        &self,
        scope: &RelPath,
        disk: &Workspace,
        prefix: &RelPath,
    ) -> (usize, Vec<Row>) {
        let files = self.files(scope);
        let count = files.len();
        let read = |path: &RelPath| {
            let path = RelPath::new(path.below(prefix)?)?;
            disk.read(&path).ok().map(|text| &*text.content)
        };
        let rows = files.into_iter().flat_map(|(heading, file, hunks)| {
            let lines = shown_hunks::masked(&file, hunks, read);
            iter::once(heading).chain(lines.into_iter().map(|line| line_row(&line)))
        });
        (count, rows.collect())
    }

    fn files(&self, scope: &RelPath) -> Vec<(Row, FilePatch<'_>, &str)> {
        let patch = Patch::parse(self.text.as_bytes()).expect("it has parsed before");
        let workspace = RelPath::new(&self.header.workspace).unwrap_or_default();
        // Every line of a hunk starts with a marker, so none can pass for a file's first.
        let sections = self.text.split("\ndiff --git ").skip(1);
        let files = patch.files.into_iter().zip(sections).filter_map(|(file, section)| {
            let hunks = section.find("\n@@ ").map_or("", |start| &section[start + 1..]);
            Some((heading(&file, hunks, &workspace, scope)?, file, hunks))
        });
        files.collect()
    }
}

/// `None` for a file outside `scope`.
fn heading(file: &FilePatch<'_>, hunks: &str, workspace: &RelPath, scope: &RelPath) -> Option<Row> {
    let inside = |path: &Option<RelPath>| RelPath::new(path.as_ref()?.below(workspace)?);
    let (old, new) = (inside(&file.old_path), inside(&file.new_path));
    old.iter().chain(&new).find(|path| path.is_within(scope))?;
    let (path, how) = match (old, new) {
        (Some(old), Some(new)) if old != new => (new, format!("moved from {old}, ")),
        (Some(path), Some(_)) => (path, String::new()),
        (Some(old), None) => (old, "deleted, ".to_owned()),
        (None, new) => (new?, "new, ".to_owned()),
    };
    let marked = |marker| hunks.lines().filter(|line| line.starts_with(marker)).count();
    Some(Row { label: format!("{path}:"), text: format!("{how}+{} -{}", marked('+'), marked('-')) })
}

fn line_row(line: &str) -> Row {
    let (marker, text) = match line.strip_prefix("@@ ") {
        Some(ranges) => ("@@", ranges),
        None => line.split_at_checked(1).unwrap_or(("", line)),
    };
    Row { label: marker.to_owned(), text: text.to_owned() }
}

impl Serialize for Pending {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.text.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Pending {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::parse(String::deserialize(deserializer)?).ok_or_else(|| de::Error::custom("no patch"))
    }
}
