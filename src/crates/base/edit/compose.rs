//! Two sets of changes, one made on top of the other, as one.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{ChangeSet, FileChange, RelPath};

impl ChangeSet {
    /// What this set and then `next` do to the tree. `next` goes by the tree that this set leaves.
    pub fn then(&self, next: &Self) -> Self {
        let mut by_old_path: FxHashMap<&RelPath, &FileChange> =
            next.files().iter().filter_map(|change| Some((change.old_path()?, change))).collect();
        let mut files = Vec::new();
        for first in self.files() {
            match first.new_path().and_then(|path| by_old_path.remove(path)) {
                Some(second) => files.extend(in_sequence(first, second)),
                None => files.push(first.clone()),
            }
        }
        let is_unpaired =
            |change: &&FileChange| change.old_path().is_none_or(|it| by_old_path.contains_key(it));
        files.extend(next.files().iter().filter(is_unpaired).cloned());
        Self::new(join_recreated(files))
    }
}

/// `second` takes the file from where `first` leaves it. `None` if it ends as it began.
fn in_sequence(first: &FileChange, second: &FileChange) -> Option<FileChange> {
    let after = second.after().or(first.after());
    let before = first.before().or(second.before());
    match (first.old_path().cloned(), second.new_path().cloned()) {
        (None, None) => None,
        (None, Some(path)) => Some(FileChange::Create { path, text: after?.clone() }),
        (Some(path), None) => before.map(|(text, executable)| FileChange::Delete {
            path,
            text: text.clone(),
            executable,
        }),
        (Some(from), Some(to)) => between(from, to, before.zip(after)),
    }
}

type Before<'a> = (&'a Arc<str>, bool);

fn between(
    from: RelPath,
    to: RelPath,
    texts: Option<(Before<'_>, &Arc<str>)>,
) -> Option<FileChange> {
    match texts.filter(|((before, _), after)| before != after) {
        Some(((before, executable), after)) => {
            let (before, after) = (before.clone(), after.clone());
            Some(FileChange::Edit { from, to, before, after, executable })
        }
        None => (from != to).then_some(FileChange::Rename { from, to }),
    }
}

/// A file that is deleted and made again is edited.
fn join_recreated(files: Vec<FileChange>) -> Vec<FileChange> {
    let (created, others): (Vec<_>, Vec<_>) =
        files.into_iter().partition(|change| change.old_path().is_none());
    let mut created: FxHashMap<_, _> =
        created.into_iter().map(|change| (change.path().clone(), change)).collect();
    let mut files: Vec<_> = others
        .into_iter()
        .filter_map(|change| {
            let path = change.path();
            if change.new_path().is_none()
                && let Some(new) = created.remove(path)
            {
                return between(path.clone(), path.clone(), change.before().zip(new.after()));
            }
            Some(change)
        })
        .collect();
    // Last, so that a path is vacated before it is used again.
    files.extend(created.into_values());
    files
}

impl FileChange {
    fn before(&self) -> Option<Before<'_>> {
        match self {
            Self::Delete { text, executable, .. } | Self::Edit { before: text, executable, .. } => {
                Some((text, *executable))
            }
            Self::Create { .. } | Self::Rename { .. } => None,
        }
    }

    fn after(&self) -> Option<&Arc<str>> {
        match self {
            Self::Create { text, .. } | Self::Edit { after: text, .. } => Some(text),
            Self::Delete { .. } | Self::Rename { .. } => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::edit::samples::{create, delete, edit, rename};

    #[test]
    fn every_pair_of_changes_composes() {
        let cases = [
            (create("a", "1"), edit("a", "b", "1", "2"), vec![create("b", "2")]),
            (create("a", "1"), rename("a", "b"), vec![create("b", "1")]),
            (create("a", "1"), delete("a", "1"), vec![]),
            (rename("a", "b"), rename("b", "c"), vec![rename("a", "c")]),
            (rename("a", "b"), rename("b", "a"), vec![]),
            (rename("a", "b"), edit("b", "b", "1", "2"), vec![edit("a", "b", "1", "2")]),
            (rename("a", "b"), delete("b", "1"), vec![delete("a", "1")]),
            (rename("a", "b"), create("a", "2"), vec![rename("a", "b"), create("a", "2")]),
            (rename("a", "b"), rename("c", "a"), vec![rename("a", "b"), rename("c", "a")]),
            (edit("a", "a", "1", "2"), edit("a", "a", "2", "3"), vec![edit("a", "a", "1", "3")]),
            (edit("a", "a", "1", "2"), edit("a", "a", "2", "1"), vec![]),
            (edit("a", "b", "1", "2"), edit("b", "b", "2", "1"), vec![rename("a", "b")]),
            (edit("a", "b", "1", "2"), rename("b", "a"), vec![edit("a", "a", "1", "2")]),
            (edit("a", "b", "1", "2"), delete("b", "2"), vec![delete("a", "1")]),
            (delete("a", "1"), create("a", "2"), vec![edit("a", "a", "1", "2")]),
            (delete("a", "1"), create("a", "1"), vec![]),
        ];
        for (first, second, expected) in cases {
            let [first, second] = [first, second].map(|change| ChangeSet::new(vec![change]));
            assert_eq!(first.then(&second).files(), expected, "{first:?} {second:?}");
        }
    }
}
