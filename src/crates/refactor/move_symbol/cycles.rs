//! Finds a cycle of imports that a change makes. In one, a module runs before another that it needs.

use std::collections::{BTreeMap, VecDeque};

use regraft_base::edit::{ChangeSet, FileChange, RelPath};
use regraft_js::symbols::files::Files;

use crate::editing::Drafts;

/// What each file loads before it runs, as far as that was asked.
struct Loads<'a> {
    tree: Drafts<'a>,
    known: BTreeMap<RelPath, Vec<RelPath>>,
}

impl Loads<'_> {
    fn of(&mut self, path: &RelPath) -> Vec<RelPath> {
        let read = || {
            let Ok(module) = self.tree.original(path) else { return Vec::new() };
            module
                .imports
                .iter()
                .filter(|it| module.loads(it))
                .filter_map(|it| self.tree.target(path, &it.specifier))
                .collect()
        };
        self.known.entry(path.clone()).or_insert_with(read).clone()
    }

    /// The shortest, with both ends.
    fn way(&mut self, from: &RelPath, to: &RelPath) -> Option<Vec<RelPath>> {
        let (mut queue, mut came_from) =
            (VecDeque::from([from.clone()]), BTreeMap::from([(from.clone(), None)]));
        while let Some(file) = queue.pop_front() {
            if file == *to {
                let mut way: Vec<_> =
                    std::iter::successors(Some(file), |it| came_from[it].clone()).collect();
                way.reverse();
                return Some(way);
            }
            for next in self.of(&file) {
                came_from.entry(next.clone()).or_insert_with(|| {
                    queue.push_back(next);
                    Some(file.clone())
                });
            }
        }
        None
    }
}

/// The files of one such cycle, with the first again at the end.
pub fn new_cycle(files: &Files<'_>, changes: &ChangeSet) -> Option<Vec<RelPath>> {
    let changed = files.workspace.fork().after(changes);
    let changed_files = Files::new(&changed);
    let [mut before, mut after] =
        [files, &changed_files].map(|it| Loads { tree: Drafts::new(it), known: BTreeMap::new() });
    changes.files().iter().filter_map(FileChange::new_path).find_map(|file| {
        let old = before.of(file);
        let mut added = after.of(file).into_iter().filter(|it| !old.contains(it));
        added.find_map(|target| {
            let back = after.way(&target, file)?;
            let was_there =
                before.way(&target, file).is_some() && before.way(file, &target).is_some();
            (!was_there).then(|| [vec![file.clone()], back].concat())
        })
    })
}
