//! A read-only view of a tree, with pending changes laid over it.
//!
//! Must never know: JavaScript.

mod beyond;
mod cache;
mod error;
mod git;
mod locate;
mod outside;
mod overlay;
mod protected;
mod stamp;
mod view;
mod walk;

use std::fs::File;
use std::hash::Hash;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::SystemTime;

use cap_std::fs::{Dir, OpenOptions, OpenOptionsExt};
use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashSet};

use self::beyond::Submodule;
use self::cache::ContentHash;
pub use self::error::WorkspaceError;
use self::git::{Blob, Tracked};
pub use self::stamp::Stamp;
use crate::edit::{ChangeSet, FileChange, RelPath};
use crate::error::Result;
use crate::os;
use crate::real_path::RealPath;
use crate::secrets::is_credential;
pub use cache::Cache;
pub use git::{GitSettings, common_git_folder, git_folder};
pub use locate::{means_home, path_inside};
pub use outside::denied_by_sandbox;
pub use protected::{CI, HOOK, PROTECTED, protected_kind};
pub use view::View;
pub use walk::Kind;

/// Larger files are not read. Offsets are 32 bits wide, and a syntax tree is many times its text.
pub const MAX_FILE_BYTES: u64 = 64 << 20;

/// Files and folders, not counting what is inside an ignored one.
const MAX_ENTRIES: usize = 1_000_000;

/// Where a workspace lies. Finding it reads none of its files.
#[derive(Clone, Debug)]
pub struct Location {
    /// The workspace itself, with symlinks resolved.
    pub root: PathBuf,
    /// The git root, or the workspace where there is none. Patches go by this folder.
    pub repository: PathBuf,
    /// The way from `repository` to `root`.
    pub prefix: RelPath,
    pub git: GitSettings,
}

impl Location {
    pub fn find(folder: &Path) -> Result<Self> {
        let this = Self::given(folder, GitSettings::default())?;
        Ok(Self { git: GitSettings::of(&this.repository), ..this })
    }

    /// For a confined process, which cannot ask git.
    pub fn given(folder: &Path, git: GitSettings) -> Result<Self> {
        let fail = |source| WorkspaceError::Workspace { path: folder.to_owned(), source };
        let root = folder.real().map_err(fail)?;
        root.read_dir().map_err(fail)?;
        let repository = root.ancestors().find(|dir| dir.join(".git").exists()).unwrap_or(&root);
        let prefix =
            root.strip_prefix(repository).ok().and_then(Path::to_str).and_then(RelPath::new);
        let prefix = prefix.ok_or_else(|| fail(io::Error::other("its path is not UTF-8")))?;
        Ok(Self { repository: repository.to_owned(), root, prefix, git })
    }

    pub fn of_repository(&self) -> Self {
        Self { root: self.repository.clone(), prefix: RelPath::root(), ..self.clone() }
    }

