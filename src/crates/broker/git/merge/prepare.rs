//! Has git make the new files and the new index, beside those of the checkout.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use regraft_base::edit::RelPath;
use regraft_base::error::Result;

use super::files::{Stamp, Step};
use super::{FastForward, Halt, Plan, Staging};
use crate::git::read::path_of;
use crate::git::{records, writing};

/// Carries uncommitted work over, by the same rules as `git merge --ff-only`.
const CHECK_OUT: &[&str] = &["read-tree", "-m", "-u", "--no-recurse-submodules"];

impl Staging<'_> {
    pub(super) fn prepare(&self, merge: &FastForward) -> std::result::Result<(), Halt> {
        let new_files = self.files.join("new");
        for folder in [&self.folder, &new_files, &self.files.join("old")] {
            fs::create_dir_all(folder).map_err(writing(folder))?;
        }
        let ignore_file = self.files.join(".gitignore");
        fs::write(&ignore_file, "*\n").map_err(writing(&ignore_file))?;

        // Taken before git finds the files unchanged, so that any later edit shows.
        let mut steps = self.replaced_files(merge)?;
        let index = self.copy_index()?;
        self.refresh_staged_index()?;
        let check_out =
            || self.with_staged_index(CHECK_OUT).map(|it| it.arg(&merge.from).arg(&merge.to));
        if let Err(complaint) = check_out()?.arg("--dry-run").attempt()? {
            return Err(Halt::Obstacle(format!("git says: {complaint}")));
        }
        // In an empty work tree, git writes just the files that differ between the commits.
        check_out()?.env("GIT_WORK_TREE", &new_files).run()?;

        for entry in ignore::WalkBuilder::new(&new_files).standard_filters(false).build() {
            let entry = entry.map_err(|error| Halt::Failed(error.to_string()))?;
            let Some(stamp) = Stamp::of(entry.path()) else { continue };
            let path = entry.path().strip_prefix(&new_files).ok().and_then(|it| it.to_str());
            if let Some(path) = path.and_then(RelPath::new) {
                steps.entry(path.clone()).or_insert(Step { path, old: None, new: None }).new =
                    Some(stamp);
            }
        }
        let steps: Vec<_> = steps.into_values().collect();
        let new_folders = self.missing_folders(&steps);
        let plan = Plan { merge: merge.clone(), index, steps, new_folders };
        let json = serde_json::to_vec(&plan).expect("a plan has only string keys");
        Ok(fs::write(self.plan_file(), json).map_err(writing(&self.plan_file()))?)
    }

    /// Those that the commit changes or deletes, and that are checked out.
    fn replaced_files(&self, merge: &FastForward) -> Result<BTreeMap<RelPath, Step>> {
        let diff = ["diff-tree", "-r", "-z", "--name-only", "--no-renames", "--diff-filter=a"];
        let paths = self.git.call(&diff).arg(&merge.from).arg(&merge.to).run()?;
        let step = |path: RelPath| {
            let old = Stamp::of(&self.in_checkout(&path))?;
            Some((path.clone(), Step { path, old: Some(old), new: None }))
        };
        Ok(records(&paths).filter_map(path_of).filter_map(step).collect())
    }

    /// A symlink to a folder counts as missing, so that nothing is written through it.
    fn missing_folders(&self, steps: &[Step]) -> Vec<RelPath> {
        let new_paths = steps.iter().filter(|step| step.new.is_some()).map(|step| &step.path);
        let needed: BTreeSet<_> = new_paths.flat_map(RelPath::ancestors).collect();
        let is_there = |folder: &RelPath| {
            self.in_checkout(folder).symlink_metadata().is_ok_and(|it| it.is_dir())
        };
        needed.into_iter().filter_map(RelPath::new).filter(|it| !is_there(it)).collect()
    }
}
