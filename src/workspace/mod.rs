//! A read-only view of a tree, with pending changes laid over it.
//!
//! Must never know: JavaScript.

mod credentials;
mod locate;
mod overlay;
mod view;
mod walk;

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use cap_std::fs::{Dir, OpenOptions, OpenOptionsExt, PermissionsExt};
use rustc_hash::FxHashMap;

pub use credentials::is_credential;
pub use view::View;
pub use walk::Kind;

use crate::edit::{ChangeSet, RelPath};
use crate::error::{Error, Result};

/// Larger files are not read. Offsets are 32 bits wide, and a syntax tree is many times its text.
pub const MAX_FILE_BYTES: u64 = 64 << 20;

/// Where a workspace lies. Finding it reads none of its files.
#[derive(Clone, Debug)]
pub struct Location {
    /// The workspace itself, with symlinks resolved.
    pub root: PathBuf,
    /// The git root, or the workspace where there is none. Patches go by this folder.
    pub repository: PathBuf,
    /// The way from `repository` to `root`.
    pub prefix: RelPath,
}

impl Location {
    pub fn find(folder: &Path) -> Result<Self> {
        let fail = |source| Error::Workspace { path: folder.to_owned(), source };
        let root = folder.canonicalize().map_err(fail)?;
        root.read_dir().map_err(fail)?;
        let repository = root.ancestors().find(|dir| dir.join(".git").exists()).unwrap_or(&root);
        let prefix =
            root.strip_prefix(repository).ok().and_then(Path::to_str).and_then(RelPath::new);
        let prefix = prefix.ok_or_else(|| fail(io::Error::other("its path is not UTF-8")))?;
        Ok(Self { repository: repository.to_owned(), root, prefix })
    }
}

#[derive(Clone, Debug, Default)]
pub struct Text {
    pub content: Arc<str>,
    pub executable: bool,
    /// The first byte that is not UTF-8. Each such byte reads as `_`, so offsets stay true, and
    /// the text can be analysed but must not be edited.
    pub invalid_at: Option<u32>,
}

#[derive(Debug)]
struct Entry {
    kind: Kind,
    /// Read at most once, so that every stage sees the same bytes.
    text: OnceLock<std::result::Result<Text, String>>,
    /// Where the file is on disk, if a pending change moves it.
    moved_from: Option<RelPath>,
}

impl Entry {
    fn new(kind: Kind) -> Self {
        Self { kind, text: OnceLock::new(), moved_from: None }
    }
}

#[derive(Debug)]
pub struct Workspace {
    location: Location,
    dir: Dir,
    entries: FxHashMap<RelPath, Entry>,
    sorted: Vec<(RelPath, Kind)>,
    has_symlinks: bool,
}

impl Workspace {
    /// Lists the tree. Files are read when first asked for.
    pub fn open(location: &Location) -> Result<Arc<Self>> {
        Self::open_after(location, &ChangeSet::default())
    }

    /// The tree as `pending` leaves it.
    pub fn open_after(location: &Location, pending: &ChangeSet) -> Result<Arc<Self>> {
        let dir = Dir::open_ambient_dir(&location.root, cap_std::ambient_authority())
            .map_err(|source| Error::Workspace { path: location.root.clone(), source })?;
        let mut sorted = walk::walk(location);
        let mut entries: FxHashMap<_, _> =
            sorted.iter().map(|(path, kind)| (path.clone(), Entry::new(*kind))).collect();
        if !pending.is_empty() {
            overlay::lay_over(&mut entries, pending);
            sorted = entries.iter().map(|(path, entry)| (path.clone(), entry.kind)).collect();
            sorted.sort_unstable();
        }
        let has_symlinks = sorted
            .iter()
            .any(|(path, kind)| *kind == Kind::Symlink && path.file_name() != "node_modules");
        Ok(Arc::new(Self { location: location.clone(), dir, entries, sorted, has_symlinks }))
    }

    pub fn root(&self) -> &Path {
        &self.location.root
    }

    /// Everything that the walk met, sorted by path.
    pub fn entries(&self) -> &[(RelPath, Kind)] {
        &self.sorted
    }

    /// The project's own regular files, sorted by path.
    pub fn files(&self) -> impl Iterator<Item = &RelPath> {
        self.sorted.iter().filter(|(_, kind)| *kind == Kind::File).map(|(path, _)| path)
    }

    pub fn has_symlinks(&self) -> bool {
        self.has_symlinks
    }

    pub fn kind(&self, path: &str) -> Option<Kind> {
        self.entries.get(path).map(|entry| entry.kind)
    }

    /// The text of a file, or why it cannot be had.
    pub fn read(&self, path: &RelPath) -> std::result::Result<&Text, &str> {
        let entry = self.entries.get(path).ok_or("it does not exist")?;
        let text = entry.text.get_or_init(|| self.load(path).map_err(|error| error.to_string()));
        text.as_ref().map_err(String::as_str)
    }

    /// The first bytes of a file, to tell its type without reading it all.
    pub fn peek(&self, path: &RelPath, length: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(length as usize);
        self.open_file(path)?.0.take(length).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn open_file(&self, path: &RelPath) -> io::Result<(cap_std::fs::File, cap_std::fs::Metadata)> {
        let moved_from = self.entries.get(path).and_then(|entry| entry.moved_from.as_ref());
        let path = moved_from.unwrap_or(path);
        if credentials::is_credential(path) {
            return Err(io::Error::other("it may hold credentials"));
        }
        // A FIFO swapped in since the walk must not block the run.
        let mut options = OpenOptions::new();
        options.read(true).custom_flags(rustix::fs::OFlags::NONBLOCK.bits() as i32);
        let file = self.dir.open_with(path.as_str(), &options)?;
        let metadata = file.metadata()?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        Ok((file, metadata))
    }

    fn load(&self, path: &RelPath) -> io::Result<Text> {
        let (file, metadata) = self.open_file(path)?;
        if metadata.len() > MAX_FILE_BYTES {
            return Err(io::Error::other(format!("it is over {} MiB", MAX_FILE_BYTES >> 20)));
        }
        let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
        file.take(MAX_FILE_BYTES).read_to_end(&mut bytes)?;
        let (content, invalid_at) = decode(&bytes);
        Ok(Text { content, invalid_at, executable: metadata.permissions().mode() & 0o100 != 0 })
    }
}

fn decode(bytes: &[u8]) -> (Arc<str>, Option<u32>) {
    match str::from_utf8(bytes) {
        Ok(text) => (text.into(), None),
        Err(error) => {
            let mut text = String::with_capacity(bytes.len());
            for chunk in bytes.utf8_chunks() {
                text.push_str(chunk.valid());
                text.extend(chunk.invalid().iter().map(|_| '_'));
            }
            (text.into(), Some(error.valid_up_to() as u32))
        }
    }
}

/// Reads a file that the walk does not cover, such as a dependency's, under the same limits.
pub fn read_outside(path: &Path) -> io::Result<String> {
    let named = path.to_str().and_then(|path| RelPath::new(path.trim_start_matches('/')));
    let metadata = path.metadata()?;
    if named.is_some_and(|path| credentials::is_credential(&path))
        || !metadata.is_file()
        || metadata.len() > MAX_FILE_BYTES
    {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    let bytes = std::fs::read(path)?;
    Ok(String::from_utf8(bytes)
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()))
}
