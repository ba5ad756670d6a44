//! Lists a tree in parallel, honouring git's ignore files.
//!
//! Ignored entries are listed too, but not entered: a refactoring has to know that they are there.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{fs, io};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::Location;
use super::tracked::tracked_paths;
use crate::edit::RelPath;
use crate::error::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    File,
    Folder,
    Symlink,
    IgnoredFile,
    /// Ignored by git, `node_modules`, `.git`, or another repository.
    IgnoredFolder,
    UnreadableFolder,
    /// A FIFO, socket or device, or an entry whose name is not UTF-8.
    Unusable,
}

/// The ignore files in force in a folder, nearest first.
struct Rules<'a> {
    own: &'a [Gitignore],
    outer: Option<&'a Rules<'a>>,
}

impl Rules<'_> {
    fn ignores(&self, path: &Path, is_dir: bool) -> bool {
        let verdict = self.own.iter().map(|file| file.matched(path, is_dir)).find(|m| !m.is_none());
        match verdict {
            Some(verdict) => verdict.is_ignore(),
            None => self.outer.is_some_and(|outer| outer.ignores(path, is_dir)),
        }
    }
}

/// What all folders share.
struct Walk<'a> {
    repository: &'a Path,
    /// Read when the walk first meets something that a rule ignores.
    tracked: OnceLock<FxHashSet<PathBuf>>,
    met: AtomicUsize,
    limit: usize,
}

impl Walk<'_> {
    fn is_tracked(&self, path: &Path) -> bool {
        self.tracked.get_or_init(|| tracked_paths(self.repository)).contains(path)
    }

    fn has_room_for(&self, entries: usize) -> bool {
        self.met.fetch_add(entries, Ordering::Relaxed) + entries <= self.limit
    }
}

pub fn walk(location: &Location, limit: usize) -> Result<Vec<(RelPath, Kind)>> {
    let inherited = inherited_rules(location);
    let walk =
        Walk { repository: &location.repository, tracked: OnceLock::new(), met: 0.into(), limit };
    let rules = Rules { own: &inherited, outer: None };
    let mut entries = list(&location.root, &RelPath::root(), &rules, &walk, false);
    if !walk.has_room_for(0) {
        return Err(Error::TooManyFiles { root: location.root.clone(), limit });
    }
    entries.par_sort_unstable();
    Ok(entries)
}

/// The user's global ignore file is left out, so that a patch does not depend on who asks for it.
fn inherited_rules(location: &Location) -> Vec<Gitignore> {
    let repository = &location.repository;
    let above = location.folders_above();
    let mut rules: Vec<_> = above.filter_map(|dir| read_rules(dir, ".gitignore")).collect();
    rules.extend(read_rules(repository, ".git/info/exclude"));
    // Someone who names an ignored folder means its contents.
    let root_is_ignored = !location.prefix.is_root()
        && rules
            .iter()
            .any(|file| file.matched_path_or_any_parents(&location.root, true).is_ignore());
    if root_is_ignored { Vec::new() } else { rules }
}

fn read_rules(dir: &Path, name: &str) -> Option<Gitignore> {
    let file = dir.join(name);
    if !file.symlink_metadata().is_ok_and(|metadata| metadata.is_file()) {
        return None;
    }
    let mut builder = GitignoreBuilder::new(dir);
    // Like git, skip the lines that are not valid patterns.
    builder.add(file);
    builder.build().ok()
}

/// `is_ignored` is set in a folder that is only entered for the tracked files in it.
fn list(
    dir: &Path,
    folder: &RelPath,
    outer: &Rules<'_>,
    walk: &Walk<'_>,
    is_ignored: bool,
) -> Vec<(RelPath, Kind)> {
    let children =
        fs::read_dir(dir).and_then(|all| all.take(walk.limit + 1).collect::<io::Result<Vec<_>>>());
    let Some(children) = children.ok().filter(|children| walk.has_room_for(children.len())) else {
        return vec![(folder.clone(), Kind::UnreadableFolder)];
    };
    let names: Vec<_> = children.iter().map(fs::DirEntry::file_name).collect();
    let has = |wanted: &str| names.iter().any(|name| name == wanted);
    // A patch cannot reach into a submodule.
    if has(".git") && !folder.is_root() {
        return vec![(folder.clone(), Kind::IgnoredFolder)];
    }
    let own = has(".gitignore").then(|| read_rules(dir, ".gitignore")).flatten();
    let rules = Rules { own: own.as_slice(), outer: Some(outer) };

    let mut entries = vec![(folder.clone(), Kind::Folder)];
    let mut folders = Vec::new();
    for (child, name) in children.iter().zip(&names) {
        let path = folder.child(&name.to_string_lossy());
        let kind = match child.file_type() {
            _ if name.to_str().is_none() => Kind::Unusable,
            Ok(kind) if kind.is_symlink() => Kind::Symlink,
            Ok(kind) if kind.is_dir() => {
                let full = child.path();
                let is_ignored = is_ignored || rules.ignores(&full, true);
                if name != "node_modules"
                    && name != ".git"
                    && (!is_ignored || walk.is_tracked(&full))
                {
                    folders.push((full, path, is_ignored));
                    continue;
                }
                Kind::IgnoredFolder
            }
            Ok(kind) if kind.is_file() => {
                let full = child.path();
                let ignored = name == ".git"
                    || ((is_ignored || rules.ignores(&full, false)) && !walk.is_tracked(&full));
                if ignored { Kind::IgnoredFile } else { Kind::File }
            }
            _ => Kind::Unusable,
        };
        entries.push((path, kind));
    }
    entries.par_extend(
        folders
            .par_iter()
            .flat_map_iter(|(dir, path, is_ignored)| list(dir, path, &rules, walk, *is_ignored)),
    );
    entries
}
