//! The changes that one refactoring makes to a tree.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{RelPath, TextEdit};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FileChange {
    Create {
        path: RelPath,
        text: Arc<str>,
    },
    Delete {
        path: RelPath,
        text: Arc<str>,
        executable: bool,
    },
    /// The bytes are not touched, so they need not be text, or even readable.
    Rename {
        from: RelPath,
        to: RelPath,
    },
    /// Also a rename, if `to` differs from `from`.
    Edit {
        from: RelPath,
        to: RelPath,
        before: Arc<str>,
        after: Arc<str>,
        executable: bool,
    },
}

impl FileChange {
    /// `None` if neither the path nor the text changes.
    pub fn splice(
        from: RelPath,
        to: RelPath,
        before: &Arc<str>,
        edit: &TextEdit,
        executable: bool,
    ) -> Option<Self> {
        let after = (!edit.is_empty()).then(|| edit.apply(before)).filter(|new| *new != **before);
        match after {
            Some(after) => Some(Self::Edit {
                from,
                to,
                before: before.clone(),
                after: after.into(),
                executable,
            }),
            None => (from != to).then_some(Self::Rename { from, to }),
        }
    }

    pub fn old_path(&self) -> Option<&RelPath> {
        match self {
            Self::Create { .. } => None,
            Self::Delete { path, .. } => Some(path),
            Self::Rename { from, .. } | Self::Edit { from, .. } => Some(from),
        }
    }

    pub fn new_path(&self) -> Option<&RelPath> {
        match self {
            Self::Delete { .. } => None,
            Self::Create { path, .. } => Some(path),
            Self::Rename { to, .. } | Self::Edit { to, .. } => Some(to),
        }
    }

    /// The path that the change is listed under: the old one, if there is one.
    pub fn path(&self) -> &RelPath {
        match self {
            Self::Create { path, .. } | Self::Delete { path, .. } => path,
            Self::Rename { from, .. } | Self::Edit { from, .. } => from,
        }
    }
}

/// Sorted by path, so that the order in which changes were made leaves no trace.
///
/// No two changes start from one path, and no two end at one. A file may take the place that another
/// one leaves.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ChangeSet {
    files: Vec<FileChange>,
}

/// Two changes of which one would undo the other.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Clash {
    #[error("two changes start from {0}")]
    Source(RelPath),
    #[error("two changes end at {0}")]
    Destination(RelPath),
}

impl ChangeSet {
    /// For the changes of a refactoring, which has to join its edits of one file first.
    ///
    /// # Panics
    ///
    /// If two of them clash.
    #[track_caller]
    pub fn new(files: Vec<FileChange>) -> Self {
        match Self::try_new(files) {
            Ok(changes) => changes,
            Err(clash) => panic!("{clash}, and a patch can hold only one of them"),
        }
    }

    /// For changes that come from outside, as in a patch file.
    pub fn try_new(mut files: Vec<FileChange>) -> Result<Self, Clash> {
        files.sort_by(|a, b| a.path().cmp(b.path()));
        if let Some(path) = first_repeated(files.iter().filter_map(FileChange::old_path)) {
            return Err(Clash::Source(path.clone()));
        }
        if let Some(path) = first_repeated(files.iter().filter_map(FileChange::new_path)) {
            return Err(Clash::Destination(path.clone()));
        }
        Ok(Self { files })
    }

    /// The same changes at other paths. `None` if `place` has none for one of them.
    pub fn with_paths(&self, place: impl Fn(&RelPath) -> Option<RelPath>) -> Option<Self> {
        let mut files = self.files.clone();
        for change in &mut files {
            match change {
                FileChange::Create { path, .. } | FileChange::Delete { path, .. } => {
                    *path = place(path)?
                }
                FileChange::Rename { from, to } | FileChange::Edit { from, to, .. } => {
                    (*from, *to) = (place(from)?, place(to)?);
                }
            }
        }
        Some(Self::new(files))
    }

    pub fn files(&self) -> &[FileChange] {
        &self.files
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }
}

fn first_repeated<'a>(mut paths: impl Iterator<Item = &'a RelPath>) -> Option<&'a RelPath> {
    let mut seen = FxHashSet::default();
    paths.find(|path| !seen.insert(*path))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::edit::samples::{create, delete, edit, path, rename};

    #[test]
    fn two_changes_cannot_start_from_one_path() {
        for files in [
            vec![edit("a", "a", "1", "2"), edit("a", "a", "1", "3")],
            vec![rename("a", "b"), create("c", "1"), rename("a", "d")],
            vec![delete("a", "1"), edit("a", "b", "1", "2")],
        ] {
            assert_eq!(ChangeSet::try_new(files), Err(Clash::Source(path("a"))));
        }
    }

    #[test]
    fn two_changes_cannot_end_at_one_path() {
        for files in [
            vec![create("z", "1"), create("z", "2")],
            vec![rename("a", "z"), create("b", "1"), rename("c", "z")],
            vec![rename("a", "z"), edit("z", "z", "1", "2")],
        ] {
            assert_eq!(ChangeSet::try_new(files), Err(Clash::Destination(path("z"))));
        }
    }

    #[test]
    fn a_file_can_take_the_place_that_another_leaves() {
        for files in [
            vec![rename("a", "b"), rename("b", "a")],
            vec![rename("a", "b"), create("a", "1")],
            vec![rename("a", "b"), delete("b", "1")],
        ] {
            assert_eq!(ChangeSet::new(files.clone()).files(), files);
        }
    }

    #[test]
    #[should_panic = "two changes start from a"]
    fn a_refactoring_that_edits_a_file_twice_is_stopped() {
        ChangeSet::new(vec![edit("a", "a", "1", "2"), edit("a", "a", "1", "3")]);
    }
}
