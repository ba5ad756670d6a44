//! A commit, as the tree that patches are tried on.

use std::path::Path;

use regraft_base::edit::RelPath;
use regraft_base::error::Result;
use regraft_base::patch::Mode;
use regraft_checks::Source;
use rustc_hash::FxHashMap;

use crate::git::{Entry, Git};

pub struct Commit<'a> {
    git: &'a Git,
    pub hash: String,
    entries: FxHashMap<RelPath, Entry>,
    /// Without submodules, of which it has no file.
    files: Vec<RelPath>,
    /// Read at once, since a monorepo has hundreds.
    manifests: FxHashMap<String, Vec<u8>>,
}

impl<'a> Commit<'a> {
    pub fn new(git: &'a Git, hash: &str) -> Result<Self> {
        let mut entries = git.snapshot_of(hash.to_owned())?.files;
        entries.retain(|_, entry| entry.mode != Mode::Submodule);
        let mut files: Vec<_> = entries.keys().cloned().collect();
        files.sort_unstable();
        let manifests = entries.iter().filter(|(path, _)| path.file_name() == "package.json");
        let manifests = git.find_blobs(&manifests.map(|(_, it)| &*it.blob).collect::<Vec<_>>())?;
        Ok(Self { git, hash: hash.to_owned(), entries, files, manifests })
    }
}

impl Source for Commit<'_> {
    fn repository(&self) -> &Path {
        self.git.root()
    }

    fn files(&self) -> &[RelPath] {
        &self.files
    }

    fn read(&self, path: &RelPath) -> Option<String> {
        let blob = &self.entries.get(path)?.blob;
        let known = self.manifests.get(blob).cloned();
        let bytes = known.or_else(|| self.git.find_blobs(&[blob]).ok()?.remove(blob))?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }

    fn export(&self, tree: &Path) -> Result<()> {
        self.git.export(&self.hash, tree, &tree.with_file_name("index"))
    }
}
