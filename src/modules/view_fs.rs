//! Lets the resolver see the workspace with its pending changes, and the disk beyond it.

use std::io;
use std::path::{Path, PathBuf};

use oxc_resolver::{FileMetadata, FileSystem, FileSystemOs, ResolveError};

use crate::edit::RelPath;
use crate::syntax::require_shallow;
use crate::workspace::{Kind, View};

pub struct ViewFs(pub Option<View>);

enum Lookup {
    File,
    Folder,
    Absent,
    AskDisk,
}

impl ViewFs {
    fn look_up(&self, path: &Path) -> Lookup {
        let Some((view, relative)) =
            self.0.as_ref().and_then(|view| Some((view, view.relative(path)?)))
        else {
            return Lookup::AskDisk;
        };
        let folder = relative.rsplit_once('/').map_or("", |(folder, _)| folder);
        match view.kind(relative) {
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
        match self.look_up(path) {
            Lookup::File => Ok(FileMetadata::new(true, false, false)),
            Lookup::Folder => Ok(FileMetadata::new(false, true, false)),
            Lookup::Absent => Err(io::ErrorKind::NotFound.into()),
            Lookup::AskDisk => on_disk(),
        }
    }
}

impl FileSystem for ViewFs {
    fn new() -> Self {
        Self(None)
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.read_to_string(path).map(String::into_bytes)
    }

    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        let view = self.0.as_ref().ok_or(io::ErrorKind::NotFound)?;
        let own = || Some(view.read(&RelPath::new(view.relative(path)?)?)?.to_string());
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
        FileSystemOs::canonicalize(path)
    }
}
