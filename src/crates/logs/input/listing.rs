//! The files that one search reads, in order, each with the name that an answer gives it.

use std::fs::{self, File, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use cap_std::fs::{Dir, OpenOptions, OpenOptionsExt};
use regraft_base::os;
use regraft_base::wording::excerpt;
use rustc_hash::{FxHashMap, FxHashSet};

use super::names::Rotation;
use crate::Unreadable;
use crate::record::Time;

pub const STDIN: &str = "-";
const MAX_LABEL_BYTES: usize = 120;

#[derive(Debug)]
pub struct LogFile {
    /// Printable, and what a cursor calls the file.
    pub label: String,
    /// With symlinks resolved, unless it is a pipe.
    pub path: PathBuf,
    /// The folder that opening the file must not leave.
    pub confined_to: Option<PathBuf>,
    /// When it was listed. A pipe has none.
    pub size: Option<u64>,
    pub modified: Time,
}

impl LogFile {
    pub fn new(
        label: String,
        path: PathBuf,
        confined_to: Option<PathBuf>,
        metadata: &Metadata,
    ) -> Self {
        let (size, modified) = (
            metadata.is_file().then_some(metadata.len()),
            Time::from_second(os::modified(metadata).as_secs().cast_signed()),
        );
        Self { label, path, confined_to, size, modified }
    }

    pub fn stdin() -> Self {
        Self {
            label: "stdin".into(),
            path: STDIN.into(),
            confined_to: None,
            size: None,
            modified: Time::now(),
        }
    }

    pub fn open(&self) -> Result<File, Unreadable> {
        if self.path == Path::new(STDIN) {
            return Ok(os::stdin_as_file()?);
        }
        let Some(root) = &self.confined_to else { return Ok(File::open(&self.path)?) };
        // A symlink or a FIFO may have been swapped in since the listing.
        let inner = self.path.strip_prefix(root).map_err(io::Error::other)?;
        let mut options = OpenOptions::new();
        options.read(true).custom_flags(os::NO_WAIT | os::NO_FOLLOW);
        let folder = Dir::open_ambient_dir(root, cap_std::ambient_authority())?;
        let file = folder.open_with(inner, &options)?.into_std();
        if file.metadata()?.is_file() { Ok(file) } else { Err(Unreadable::Special) }
    }
}

#[derive(Debug)]
pub struct Skipped {
    pub label: String,
    pub reason: Unreadable,
}

#[derive(Debug, Default)]
pub struct Logs {
    pub files: Vec<LogFile>,
    pub skipped: Vec<Skipped>,
    /// Older files of a set whose live file was named alone.
    pub unnamed_rotations: usize,
}

impl Logs {
    pub fn skip(&mut self, label: &Path, reason: Unreadable) {
        self.skipped.push(Skipped { label: self::label(label), reason });
    }

    /// Drops a file that was reached twice, puts rotated sets oldest first, and tells apart files
    /// that have one label.
    pub fn arrange(&mut self) {
        let mut seen = FxHashSet::default();
        self.files.retain(|file| seen.insert(file.path.clone()));
        self.files.sort_by_cached_key(|LogFile { path, .. }| {
            (path.parent().map(Path::to_owned), Rotation::of(path), path.clone())
        });
        let mut uses = FxHashMap::<String, usize>::default();
        for file in &self.files {
            *uses.entry(file.label.clone()).or_default() += 1;
        }
        for file in self.files.iter_mut().filter(|file| uses[&file.label] > 1) {
            file.label = label(&file.path);
        }
        if let [only] = &self.files[..] {
            self.unnamed_rotations = older_files(&only.path).unwrap_or(0);
        }
    }

    /// A pipe cannot.
    pub fn can_be_read_again(&self) -> bool {
        self.files.iter().all(|file| file.size.is_some())
    }

    /// The file with this label, or else the only one whose path ends so.
    pub fn find(&self, name: &str) -> Option<&LogFile> {
        self.files.iter().find(|file| file.label == name).or_else(|| {
            let mut ending = self.files.iter().filter(|file| file.path.ends_with(name));
            let first = ending.next()?;
            ending.next().is_none().then_some(first)
        })
    }
}

pub fn label(path: &Path) -> String {
    excerpt(&path.to_string_lossy(), MAX_LABEL_BYTES)
}

fn older_files(path: &Path) -> Option<usize> {
    let live = Some(Rotation::of(path)).filter(Rotation::is_live)?;
    let siblings = fs::read_dir(path.parent()?).ok()?.flatten();
    let rotations = siblings.map(|entry| Rotation::of(&entry.path()));
    Some(rotations.filter(|it| it.live_name == live.live_name && !it.is_live()).count())
}
