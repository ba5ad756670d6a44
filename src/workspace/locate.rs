//! Turns a path that a user or an agent gave into a path of the workspace.

use std::path::{Component, Path, PathBuf};

use super::{Kind, Workspace};
use crate::edit::RelPath;
use crate::error::{Error, Result};

const EXAMPLES: usize = 12;

impl Workspace {
    /// Refuses what lies outside, whether by `..`, an absolute path or a symlink.
    pub fn locate(&self, given: &str) -> Result<RelPath> {
        let real = resolve_existing_part(&self.root().join(given));
        let inside =
            real.strip_prefix(self.root()).ok().and_then(Path::to_str).and_then(RelPath::new);
        let path = given.to_owned();
        let Some(inside) = inside else {
            let root = self.root().to_owned();
            return Err(Error::OutsideWorkspace { path, root, entries: self.top_entries() });
        };
        match self.kind(inside.as_str()) {
            Some(Kind::File | Kind::Folder) => Ok(inside),
            _ if self.is_ignored(&inside) => Err(Error::IgnoredPath { path }),
            _ => Err(Error::NoSuchPath { path, entries: self.top_entries() }),
        }
    }

    /// Whether `path` is an ignored entry or lies inside one.
    pub fn is_ignored(&self, path: &RelPath) -> bool {
        std::iter::once(path.as_str())
            .chain(path.ancestors())
            .any(|part| matches!(self.kind(part), Some(Kind::IgnoredFile | Kind::IgnoredFolder)))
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

/// Follows symlinks as far as the path exists, so that the answer for a path outside the workspace
/// does not tell whether it exists.
fn resolve_existing_part(path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    for component in path.components() {
        if component == Component::ParentDir {
            resolved.pop();
        } else {
            resolved.push(component);
            resolved = resolved.canonicalize().unwrap_or(resolved);
        }
    }
    resolved
}
