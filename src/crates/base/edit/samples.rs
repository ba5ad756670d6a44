//! Short ways to write a change in a test.

use super::{FileChange, RelPath};

pub fn path(name: &str) -> RelPath {
    RelPath::root().child(name)
}

pub fn create(name: &str, text: &str) -> FileChange {
    FileChange::Create { path: path(name), text: text.into() }
}

pub fn delete(name: &str, text: &str) -> FileChange {
    FileChange::Delete { path: path(name), text: text.into(), executable: true }
}

pub fn rename(from: &str, to: &str) -> FileChange {
    FileChange::Rename { from: path(from), to: path(to) }
}

pub fn edit(from: &str, to: &str, before: &str, after: &str) -> FileChange {
    let (before, after) = (before.into(), after.into());
    FileChange::Edit { from: path(from), to: path(to), before, after, executable: true }
}
