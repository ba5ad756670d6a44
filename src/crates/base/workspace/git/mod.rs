//! What git knows of a checkout. Its files are read directly, since the engine starts no programs.

mod objects;
mod settings;

use std::path::{Path, PathBuf};
use std::{fs, iter};

use gix_index::entry::{Flags, Mode};
use rustc_hash::FxHashSet;

use self::objects::Objects;
pub use self::objects::{Blob, Stored};
pub use self::settings::GitSettings;
use super::Location;
use crate::edit::RelPath;

/// Git's index. It is empty if there is none that can be read.
pub struct Tracked<'a> {
    location: &'a Location,
    index: gix_index::State,
}

impl<'a> Tracked<'a> {
    pub fn read(location: &'a Location) -> Self {
        let (file, hash) = (git_folder(&location.repository).join("index"), location.git.hash());
        // Reading a FIFO would never end.
        let index =
            file.is_file().then(|| gix_index::File::at(file, hash, true, Default::default()));
        let index = index.and_then(Result::ok).map(Into::into);
        Self { location, index: index.unwrap_or_else(|| gix_index::State::new(hash)) }
    }

    /// The files, and the folders that hold them.
    pub fn paths(&self) -> FxHashSet<PathBuf> {
        let mut paths = FxHashSet::default();
        for (path, _) in self.entries() {
            for path in Path::new(path.as_str()).ancestors() {
                if !paths.insert(self.location.repository.join(path)) {
                    break;
                }
            }
        }
        paths
    }

    pub fn executables(&self) -> FxHashSet<RelPath> {
        let executables = self.entries().filter(|(_, entry)| entry.mode == Mode::FILE_EXECUTABLE);
        executables.map(|(path, _)| path).collect()
    }

    /// The submodules, and the files that a sparse checkout leaves out.
    pub fn not_checked_out(&self) -> Vec<(RelPath, Stored)> {
        self.stored(|entry| entry.mode.is_submodule() || entry.flags.contains(Flags::SKIP_WORKTREE))
    }

    pub fn everything(&self) -> Vec<(RelPath, Stored)> {
        self.stored(|_| true)
    }

    fn stored(&self, is_wanted: impl Fn(&gix_index::Entry) -> bool) -> Vec<(RelPath, Stored)> {
        let objects = Objects::of(&self.location.repository, self.location.git.hash());
        let mut found = Vec::new();
        for (path, entry) in self.entries().filter(|(_, entry)| is_wanted(entry)) {
            if let Some(mode) = entry.mode.to_tree_entry_mode() {
                objects.list(path, mode.kind(), entry.id, &mut found);
            }
        }
        found
    }

    fn entries(&self) -> impl Iterator<Item = (RelPath, &gix_index::Entry)> {
        self.index.entries().iter().filter_map(|entry| {
            Some((RelPath::new(str::from_utf8(entry.path(&self.index)).ok()?)?, entry))
        })
    }
}

impl Location {
    /// Whether it can be worth reading the index for [`Tracked::not_checked_out`].
    pub(super) fn may_lack_files(&self) -> bool {
        self.repository.join(".gitmodules").exists()
            || git_folder(&self.repository).join("info/sparse-checkout").exists()
    }

    /// What the submodule at `path` has in `commit`. `None` if git has never fetched that.
    pub(super) fn files_of_submodule(
        &self,
        path: &RelPath,
        commit: gix_hash::ObjectId,
    ) -> Option<Vec<(RelPath, Stored)>> {
        let checked_out = common_git_folder(&self.repository.join(path.as_str()));
        // Git keeps it under a name that need not be its path, also after `git submodule deinit`.
        let owners = [git_folder(&self.repository), common_git_folder(&self.repository)];
        let kept = owners.into_iter().flat_map(|owner| git_folders_in(&owner.join("modules")));
        iter::once(checked_out)
            .chain(kept)
            .find_map(|folder| Objects::in_folder(&folder, commit.kind()).list_commit(path, commit))
    }
}

/// Those of submodules, and of their submodules in turn.
fn git_folders_in(modules: &Path) -> Vec<PathBuf> {
    let entries = modules.read_dir().into_iter().flatten().flatten();
    let folders =
        entries.filter(|it| it.file_type().is_ok_and(|it| it.is_dir())).map(|it| it.path());
    let at_or_below = |folder: PathBuf| match folder.join("HEAD").exists() {
        true => [git_folders_in(&folder.join("modules")), vec![folder]].concat(),
        false => git_folders_in(&folder),
    };
    folders.flat_map(at_or_below).collect()
}

/// In a linked worktree or a submodule, `.git` is a file that names it.
pub fn git_folder(repository: &Path) -> PathBuf {
    let own = repository.join(".git");
    linked_folder(&own, "gitdir:").map_or(own, |link| repository.join(link))
}

/// Has the objects and `info/exclude`, which a linked worktree shares with the main one.
pub fn common_git_folder(repository: &Path) -> PathBuf {
    let own = git_folder(repository);
    linked_folder(&own.join("commondir"), "").map_or(own.clone(), |link| own.join(link))
}

/// The path that follows `prefix` in one of git's small files.
fn linked_folder(file: &Path, prefix: &str) -> Option<PathBuf> {
    let text = file.is_file().then(|| fs::read_to_string(file).ok())??;
    Some(text.strip_prefix(prefix)?.trim().into())
}
