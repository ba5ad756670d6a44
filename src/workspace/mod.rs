//! A read-only view of a tree, with pending changes laid over it.
//!
//! Must never know: JavaScript.

mod cache;
mod credentials;
mod locate;
mod outside;
mod overlay;
mod protected;
mod stamp;
mod tokens;
mod tracked;
mod view;
mod walk;

use std::hash::Hash;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::SystemTime;

use cap_std::fs::{Dir, OpenOptions, OpenOptionsExt, PermissionsExt};
use rustc_hash::FxHashMap;
use rustix::fs::AtFlags;

pub use cache::Cache;
#[cfg(feature = "ebpf")]
pub use credentials::credential_patterns;
pub use credentials::is_credential;
pub use locate::{means_home, path_inside};
pub use outside::denied_by_sandbox;
pub use protected::{HOOK, protected_kind};
pub use tokens::{holds_tokens, mask_tokens};
pub use view::View;
pub use walk::Kind;

use self::cache::ContentHash;
use self::stamp::Stamp;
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
    /// Of `text`, and only where there is a cache to ask.
    hash: OnceLock<ContentHash>,
    /// Where the file is on disk, if a pending change moves it.
    moved_from: Option<RelPath>,
}

impl Entry {
    fn new(kind: Kind) -> Self {
        Self { kind, text: OnceLock::new(), hash: OnceLock::new(), moved_from: None }
    }
}

#[derive(Debug)]
pub struct Workspace {
    location: Location,
    dir: Dir,
    entries: FxHashMap<RelPath, Entry>,
    sorted: Vec<(RelPath, Kind)>,
    has_symlinks: bool,
    cache: Option<Arc<Cache>>,
    /// The first, by name, of the files outside that a sandbox has kept from being read.
    denied: Mutex<Option<PathBuf>>,
}

impl Workspace {
    /// Lists the tree. Files are read when first asked for.
    pub fn list(location: &Location, cache: Option<Arc<Cache>>) -> Result<Self> {
        let dir = Dir::open_ambient_dir(&location.root, cap_std::ambient_authority())
            .map_err(|source| Error::Workspace { path: location.root.clone(), source })?;
        let sorted = walk::walk(location);
        let entries = sorted.iter().map(|(path, kind)| (path.clone(), Entry::new(*kind))).collect();
        let has_symlinks = sorted
            .iter()
            .any(|(path, kind)| *kind == Kind::Symlink && path.file_name() != "node_modules");
        let denied = Mutex::new(outside::denied_ignore_rules(location));
        Ok(Self { location: location.clone(), dir, entries, sorted, has_symlinks, cache, denied })
    }

    /// The tree as `pending` leaves it.
    pub fn after(mut self, pending: &ChangeSet) -> Arc<Self> {
        if !pending.is_empty() {
            overlay::lay_over(&mut self.entries, pending);
            self.sorted =
                self.entries.iter().map(|(path, entry)| (path.clone(), entry.kind)).collect();
            self.sorted.sort_unstable();
        }
        Arc::new(self)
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
        let load = || self.load(path, entry).map_err(|error| error.to_string());
        entry.text.get_or_init(load).as_ref().map_err(String::as_str)
    }

    /// What `analyse` makes of a file's text. A server remembers it between calls, so it must
    /// depend on the text and on `variant` alone.
    pub fn analysis<T: Send + Sync + 'static>(
        &self,
        path: &RelPath,
        variant: impl Hash,
        analyse: impl FnOnce(&Text) -> T,
    ) -> std::result::Result<Arc<T>, &str> {
        let text = self.read(path)?;
        let analyse = |text: &Text| {
            let _file = crate::in_flight::enter(path.as_str());
            analyse(text)
        };
        let Some(cache) = &self.cache else { return Ok(Arc::new(analyse(text))) };
        let hash = *self.entries[path].hash.get_or_init(|| ContentHash::of(text));
        Ok(cache.analysis(text, hash, variant, analyse))
    }

    /// The first bytes of a file, to tell its type without reading it all.
    pub fn peek(&self, path: &RelPath, length: u64) -> io::Result<Vec<u8>> {
        let known = self.entries.get(path).and_then(|entry| entry.text.get()?.as_ref().ok());
        let mut bytes = Vec::with_capacity(length as usize);
        match known.filter(|text| text.invalid_at.is_none()) {
            Some(text) => text.content.as_bytes().take(length).read_to_end(&mut bytes)?,
            None => self.open_file(self.on_disk(path)?)?.0.take(length).read_to_end(&mut bytes)?,
        };
        Ok(bytes)
    }

    /// Where a file's bytes are, if they may be read.
    fn on_disk<'a>(&'a self, path: &'a RelPath) -> io::Result<&'a RelPath> {
        let moved_from = self.entries.get(path).and_then(|entry| entry.moved_from.as_ref());
        let path = moved_from.unwrap_or(path);
        if credentials::is_credential(path) {
            return Err(io::Error::other("it may hold credentials"));
        }
        Ok(path)
    }

    fn open_file(&self, path: &RelPath) -> io::Result<(cap_std::fs::File, cap_std::fs::Metadata)> {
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

    fn load(&self, path: &RelPath, entry: &Entry) -> io::Result<Text> {
        let path = self.on_disk(path)?;
        let Some(cache) = &self.cache else {
            let (file, metadata) = self.open_file(path)?;
            return read_text(&file, &metadata);
        };
        // Wherever this `stat` may lead, it can only name a file that was opened inside the tree.
        let stat = rustix::fs::statat(&self.dir, path.as_str(), AtFlags::SYMLINK_NOFOLLOW);
        if let Some((text, hash)) = stat.ok().and_then(|stat| cache.text(&Stamp::of(&stat))) {
            entry.hash.get_or_init(|| hash);
            return Ok(text);
        }
        let now = SystemTime::now();
        let (file, metadata) = self.open_file(path)?;
        let stamp = Stamp::of(&rustix::fs::fstat(&file)?);
        let text = read_text(&file, &metadata)?;
        if stamp.has_settled(now) {
            entry.hash.get_or_init(|| cache.keep_text(stamp, &text));
        }
        Ok(text)
    }
}

fn read_text(file: &cap_std::fs::File, metadata: &cap_std::fs::Metadata) -> io::Result<Text> {
    if metadata.len() > MAX_FILE_BYTES {
        return Err(io::Error::other(format!("it is over {} MiB", MAX_FILE_BYTES >> 20)));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    file.take(MAX_FILE_BYTES).read_to_end(&mut bytes)?;
    let (content, invalid_at) = decode(&bytes);
    Ok(Text { content, invalid_at, executable: metadata.permissions().mode() & 0o100 != 0 })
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
