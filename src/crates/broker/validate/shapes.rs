//! Finds the shapes of a patch's changes. That parses files, so it belongs in the confined child.

use std::sync::Arc;

use rayon::prelude::*;
use regraft_base::edit::{ChangeSet, RelPath};
use regraft_base::workspace::Workspace;
use regraft_js::shapes::{self, Modules, Occurrence};
use regraft_js::syntax::Language;
use serde::{Deserialize, Serialize};

use crate::file_diff::FileDiff;
use crate::record::{Change, Content};

/// A file whose changes may be grouped, with the very texts that a reviewer is shown.
#[derive(Deserialize, Serialize)]
pub struct Edited {
    paths: [RelPath; 2],
    texts: [String; 2],
    changed_lines: usize,
}

impl Edited {
    pub fn of(change: &Change, content: &Content) -> Option<Self> {
        let (old, new) =
            change.old.as_ref().zip(change.new.as_ref()).filter(|_| change.may_be_grouped())?;
        let [before, after] = content.texts(change).map(|it| str::from_utf8(it).ok());
        Some(Self {
            paths: [old.path.clone(), new.path.clone()],
            texts: [before?.into(), after?.into()],
            changed_lines: change.added + change.removed,
        })
    }

    fn shapes(&self, modules: &Modules<'_>) -> Vec<Occurrence> {
        let [from, to] = &self.paths;
        let diff = FileDiff::between(self.texts.each_ref().map(String::as_bytes), u32::MAX).hunks;
        // Marks go by the count, which another diff of the same texts need not give.
        if diff.lines().filter(|it| it.starts_with(['+', '-'])).count() != self.changed_lines {
            return Vec::new();
        }
        shapes::find(&diff, Language::of(to), &|old, new| modules.are_same((from, old), (to, new)))
    }
}

pub fn of(
    files: &[Option<Edited>],
    commit: &Arc<Workspace>,
    changes: &ChangeSet,
) -> Vec<Vec<Occurrence>> {
    if files.iter().all(Option::is_none) {
        return Vec::new();
    }
    let modules = Modules::new(commit, changes);
    files
        .par_iter()
        .map(|file| file.as_ref().map(|it| it.shapes(&modules)).unwrap_or_default())
        .collect()
}
