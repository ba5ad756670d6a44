//! The tree as a set of changes leaves it.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Kind, Workspace};
use crate::edit::{ChangeSet, FileChange, RelPath};
use crate::os::slashed;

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
    /// The paths that only the changes have, sorted.
    added: Arc<[RelPath]>,
}

impl View {
    pub fn unchanged(base: &Arc<Workspace>) -> Self {
        Self { base: base.clone(), overlay: Arc::default(), added: Arc::default() }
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
        let mut added: Vec<_> =
            overlay.keys().filter(|it| base.kind(it.as_str()).is_none()).cloned().collect();
        added.sort_unstable();
        Self { base: base.clone(), overlay: Arc::new(overlay), added: added.into() }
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

    /// Those that the changes remove are among them.
    pub fn paths_starting_with<'a>(&'a self, start: &'a str) -> impl Iterator<Item = &'a RelPath> {
        let (old, new) = (self.base.entries(), &self.added);
        let old = old[old.partition_point(|it| it.0.as_str() < start)..].iter().map(|it| &it.0);
        let new = new[new.partition_point(|it| it.as_str() < start)..].iter();
        let has_start = move |path: &&RelPath| path.as_str().starts_with(start);
        old.take_while(has_start).chain(new.take_while(has_start))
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
        let mut absolute = self.base.root().to_owned();
        absolute.extend(path.split_terminator('/'));
        absolute
    }

    /// Like [`Self::relative`].
    pub fn inside(&self, path: &Path) -> Option<RelPath> {
        RelPath::new(&self.relative(path)?)
    }

    /// The part of a normalised absolute path below the root, if it lies there.
    pub fn relative<'a>(&self, path: &'a Path) -> Option<Cow<'a, str>> {
        if cfg!(windows) {
            return slashed(path.strip_prefix(self.base.root()).ok()?);
        }
        // The resolver asks this for each path that it tries, and text compares faster.
        let rest = path.to_str()?.strip_prefix(self.base.root().to_str()?.trim_end_matches('/'))?;
        (if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }).map(Cow::Borrowed)
    }
}
