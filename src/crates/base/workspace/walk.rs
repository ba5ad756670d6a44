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
use super::git::common_git_folder;
use crate::edit::RelPath;
use crate::error::Result;
use crate::workspace::WorkspaceError;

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
    location: &'a Location,
    /// Read when the walk first meets something that a rule ignores.
    tracked: OnceLock<FxHashSet<PathBuf>>,
    met: AtomicUsize,
    limit: usize,
}

impl Walk<'_> {
    fn is_tracked(&self, path: &Path) -> bool {
        self.tracked.get_or_init(|| self.location.tracked_paths()).contains(path)
    }

    fn has_room_for(&self, entries: usize) -> bool {
        self.met.fetch_add(entries, Ordering::Relaxed) + entries <= self.limit
    }
}

pub fn walk(location: &Location, limit: usize) -> Result<Vec<(RelPath, Kind)>> {
    let inherited = inherited_rules(location);
    let walk = Walk { location, tracked: OnceLock::new(), met: 0.into(), limit };
    let rules = Rules { own: &inherited, outer: None };
    let mut entries = list(&location.root, &RelPath::root(), &rules, &walk, false);
    if !walk.has_room_for(0) {
        return Err(WorkspaceError::TooManyFiles { root: location.root.clone(), limit }.into());
    }
    entries.par_sort_unstable();
    Ok(entries)
}

/// Those of the folders above, then of the repository, then of the user.
fn inherited_rules(location: &Location) -> Vec<Gitignore> {
    let repository = &location.repository;
    let mut rules: Vec<_> =
        location.folders_above().filter_map(|dir| rules_in(dir, location)).collect();
    let of_repository = common_git_folder(repository).join("info/exclude");
    let shared = [&of_repository].into_iter().chain(&location.git.global_ignore_file);
    rules.extend(
        shared.filter(|file| file.is_file()).filter_map(|it| read_rules(repository, it, location)),
    );
    // Someone who names an ignored folder means its contents.
    let root_is_ignored = !location.prefix.is_root()
        && rules
            .iter()
            .any(|file| file.matched_path_or_any_parents(&location.root, true).is_ignore());
    if root_is_ignored { Vec::new() } else { rules }
}

/// Git does not follow a `.gitignore` that is a symlink.
fn rules_in(dir: &Path, location: &Location) -> Option<Gitignore> {
    let file = dir.join(".gitignore");
    file.symlink_metadata().ok()?.is_file().then(|| read_rules(dir, &file, location))?
}

fn read_rules(dir: &Path, file: &Path, location: &Location) -> Option<Gitignore> {
    let mut builder = GitignoreBuilder::new(dir);
    builder.case_insensitive(location.git.ignores_case).ok()?;
    // Like git, read on past a line that is no valid pattern, or has a comment in Latin-1.
    let text = fs::read(file).ok()?;
    for line in String::from_utf8_lossy(&text).trim_start_matches('\u{feff}').lines() {
        let _ = builder.add_line(None, line);
    }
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
    let own = if has(".gitignore") { rules_in(dir, walk.location) } else { None };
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
