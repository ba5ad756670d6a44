//! Finds the shapes of a patch's changes. That parses files, so it belongs in the confined child.

use std::sync::Arc;

use rayon::prelude::*;
use regraft_base::edit::{ChangeSet, RelPath};
use regraft_base::workspace::Workspace;
use regraft_js::shapes::{self, Modules, Occurrence};
use regraft_js::syntax::Language;
use serde::{Deserialize, Serialize};

use super::verify::{TextId, Texts};
use crate::file_diff::FileDiff;
use crate::record::{Change, Content};

/// A file whose changes may be grouped, with the very texts that a reviewer is shown.
#[derive(Deserialize, Serialize)]
pub struct Edited {
    paths: [RelPath; 2],
    texts: [TextId; 2],
    changed_lines: usize,
}

impl Edited {
    pub fn of<'a>(
        change: &Change,
        content: &'a Content,
        after: TextId,
        texts: &mut Texts<'a>,
    ) -> Option<Self> {
        let (old, new) =
            change.old.as_ref().zip(change.new.as_ref()).filter(|_| change.may_be_grouped())?;
        let sides = content.texts(change);
        sides.iter().all(|it| str::from_utf8(it).is_ok()).then(|| Self {
            paths: [old.path.clone(), new.path.clone()],
            texts: [texts.add(sides[0]), after],
            changed_lines: change.added + change.removed,
        })
    }

    fn shapes(&self, texts: &[Arc<str>], modules: &Modules<'_>) -> Vec<Occurrence> {
        let [from, to] = &self.paths;
        let diff = FileDiff::between(self.texts.map(|it| texts[it].as_bytes()), u32::MAX).hunks;
        // Marks go by the count, which another diff of the same texts need not give.
        if diff.lines().filter(|it| it.starts_with(['+', '-'])).count() != self.changed_lines {
            return Vec::new();
        }
        shapes::find(&diff, Language::of(to), &|old, new| modules.are_same((from, old), (to, new)))
    }
}

pub fn of(
    files: &[Option<Edited>],
    texts: &[Arc<str>],
    commit: &Arc<Workspace>,
    changes: &ChangeSet,
) -> Vec<Vec<Occurrence>> {
    if files.iter().all(Option::is_none) {
        return Vec::new();
    }
    let modules = Modules::new(commit, changes);
    files
        .par_iter()
        .map(|file| file.as_ref().map(|it| it.shapes(texts, &modules)).unwrap_or_default())
        .collect()
}
