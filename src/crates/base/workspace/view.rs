//! The tree as a set of changes leaves it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Kind, Workspace};
use crate::edit::{ChangeSet, FileChange, RelPath};

#[derive(Debug)]
enum Overlay {
    Text(Arc<str>),
    MovedFrom(RelPath),
    /// A folder that only the changes make.
    Folder,
    Gone,
}

#[derive(Clone, Debug)]
pub struct View {
    base: Arc<Workspace>,
    overlay: Arc<FxHashMap<RelPath, Overlay>>,
}

impl View {
    pub fn unchanged(base: &Arc<Workspace>) -> Self {
        Self { base: base.clone(), overlay: Arc::default() }
    }

    pub fn after(base: &Arc<Workspace>, changes: &ChangeSet) -> Self {
        let old_paths = changes.files().iter().filter_map(FileChange::old_path);
        let mut overlay: FxHashMap<_, _> =
            old_paths.map(|old| (old.clone(), Overlay::Gone)).collect();
        overlay.extend(changes.files().iter().filter_map(|change| match change {
            FileChange::Create { path, text } | FileChange::Edit { to: path, after: text, .. } => {
                Some((path.clone(), Overlay::Text(text.clone())))
            }
            FileChange::Rename { from, to } => Some((to.clone(), Overlay::MovedFrom(from.clone()))),
            FileChange::Delete { .. } => None,
        }));
        let new_paths = changes.files().iter().filter_map(FileChange::new_path);
        let folders = new_paths.flat_map(RelPath::ancestors).filter(|it| base.kind(it).is_none());
        overlay.extend(folders.filter_map(RelPath::new).map(|folder| (folder, Overlay::Folder)));
        Self { base: base.clone(), overlay: Arc::new(overlay) }
    }

    pub fn base(&self) -> &Workspace {
        &self.base
    }

    pub fn kind(&self, path: &str) -> Option<Kind> {
        match self.overlay.get(path) {
            Some(Overlay::Gone) => None,
            Some(Overlay::Folder) => Some(Kind::Folder),
            Some(_) => Some(Kind::File),
            None => self.base.kind(path),
        }
    }

    pub fn read(&self, path: &RelPath) -> Option<&Arc<str>> {
        let origin = match self.overlay.get(path) {
            Some(Overlay::Gone | Overlay::Folder) => return None,
            Some(Overlay::Text(text)) => return Some(text),
            Some(Overlay::MovedFrom(origin)) => origin,
            None => path,
        };
        self.base.read(origin).ok().map(|text| &text.content)
    }

    pub fn absolute(&self, path: &str) -> PathBuf {
        if path.is_empty() { self.base.root().to_owned() } else { self.base.root().join(path) }
    }

    /// The part of a normalised absolute path below the root, if it lies there.
    pub fn relative<'a>(&self, path: &'a Path) -> Option<&'a str> {
        let rest = path.to_str()?.strip_prefix(self.base.root().to_str()?.trim_end_matches('/'))?;
        if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
    }
}
