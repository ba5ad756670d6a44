//! Lets the resolver see the workspace with its pending changes, and the disk beyond it.

use std::borrow::Cow;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use oxc_resolver::{FileMetadata, FileSystem, FileSystemOs, ResolveError};
use regraft_base::os::slashed;
use regraft_base::real_path::RealPath;
use regraft_base::threads::lock;
use regraft_base::workspace::{Kind, View};
use rustc_hash::FxHashMap;

use super::package_name;
use crate::syntax::require_shallow;

#[derive(Default)]
pub struct ViewFs {
    view: Option<View>,
    /// For each installed package, the folder of the workspace that it is a link to, if it is one.
    links: Mutex<FxHashMap<String, Option<PathBuf>>>,
}

enum Lookup {
    File,
    Folder,
    Absent,
    AskDisk,
}

impl ViewFs {
    pub fn of(view: View) -> Self {
        Self { view: Some(view), ..Self::default() }
    }

    /// In a monorepo, `node_modules/@m/a/x.js` is `packages/a/x.js`, which the disk may not have yet.
    fn past_link<'a>(&self, path: &'a Path) -> Cow<'a, Path> {
        let inside_workspace = || {
            let (view, text) = (self.view.as_ref()?, slashed(path)?);
            let (_, installed) = text.rsplit_once("/node_modules/")?;
            let rest = installed[package_name(installed).len()..].strip_prefix('/')?;
            let package = &text[..text.len() - rest.len() - 1];
            let follow = || {
                let real = Path::new(package).real().ok()?;
                (view.kind(&view.relative(&real)?) == Some(Kind::Folder)).then_some(real)
            };
            let mut links = lock(&self.links);
            Some(links.entry(package.to_owned()).or_insert_with(follow).as_ref()?.join(rest))
        };
        inside_workspace().map_or(path.into(), Cow::Owned)
    }

    fn look_up(&self, path: &Path) -> Lookup {
        let Some((view, relative)) =
            self.view.as_ref().and_then(|view| Some((view, view.relative(path)?)))
        else {
            return Lookup::AskDisk;
        };
        let folder = relative.rsplit_once('/').map_or("", |(folder, _)| folder);
        match view.kind(&relative) {
            Some(Kind::File) => Lookup::File,
            Some(Kind::Folder) => Lookup::Folder,
            None if view.kind(folder) == Some(Kind::Folder) => Lookup::Absent,
            _ => Lookup::AskDisk,
        }
    }

    fn stat(
        &self,
        path: &Path,
        on_disk: impl FnOnce() -> io::Result<FileMetadata>,
    ) -> io::Result<FileMetadata> {
        match self.look_up(&self.past_link(path)) {
            Lookup::File => Ok(FileMetadata::new(true, false, false)),
            Lookup::Folder => Ok(FileMetadata::new(false, true, false)),
            Lookup::Absent => Err(io::ErrorKind::NotFound.into()),
            Lookup::AskDisk => on_disk(),
        }
    }
}

impl FileSystem for ViewFs {
    fn new() -> Self {
        Self::default()
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.read_to_string(path).map(String::into_bytes)
    }

    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        let view = self.view.as_ref().ok_or(io::ErrorKind::NotFound)?;
        let path = &*self.past_link(path);
        let own = || Some(view.read(&view.inside(path)?)?.to_string());
        let text = match self.look_up(path) {
            Lookup::AskDisk => view.base().read_outside(path)?,
            _ => own().ok_or(io::ErrorKind::NotFound)?,
        };
        require_shallow(&text).map_err(|error| io::Error::other(error.message))?;
        Ok(text)
    }

    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.stat(path, || FileSystemOs::metadata(path))
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.stat(path, || FileSystemOs::symlink_metadata(path))
    }

    fn read_link(&self, path: &Path) -> Result<PathBuf, ResolveError> {
        FileSystemOs::read_link(path)
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        path.real()
    }
}
