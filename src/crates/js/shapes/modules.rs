//! Whether an import leads where a `require` led before the patch.

use std::sync::Arc;

use regraft_base::edit::{ChangeSet, FileChange, RelPath};
use regraft_base::workspace::{View, Workspace};
use rustc_hash::FxHashMap;

use crate::project::{Project, Resolved, Rules};
use crate::syntax::Language;

pub struct Modules<'a> {
    before: Project,
    after: Project,
    /// By the path after the patch.
    origins: FxHashMap<&'a RelPath, &'a RelPath>,
}

impl<'a> Modules<'a> {
    pub fn new(workspace: &Arc<Workspace>, changes: &'a ChangeSet) -> Self {
        let new_paths = changes.files().iter().filter_map(FileChange::new_path);
        let origins = changes.files().iter().filter_map(|it| it.new_path().zip(it.old_path()));
        Self {
            before: Project::of(workspace),
            after: Project::new(
                View::after(workspace, changes),
                workspace.files().chain(new_paths),
            ),
            origins: origins.collect(),
        }
    }

    /// Each is a file and one of its specifiers.
    pub fn are_same(
        &self,
        (from, required): (&RelPath, &str),
        (to, imported): (&RelPath, &str),
    ) -> bool {
        let is_typed = Language::of(to).is_some_and(Language::is_typescript);
        let resolve = |project: &Project, file, specifier, rules| match project
            .resolver
            .resolve(file, specifier, rules)
        {
            found if is_typed || found == Resolved::Missing => {
                project.resolver.resolve(file, specifier, Rules::Compiler)
            }
            found => found,
        };
        let old = resolve(&self.before, from, required, Rules::Require);
        match (old, resolve(&self.after, to, imported, Rules::Import)) {
            (Resolved::Own(old), Resolved::Own(new)) => {
                let is_copy = || {
                    old.with_extension(new.extension()) == new
                        && self.before.view().read(&old) == self.after.view().read(&new)
                };
                **self.origins.get(&new).unwrap_or(&&new) == old || is_copy()
            }
            (Resolved::Builtin(old), Resolved::Builtin(new)) => old == new,
            // A package may have a file for each format.
            (Resolved::Foreign(old), Resolved::Foreign(new)) => old == new || required == imported,
            (Resolved::Missing, Resolved::Missing) => {
                let is_file =
                    required.matches('/').count() > usize::from(required.starts_with('@'));
                required == imported || (is_file && imported.strip_suffix(".js") == Some(required))
            }
            _ => false,
        }
    }
}
