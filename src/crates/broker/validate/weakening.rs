//! Changes by which the project's checks would pass more easily.

use std::sync::Arc;

use rayon::prelude::*;
use regraft_base::edit::{ChangeSet, FileChange, RelPath};
use regraft_base::workspace::{View, Workspace};
use regraft_js::tools::checks::{find, loosened};

/// Each file, with a sentence. It parses settings, so it belongs in the confined child.
pub fn of(commit: &Arc<Workspace>, changes: &ChangeSet) -> Vec<(RelPath, String)> {
    let files = changes.files().iter();
    let mut found: Vec<_> = changes
        .files()
        .par_iter()
        .filter_map(|it| Some((it.path().clone(), loosened(it)?)))
        .collect();
    if files.clone().any(|it| it.path().file_name() == "package.json") {
        let [before, after] = [View::unchanged(commit), View::after(commit, changes)];
        let is_touched = |folder: &RelPath| files.clone().any(|it| it.path().is_within(folder));
        let checks =
            find(commit.files(), &|it| Some(before.read(it)?.to_string()), &is_touched, &|_| true);
        let scripts = checks.scripts.as_in(&|it| Some(after.read(it)?.to_string()));
        let moves = |it: &&FileChange| it.old_path() != it.new_path();
        let is_moved =
            |path: &RelPath| files.clone().filter(moves).any(|it| it.path().is_within(path));
        let weakened = checks.scripts.weakened(&checks.checks, &scripts, &is_moved);
        found.extend(weakened.into_iter().map(|it| (it.manifest, it.how)));
    }
    found
}
