//! Makes a workspace look as a set of changes leaves it.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::{Entries, Entry, Kind, Text};
use crate::edit::{ChangeSet, FileChange, RelPath};

pub(super) fn lay_over(entries: &mut Entries, changes: &ChangeSet) {
    let old_paths = changes.files().iter().filter_map(FileChange::old_path);
    let mut replaced: FxHashMap<_, _> =
        old_paths.filter_map(|path| Some((path, entries.swap_remove(path)?))).collect();
    for change in changes.files() {
        let with_text = |content: &Arc<str>, executable| {
            let text = Text { content: content.clone(), executable, invalid_at: None };
            Entry { text: OnceLock::from(Ok(text)), ..Entry::new(Kind::File) }
        };
        let (path, entry) = match change {
            FileChange::Delete { .. } => continue,
            FileChange::Create { path, text } => (path, with_text(text, false)),
            FileChange::Edit { to, after, executable, .. } => (to, with_text(after, *executable)),
            FileChange::Rename { from, to } => {
                // It may have been moved or written by earlier changes, or be read from git.
                let old = replaced.remove(from).filter(|old| old.kind == Kind::File);
                let old = old.unwrap_or_else(|| Entry::new(Kind::File));
                (to, Entry { moved_from: old.moved_from.clone().or(Some(from.clone())), ..old })
            }
        };
        for folder in path.ancestors().filter_map(RelPath::new) {
            entries.entry(folder).or_insert_with(|| Entry::new(Kind::Folder));
        }
        entries.insert(path.clone(), entry);
    }
}
