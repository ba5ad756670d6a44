//! Files that are read from git's objects, since the disk does not have them or may not be read.

use std::path::Path;
use std::sync::Arc;
use std::{fmt, io};

use gix_hash::ObjectId;
use gix_object::tree::EntryKind;
use gix_object::{FindExt, FindHeader};

use super::common_git_folder;
use crate::edit::RelPath;
use crate::workspace::{MAX_FILE_BYTES, too_large};

/// What git has at a path.
#[derive(Clone, Debug)]
pub enum Stored {
    File(Blob),
    Submodule(ObjectId),
    /// A partial clone has not fetched its list of files.
    MissingFolder,
}

#[derive(Clone, Debug)]
pub struct Blob {
    objects: Objects,
    id: ObjectId,
    pub executable: bool,
}

impl Blob {
    /// A partial clone has only the files that were checked out at some time.
    pub fn is_fetched(&self) -> bool {
        self.size().is_some()
    }

    pub fn read(&self) -> io::Result<Vec<u8>> {
        let missing = || io::Error::other("git has not fetched it");
        if self.size().ok_or_else(missing)? > MAX_FILE_BYTES {
            return Err(too_large());
        }
        let (handle, mut buffer) = (self.objects.handle().ok_or_else(missing)?, Vec::new());
        Ok(handle.find_blob(&self.id, &mut buffer).map_err(|_| missing())?.data.to_vec())
    }

    fn size(&self) -> Option<u64> {
        Some(self.objects.handle()?.try_header(&self.id).ok()??.size)
    }
}

/// One that cannot be opened has no objects.
#[derive(Clone)]
pub(super) struct Objects(Option<Arc<gix_odb::Store>>);

impl fmt::Debug for Objects {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Objects").finish_non_exhaustive()
    }
}

impl Objects {
    pub fn of(repository: &Path, hash: gix_hash::Kind) -> Self {
        Self::in_folder(&common_git_folder(repository), hash)
    }

    pub fn in_folder(git_folder: &Path, hash: gix_hash::Kind) -> Self {
        let (folder, no_replacements) = (git_folder.join("objects"), &mut std::iter::empty());
        Self(
            gix_odb::Store::at_opts(folder, hash, no_replacements, Default::default())
                .ok()
                .map(Arc::new),
        )
    }

    fn handle(&self) -> Option<gix_odb::store::Handle<Arc<gix_odb::Store>>> {
        Some(self.0.as_ref()?.to_handle_arc())
    }

    /// With paths that start at `folder`.
    pub fn list_commit(
        &self,
        folder: &RelPath,
        commit: ObjectId,
    ) -> Option<Vec<(RelPath, Stored)>> {
        let tree = self.handle()?.find_commit(&commit, &mut Vec::new()).ok()?.tree();
        let mut found = Vec::new();
        self.list(folder.clone(), EntryKind::Tree, tree, &mut found);
        Some(found)
    }

    /// Adds what lies at `path` and below it, but for symlinks and installed packages.
    pub fn list(
        &self,
        path: RelPath,
        kind: EntryKind,
        id: ObjectId,
        found: &mut Vec<(RelPath, Stored)>,
    ) {
        let mut queue = vec![(path, kind, id)];
        while let Some((path, kind, id)) = queue.pop() {
            let file = |executable| Stored::File(Blob { objects: self.clone(), id, executable });
            let stored = match kind {
                _ if path.is_installed() => continue,
                EntryKind::Link => continue,
                EntryKind::Blob => file(false),
                EntryKind::BlobExecutable => file(true),
                EntryKind::Commit => Stored::Submodule(id),
                EntryKind::Tree => match self.children(&path, id) {
                    None => Stored::MissingFolder,
                    Some(children) => {
                        queue.extend(children);
                        continue;
                    }
                },
            };
            found.push((path, stored));
        }
    }

    fn children(
        &self,
        folder: &RelPath,
        tree: ObjectId,
    ) -> Option<Vec<(RelPath, EntryKind, ObjectId)>> {
        let mut buffer = Vec::new();
        let entries = self.handle()?.find_tree(&tree, &mut buffer).ok()?.entries;
        let children = entries.into_iter().filter_map(|entry| {
            let path = folder.join(str::from_utf8(entry.filename).ok()?)?;
            (path != *folder && path.parent() == *folder)
                .then(|| (path, entry.mode.kind(), entry.oid.into()))
        });
        Some(children.collect())
    }
}
