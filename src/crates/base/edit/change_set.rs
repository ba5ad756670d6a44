//! The changes that one refactoring makes to a tree.

use std::sync::Arc;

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
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ChangeSet {
    files: Vec<FileChange>,
}

impl ChangeSet {
    pub fn new(mut files: Vec<FileChange>) -> Self {
        files.sort_by(|a, b| a.path().cmp(b.path()));
        Self { files }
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
