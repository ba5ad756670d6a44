//! Remembers which files held no secret, so that the next start need not read them again.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::SystemTime;
use std::{env, fs};

use regraft_base::edit::RelPath;
use regraft_base::workspace::Stamp;
use rustc_hash::FxHashSet;

/// One state of a file, and the name that it was judged by.
#[derive(Clone, Hash, PartialEq)]
pub struct Version {
    pub stamp: Stamp,
    pub name: RelPath,
}

pub struct Harmless {
    file: PathBuf,
    hashes: FxHashSet<u64>,
    /// Before any file was read.
    loaded: SystemTime,
}

impl Harmless {
    pub fn load(store: &Path, roots: &[PathBuf]) -> Self {
        let file = store.join(format!("harmless-{:x}", hash_of(&roots)));
        let bytes = fs::read(&file).unwrap_or_default();
        let hashes = bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect();
        Self { file, hashes, loaded: SystemTime::now() }
    }

    pub fn has(&self, version: &Version) -> bool {
        self.hashes.contains(&hash_of(&(build(), version)))
    }

    /// A failure, or a file that is half written, only makes the next start slower.
    pub fn save<'a>(&self, versions: impl Iterator<Item = &'a Version>) {
        let settled = versions.filter(|version| version.stamp.has_settled(self.loaded));
        let hashes = settled.flat_map(|version| hash_of(&(build(), version)).to_le_bytes());
        let _ = fs::write(&self.file, hashes.collect::<Vec<_>>());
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
