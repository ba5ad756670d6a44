//! Remembers which files held no secret, so that the next start need not read them again.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::SystemTime;
use std::{env, fs};

use regraft_base::edit::RelPath;
use rustc_hash::FxHashSet;

/// What changes whenever a file does, and the name that it was judged by.
#[derive(Clone, Hash, PartialEq)]
pub struct Stamp {
    pub inode: u64,
    pub length: u64,
    /// The kernel's time of its last change, which no program can set: seconds and nanoseconds.
    pub changed: (i64, i64),
    pub name: RelPath,
}

#[derive(Default)]
pub struct Harmless {
    file: Option<PathBuf>,
    hashes: FxHashSet<u64>,
    /// A file that changed about now could change again, within one tick, and keep its stamp.
    settled_before: i64,
}

impl Harmless {
    pub fn load(store: &Path, roots: &[PathBuf]) -> Self {
        let file = store.join(format!("harmless-{:x}", hash_of(&roots)));
        let bytes = fs::read(&file).unwrap_or_default();
        let hashes = bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect();
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs().cast_signed();
        Self { file: Some(file), hashes, settled_before: now - 2 }
    }

    pub fn has(&self, stamp: &Stamp) -> bool {
        self.hashes.contains(&hash_of(&(build(), stamp)))
    }

    /// A failure, or a file that is half written, only makes the next start slower.
    pub fn save<'a>(&self, stamps: impl Iterator<Item = &'a Stamp>) {
        let settled = stamps.filter(|stamp| stamp.changed.0 < self.settled_before);
        let hashes = settled.flat_map(|stamp| hash_of(&(build(), stamp)).to_le_bytes());
        if let Some(file) = &self.file {
            let _ = fs::write(file, hashes.collect::<Vec<_>>());
        }
    }
}

/// Tells this build of regraft from others, which may judge otherwise.
pub fn build() -> u64 {
    static BUILD: LazyLock<u64> = LazyLock::new(|| {
        let program = env::current_exe().and_then(fs::metadata).ok();
        hash_of(&(env!("CARGO_PKG_VERSION"), program.map(|it| (it.len(), it.modified().ok()))))
    });
    *BUILD
}

fn hash_of(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
