//! Finds a cycle of imports that a change makes. In one, a module runs before another that it needs.

use std::collections::{BTreeMap, VecDeque};

use regraft_base::edit::{ChangeSet, FileChange, RelPath};
use regraft_js::symbols::files::Files;

use crate::editing::Drafts;

/// The shortest, with both ends.
fn way(tree: &Drafts<'_>, from: &RelPath, to: &RelPath) -> Option<Vec<RelPath>> {
    let (mut queue, mut came_from) =
        (VecDeque::from([from.clone()]), BTreeMap::from([(from.clone(), None)]));
    while let Some(file) = queue.pop_front() {
        if file == *to {
            let mut way: Vec<_> =
                std::iter::successors(Some(file), |it| came_from[it].clone()).collect();
            way.reverse();
            return Some(way);
        }
        for next in &tree.loading(&file).targets {
            came_from.entry(next.clone()).or_insert_with(|| {
                queue.push_back(next.clone());
                Some(file.clone())
            });
        }
    }
    None
}

/// The files of one such cycle, with the first again at the end.
pub fn new_cycle(files: &Files<'_>, changes: &ChangeSet) -> Option<Vec<RelPath>> {
    let changed = files.workspace.fork().after(changes);
    let changed_files = Files::new(&changed);
    let (before, after) = (Drafts::new(files), Drafts::new(&changed_files));
    changes.files().iter().filter_map(FileChange::new_path).find_map(|file| {
        let (old, new) = (before.loading(file), after.loading(file));
        new.targets.iter().filter(|it| !old.targets.contains(it)).find_map(|target| {
            let back = way(&after, target, file)?;
            let was_there =
                way(&before, target, file).is_some() && way(&before, file, target).is_some();
            (!was_there).then(|| [vec![file.clone()], back].concat())
        })
    })
}