    /// The files in git's index, and the folders that hold them.
    pub fn tracked_paths(&self) -> FxHashSet<PathBuf> {
        Tracked::read(self).paths()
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

#[derive(Clone, Debug)]
struct Entry {
    kind: Kind,
    /// Read at most once, so that every stage sees the same bytes.
    text: OnceLock<std::result::Result<Text, String>>,
    /// Of `text`, and only where there is a cache to ask.
    hash: OnceLock<ContentHash>,
    /// Of the file that `text` was read from.
    stamp: OnceLock<Stamp>,
    /// Where the file is on disk, if a pending change moves it.
    moved_from: Option<RelPath>,
    /// For a file that is read from git.
    blob: Option<Box<Blob>>,
}

impl Entry {
    fn new(kind: Kind) -> Self {
        Self {
            kind,
            text: OnceLock::new(),
            hash: OnceLock::new(),
            stamp: OnceLock::new(),
            moved_from: None,
            blob: None,
        }
    }
}

/// An entry is large, and a plain hash map would have up to as many empty slots as full ones.
type Entries = IndexMap<RelPath, Entry, FxBuildHasher>;

#[derive(Debug)]
pub struct Workspace {
    location: Location,
    dir: Arc<Dir>,
    entries: Entries,
    sorted: Vec<(RelPath, Kind)>,
    has_symlinks: bool,
    /// Some of its files are read from git.
    has_blobs: bool,
    submodules: Vec<Submodule>,
    /// Those whose list of files a partial clone has not fetched.
    missing_folders: Vec<RelPath>,
    /// What the pending changes delete or move away.
    removed: Vec<RelPath>,
    cache: Option<Arc<Cache>>,
    /// The first, by name, of the files outside that a sandbox has kept from being read.
    denied: Mutex<Option<PathBuf>>,
    executables: OnceLock<FxHashSet<RelPath>>,
}

impl Workspace {
    /// Lists the tree. Files are read when first asked for.
    pub fn list(location: &Location, cache: Option<Arc<Cache>>) -> Result<Self> {
        let mut this = Self::with_entries(location, cache, walk::walk(location, MAX_ENTRIES)?)?;
        if location.may_lack_files() {
            this.add_stored(Tracked::read(location).not_checked_out());
        }
        Ok(this)
    }

    fn with_entries(
        location: &Location,
        cache: Option<Arc<Cache>>,
        sorted: Vec<(RelPath, Kind)>,
    ) -> Result<Self> {
        let dir = Dir::open_ambient_dir(&location.root, cap_std::ambient_authority())
            .map_err(|source| WorkspaceError::Workspace { path: location.root.clone(), source })?;
        Ok(Self {
            location: location.clone(),
            dir: dir.into(),
            entries: sorted.iter().map(|(path, kind)| (path.clone(), Entry::new(*kind))).collect(),
            has_symlinks: sorted.iter().any(is_own_symlink),
            sorted,
            has_blobs: false,
            submodules: Vec::new(),
            missing_folders: Vec::new(),
            removed: Vec::new(),
            cache,
            denied: Mutex::new(outside::denied_ignore_rules(location)),
            executables: OnceLock::new(),
        })
    }

    /// A copy that shares what has been read so far.
    pub fn fork(&self) -> Self {
        Self {
            location: self.location.clone(),
            dir: self.dir.clone(),
            entries: self.entries.clone(),
            sorted: self.sorted.clone(),
            has_symlinks: self.has_symlinks,
            has_blobs: self.has_blobs,
            submodules: self.submodules.clone(),
            missing_folders: self.missing_folders.clone(),
            removed: self.removed.clone(),
            cache: self.cache.clone(),
            executables: OnceLock::new(),
            denied: Mutex::default(),
        }
    }

    /// The tree as `pending` leaves it.
    pub fn after(mut self, pending: &ChangeSet) -> Arc<Self> {
        if !pending.is_empty() {
            overlay::lay_over(&mut self.entries, pending);
            self.sort_entries();
            self.removed.extend(pending.files().iter().filter_map(FileChange::old_path).cloned());
            self.removed.retain(|path| !self.entries.contains_key(path));
        }
        Arc::new(self)
    }

    /// The files that the disk may still have, and this tree lacks.
    pub fn removed(&self) -> &[RelPath] {
        &self.removed
    }

    /// Whether another program would read the same at this path.
    pub fn is_as_on_disk(&self, path: &RelPath) -> bool {
        self.read(path).is_ok()
            && self
                .entries
                .get(path)
                .is_some_and(|it| it.stamp.get().is_some() && it.moved_from.is_none())
    }

    fn sort_entries(&mut self) {
        self.sorted = self.entries.iter().map(|(path, entry)| (path.clone(), entry.kind)).collect();
        self.sorted.par_sort_unstable();
        self.has_symlinks = self.sorted.iter().any(is_own_symlink);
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

    /// Like [`Self::read`], for a file that is of no use unless all of it is UTF-8.
    pub fn read_whole(&self, path: &RelPath) -> std::result::Result<&str, String> {
        let text = self.read(path)?;
        text.invalid_at
            .map_or(Ok(&text.content), |offset| Err(format!("byte {offset} is not UTF-8")))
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

    /// What `make` gives for a text that is not on the disk, such as a file's new one, and for all
    /// else that it depends on. A server remembers the last result of each type for each path.
    pub fn remembered<I, T>(
        &self,
        path: &RelPath,
        input: (Arc<str>, I),
        make: impl FnOnce(&(Arc<str>, I)) -> T,
    ) -> T
    where
        I: PartialEq + Send + Sync + 'static,
        T: Clone + Send + Sync + 'static,
    {
        match &self.cache {
            Some(cache) => cache.remembered(path, input, make),
            None => make(&input),
        }
    }

    /// The first bytes of a file, to tell its type without reading it all.
    pub fn peek(&self, path: &RelPath, length: u64) -> io::Result<Vec<u8>> {
        let known = self.entries.get(path).and_then(|entry| entry.text.get()?.as_ref().ok());
        let mut bytes = Vec::with_capacity(length as usize);
        match known.filter(|text| text.invalid_at.is_none()) {
            Some(text) => text.content.as_bytes().take(length).read_to_end(&mut bytes)?,
            None => {
                let on_disk = self.on_disk(path)?;
                match self.entries.get(path).and_then(|entry| entry.blob.as_ref()) {
                    Some(blob) => blob.read()?.as_slice().take(length).read_to_end(&mut bytes)?,
                    None => self.open_file(on_disk)?.0.take(length).read_to_end(&mut bytes)?,
                }
            }
        };
        Ok(bytes)
    }

    /// Where a file's bytes are, if they may be read.
    fn on_disk<'a>(&'a self, path: &'a RelPath) -> io::Result<&'a RelPath> {
        let moved_from = self.entries.get(path).and_then(|entry| entry.moved_from.as_ref());
        let path = moved_from.unwrap_or(path);
        if is_credential(path) {
            return Err(io::Error::other("it may hold credentials"));
        }
        Ok(path)
    }

    fn open_file(&self, path: &RelPath) -> io::Result<(File, Stamp)> {
        // A FIFO swapped in since the walk must not block the run.
        let mut options = OpenOptions::new();
        options.read(true).custom_flags(os::NO_WAIT);
        let file = self.dir.open_with(path.as_str(), &options)?.into_std();
        let stat = file.metadata()?;
        if !stat.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        Ok((file, Stamp::of(&stat)))
    }

    /// Wherever this `stat` may lead, it can only equal that of a file that was opened inside the tree.
    fn stamp(&self, path: &RelPath) -> Option<Stamp> {
        let stat = self.root().join(path.as_str()).symlink_metadata();
        stat.ok().map(|stat| Stamp::of(&stat))
    }

    fn load(&self, path: &RelPath, entry: &Entry) -> io::Result<Text> {
        let mut text = self.load_as_stored(path, entry)?;
        // Files have no modes there, and git keeps them in its index.
        if cfg!(windows) {
            let executables =
                self.executables.get_or_init(|| Tracked::read(&self.location).executables());
            let in_repository = self.location.prefix.join(self.on_disk(path)?.as_str());
            text.executable = in_repository.is_some_and(|it| executables.contains(&it));
        }
        Ok(text)
    }

    fn load_as_stored(&self, path: &RelPath, entry: &Entry) -> io::Result<Text> {
        let path = self.on_disk(path)?;
        if let Some(blob) = &entry.blob {
            let (content, invalid_at) = decode(&blob.read()?);
            return Ok(Text { content, invalid_at, executable: blob.executable });
        }
        if let Some(cache) = &self.cache
            && let Some(stamp) = self.stamp(path)
            && let Some((text, hash)) = cache.text(&stamp)
        {
            entry.hash.get_or_init(|| hash);
            entry.stamp.get_or_init(|| stamp);
            return Ok(text);
        }
        let now = SystemTime::now();
        let (file, stamp) = self.open_file(path)?;
        let text = read_text(&file, entry.stamp.get_or_init(|| stamp))?;
        if let Some(cache) = &self.cache
            && stamp.has_settled(now)
        {
            entry.hash.get_or_init(|| cache.keep_text(stamp, &text));
        }
        Ok(text)
    }

    /// Fails if a file that `changes` are made from is no longer as it was read.
    pub fn require_unchanged(&self, changes: &ChangeSet) -> Result<()> {
        let has_changed = |path: &&RelPath| {
            let entry = self.entries.get(*path).filter(|entry| entry.kind == Kind::File);
            let before = entry.and_then(|entry| entry.stamp.get());
            before.is_some_and(|before| {
                self.on_disk(path).ok().and_then(|it| self.stamp(it)) != Some(*before)
            })
        };
        match changes.files().par_iter().filter_map(FileChange::old_path).find_first(has_changed) {
            Some(file) => Err(WorkspaceError::ChangedMeanwhile { file: file.to_string() }.into()),
            None => Ok(()),
        }
    }

    /// For the large values of a run. Freeing them takes time that a process about to end can save.
    pub fn discard<T>(&self, value: T) {
        if self.cache.is_none() {
            std::mem::forget(value);
        }
    }
}

fn is_own_symlink((path, kind): &(RelPath, Kind)) -> bool {
    *kind == Kind::Symlink && path.file_name() != "node_modules"
}

fn read_text(file: &File, stamp: &Stamp) -> io::Result<Text> {
    if stamp.size() > MAX_FILE_BYTES {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(stamp.size() as usize);
    // Stopping at its size saves a call. If it has grown, its stamp says so.
    file.take(stamp.size()).read_to_end(&mut bytes)?;
    let (content, invalid_at) = decode(&bytes);
    Ok(Text { content, invalid_at, executable: stamp.is_executable() })
}

fn too_large() -> io::Error {
    io::Error::other(format!("it is over {} MiB", MAX_FILE_BYTES >> 20))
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

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn notices_a_file_that_changes_after_it_was_read() {
        for cache in [None, Some(Arc::default())] {
            let folder = tempfile::tempdir().unwrap();
            fs::write(folder.path().join("a.js"), "one").unwrap();
            let workspace =
                Workspace::list(&Location::find(folder.path()).unwrap(), cache).unwrap();
            let path = RelPath::root().child("a.js");
            let text = workspace.read(&path).unwrap().content.clone();
            let changes =
                ChangeSet::new(vec![FileChange::Delete { path, text, executable: false }]);
            workspace.require_unchanged(&changes).unwrap();

            fs::write(folder.path().join("a.js"), "other").unwrap();
            let error = workspace.require_unchanged(&changes).unwrap_err();
            assert_eq!(error.to_string(), "a.js changed while regraft was working on it");
        }
    }

    #[test]
    fn refuses_a_tree_with_too_many_entries() {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir_all(folder.path().join("a/b")).unwrap();
        fs::write(folder.path().join("a/b/c.js"), "").unwrap();
        let location = Location::find(folder.path()).unwrap();
        assert!(walk::walk(&location, 3).is_ok());
        assert!(
            walk::walk(&location, 2).unwrap_err().to_string().contains("over 2 files and folders")
        );
    }
}
