//! Tells whether the files of a patch are still as it found them.

use std::collections::BTreeSet;

use regraft_base::edit::RelPath;
use regraft_base::wording::list;
use rustc_hash::FxHashSet;

use super::{Code, Refusal};
use crate::git::Snapshot;
use crate::record::Change;

/// Collects every stale file, so that one verdict names them all.
#[derive(Default)]
pub struct StaleFiles {
    uncommitted: BTreeSet<RelPath>,
    changed: BTreeSet<String>,
}

impl StaleFiles {
    pub fn of_uncommitted(paths: &[RelPath]) -> Self {
        Self { uncommitted: paths.iter().cloned().collect(), ..Self::default() }
    }

    /// Notes `path` if the checkout differs from the commit there, and returns whether it does.
    pub fn note_if_uncommitted(&mut self, path: &RelPath, head: &Snapshot) -> bool {
        let is_uncommitted = head.uncommitted.contains(path);
        if is_uncommitted {
            self.uncommitted.insert(path.clone());
        }
        is_uncommitted
    }

    pub fn note(&mut self, path: &RelPath, how: &str) {
        self.changed.insert(format!("{path} ({how})"));
    }

    pub fn require_none(self) -> Result<(), Refusal> {
        let mut sentences = Vec::new();
        if !self.uncommitted.is_empty() {
            sentences
                .push(format!("The checkout has uncommitted work in {}.", list(&self.uncommitted)));
        }
        if !self.changed.is_empty() {
            sentences
                .push(format!("The commit is not as the patch expects: {}.", list(&self.changed)));
        }
        let code = if self.uncommitted.is_empty() { Code::Changed } else { Code::Uncommitted };
        if sentences.is_empty() { Ok(()) } else { Err(code.because(sentences.join(" "))) }
    }
}

/// An untracked file in the way of a new one is left to the merge, which stops at it.
pub fn require_fresh(changes: &[Change], head: &Snapshot) -> Result<(), Refusal> {
    let mut stale = StaleFiles::default();
    let old_sides = || changes.iter().flat_map(|change| &change.old);
    for old in old_sides() {
        match head.files.get(&old.path) {
            _ if stale.note_if_uncommitted(&old.path, head) => {}
            Some(entry) if entry.is(old) => {}
            Some(_) => stale.note(&old.path, "has changed"),
            None => stale.note(&old.path, "is not there"),
        }
    }
    let freed: FxHashSet<_> = old_sides().map(|old| &old.path).collect();
    for new in changes.iter().flat_map(|change| &change.new) {
        if head.files.contains_key(&new.path) && !freed.contains(&new.path) {
            stale.note(&new.path, "exists already");
        }
    }
    stale.require_none()
}
