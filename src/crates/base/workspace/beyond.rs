//! What the repository has beyond the files on disk in the workspace: those that a sparse checkout
//! leaves out, submodules, and the folders around a workspace that is a subfolder.

use std::sync::Arc;

use super::git::{Stored, Tracked};
use super::{Entries, Entry, Kind, Workspace};
use crate::edit::RelPath;
use crate::error::Result;

#[derive(Clone, Debug)]
pub struct Submodule {
    pub path: RelPath,
    commit: gix_hash::ObjectId,
}

impl Workspace {
    /// Takes in what lies in the workspace and is not listed yet. Paths go by the repository.
    pub(super) fn add_stored(&mut self, stored: Vec<(RelPath, Stored)>) {
        let prefix = self.location.prefix.clone();
        for (path, stored) in stored {
            let Some(path) = path.below(&prefix).and_then(RelPath::new) else { continue };
            let is_in_a_folder = |it| self.kind(it).is_none_or(|kind| kind == Kind::Folder);
            if path.is_root() || !path.ancestors().all(is_in_a_folder) {
                continue;
            }
            for folder in path.ancestors().filter_map(RelPath::new) {
                self.entries.entry(folder).or_insert_with(|| Entry::new(Kind::Folder));
            }
            match stored {
                Stored::File(blob) => {
                    self.has_blobs = true;
                    let entry = || Entry { blob: Some(blob.into()), ..Entry::new(Kind::File) };
                    self.entries.entry(path).or_insert_with(entry);
                }
                Stored::MissingFolder => {
                    self.entries.insert(path.clone(), Entry::new(Kind::UnreadableFolder));
                    self.missing_folders.push(path);
                }
                // A patch cannot reach into one, whether or not it is checked out.
                Stored::Submodule(commit) => {
                    self.entries.insert(path.clone(), Entry::new(Kind::IgnoredFolder));
                    self.submodules.retain(|known| known.path != path);
                    self.submodules.push(Submodule { path, commit });
                }
            }
        }
        self.sort_entries();
    }

    pub fn submodules(&self) -> &[Submodule] {
        &self.submodules
    }

    /// By the repository's paths. `None` if git has never fetched the submodule.
    pub fn files_of(&self, submodule: &Submodule) -> Option<Vec<RelPath>> {
        Some(self.stored_in(submodule)?.into_iter().map(|(path, _)| path).collect())
    }

    fn stored_in(&self, Submodule { path, commit }: &Submodule) -> Option<Vec<(RelPath, Stored)>> {
        self.location.files_of_submodule(&self.location.prefix.join(path.as_str())?, *commit)
    }

    pub fn is_checked_out(&self, path: &RelPath) -> bool {
        !self.has_blobs || self.entries.get(path).is_none_or(|entry| entry.blob.is_none())
    }

    /// A folder, or a file that `matters`, that a partial clone has not fetched.
    pub fn first_not_fetched(&self, matters: impl Fn(&RelPath) -> bool) -> Option<&RelPath> {
        if !self.has_blobs {
            return self.missing_folders.first();
        }
        let is_missing = |path: &&RelPath| {
            self.entries[*path].blob.as_ref().is_some_and(|it| matters(path) && !it.is_fetched())
        };
        self.missing_folders.first().or_else(|| self.files().find(is_missing))
    }

    /// The whole repository, with this workspace as it is, pending changes included.
    pub fn whole_repository(self: &Arc<Self>) -> Result<Arc<Self>> {
        let (prefix, location) = (self.location.prefix.clone(), self.location.of_repository());
        if prefix.is_root() {
            return Ok(self.clone());
        }
        // A server may not list it, and a home folder that keeps dotfiles in git is too large to.
        let is_worth_a_walk =
            location.root.join("package.json").exists() && location.root.read_dir().is_ok();
        let mut whole = match is_worth_a_walk {
            true => Self::list(&location, self.cache.clone())?,
            false => {
                let mut whole = Self::with_entries(&location, self.cache.clone(), Vec::new())?;
                whole.add_stored(Tracked::read(&location).everything());
                whole
            }
        };
        whole.entries.retain(|path, _| !path.is_within(&prefix));
        for folder in prefix.ancestors().filter_map(RelPath::new) {
            whole.entries.insert(folder, Entry::new(Kind::Folder));
        }
        whole.entries.extend(self.entries_under(&prefix));
        whole.has_blobs |= self.has_blobs;
        whole.sort_entries();
        Ok(Arc::new(whole))
    }

    fn entries_under(&self, prefix: &RelPath) -> Entries {
        let under = |path: &RelPath| prefix.join(path.as_str()).expect("it leads down");
        let moved = |entry: &Entry| Entry {
            moved_from: entry.moved_from.as_ref().map(under),
            ..entry.clone()
        };
        self.entries.iter().map(|(path, entry)| (under(path), moved(entry))).collect()
    }

    /// Lists the files of submodules too. Those that git has never fetched stay submodules.
    pub fn with_submodules(self: &Arc<Self>) -> Arc<Self> {
        if self.submodules.is_empty() {
            return self.clone();
        }
        let mut all = self.fork();
        let mut unknown = Vec::new();
        while let Some(submodule) = all.submodules.pop() {
            match all.stored_in(&submodule) {
                None => unknown.push(submodule),
                Some(stored) => {
                    all.entries.swap_remove(&submodule.path);
                    all.add_stored(stored);
                }
            }
        }
        Arc::new(Self { submodules: unknown, ..all })
    }
}
