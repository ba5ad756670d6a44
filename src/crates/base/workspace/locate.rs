//! Turns a path that a user or an agent gave into a path of the workspace.

use std::path::Path;

use super::{Kind, Workspace};
use crate::edit::RelPath;
use crate::error::Result;
use crate::nearest;
use crate::real_path::resolve_existing_part;
use crate::secrets::is_credential;
use crate::workspace::WorkspaceError;

const EXAMPLES: usize = 12;
const MAX_MOUNT_DEPTH: usize = 16;

/// No shell expands these on their way to a tool.
pub fn means_home(given: &str) -> bool {
    matches!(given.split('/').next(), Some("~" | "$HOME" | "${HOME}"))
}

/// Where `given` leads, by `..` and symlinks too, unless that is out of `root`. It need not exist.
pub fn path_inside(root: &Path, given: &str) -> Option<RelPath> {
    RelPath::new(resolve_existing_part(&root.join(given)).strip_prefix(root).ok()?.to_str()?)
}

impl Workspace {
    /// Refuses what lies outside, whether by `..`, an absolute path or a symlink.
    pub fn locate(&self, given: &str) -> Result<RelPath> {
        let inside = self.confine_suggesting(given, || self.tail_inside(given))?;
        let path = given.to_owned();
        match self.kind(inside.as_str()) {
            Some(Kind::File | Kind::Folder) => Ok(inside),
            _ if self.is_ignored(&inside) => Err(WorkspaceError::IgnoredPath { path }.into()),
            _ => {
                let nearest = self.nearest_to(&inside);
                Err(WorkspaceError::NoSuchPath { path, nearest, entries: self.top_entries() }
                    .into())
            }
        }
    }

    /// Like [`Self::locate`], for a file that a patch is to create.
    pub fn locate_new(&self, given: &str) -> Result<RelPath> {
        let path = self.confine(given)?;
        if path.is_installed() || self.is_ignored(&path) || self.would_ignore(&path) {
            return Err(WorkspaceError::IgnoredPath { path: given.to_owned() }.into());
        }
        if self.kind(path.as_str()).is_some() {
            return Err(WorkspaceError::Exists { path }.into());
        }
        let is_in_the_way = |it: &&str| self.kind(it).is_some_and(|kind| kind != Kind::Folder);
        let blocker = path.ancestors().find(is_in_the_way).map(str::to_owned);
        match blocker {
            Some(parent) => Err(WorkspaceError::NoFolder { path, parent }.into()),
            None => Ok(path),
        }
    }

    /// Neither refusal tells whether the path exists.
    pub fn confine(&self, given: &str) -> Result<RelPath> {
        self.confine_suggesting(given, || None)
    }

    fn confine_suggesting(
        &self,
        given: &str,
        nearest: impl FnOnce() -> Option<String>,
    ) -> Result<RelPath> {
        let path = given.to_owned();
        let is_home = means_home(given) && self.kind(given).is_none();
        match if is_home { None } else { path_inside(self.root(), given) } {
            Some(inside) if is_credential(&inside) => {
                Err(WorkspaceError::Credential { path }.into())
            }
            Some(inside) => Ok(inside),
            None => {
                let (root, entries) = (self.root().to_owned(), self.top_entries());
                Err(WorkspaceError::OutsideWorkspace { path, nearest: nearest(), root, entries }
                    .into())
            }
        }
    }

    /// Whether `path` is an ignored entry or lies inside one.
    pub fn is_ignored(&self, path: &RelPath) -> bool {
        std::iter::once(path.as_str())
            .chain(path.ancestors())
            .any(|part| matches!(self.kind(part), Some(Kind::IgnoredFile | Kind::IgnoredFolder)))
    }

    /// Whether git would ignore a file that is not there yet, such as a build's output.
    pub fn would_ignore(&self, path: &RelPath) -> bool {
        path.ancestors().any(|folder| {
            let Some(folder) = RelPath::new(folder) else { return false };
            let Ok(text) = self.read(&folder.child(".gitignore")) else { return false };
            let mut rules = ignore::gitignore::GitignoreBuilder::new("");
            text.content.lines().for_each(|line| drop(rules.add_line(None, line)));
            let inner = path.below(&folder).unwrap_or_default();
            rules.build().is_ok_and(|rules| {
                [false, true]
                    .iter()
                    .any(|is_dir| rules.matched_path_or_any_parents(inner, *is_dir).is_ignore())
            })
        })
    }

    /// For an agent that sees the workspace mounted somewhere else.
    fn tail_inside(&self, given: &str) -> Option<String> {
        let tails = given
            .match_indices('/')
            .take(MAX_MOUNT_DEPTH)
            .filter_map(|(at, _)| RelPath::new(&given[at + 1..]));
        let mut usable = tails.filter(|tail| !tail.is_root() && !is_credential(tail));
        let found =
            usable.find(|it| matches!(self.kind(it.as_str()), Some(Kind::File | Kind::Folder)));
        found.map(|path| path.to_string())
    }

    fn nearest_to(&self, missing: &RelPath) -> Option<String> {
        let usable = self.entries().iter().filter(|(path, kind)| {
            matches!(kind, Kind::File | Kind::Folder) && !is_credential(path)
        });
        nearest::path(missing.as_str(), usable.map(|(path, _)| path.as_str())).map(str::to_owned)
    }

    fn top_entries(&self) -> Vec<String> {
        let top = |wanted: Kind| {
            self.entries().iter().filter(move |(path, kind)| {
                let name = path.as_str();
                *kind == wanted && !name.is_empty() && !name.contains('/') && !name.starts_with('.')
            })
        };
        let folders = top(Kind::Folder).map(|(path, _)| format!("{path}/"));
        let files = top(Kind::File).map(|(path, _)| path.to_string());
        std::iter::once(".".to_owned()).chain(folders).chain(files).take(EXAMPLES).collect()
    }
}
