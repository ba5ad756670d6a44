//! Projects for unit tests.

use std::fs;
use std::sync::Arc;

use regraft_base::edit::{ChangeSet, RelPath};
use regraft_base::workspace::{Location, Workspace};
use tempfile::TempDir;

/// Files on disk, for as long as this lives.
pub struct Tree(TempDir);

impl Tree {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let tree = Self(tempfile::tempdir().unwrap());
        fs::create_dir(tree.0.path().join(".git")).unwrap();
        for (path, text) in files {
            tree.write(path, text.as_bytes());
        }
        tree
    }

    pub fn write(&self, path: &str, bytes: &[u8]) {
        let file = self.0.path().join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, bytes).unwrap();
    }

    pub fn workspace(&self, folder: &str) -> Arc<Workspace> {
        let location = Location::find(&self.0.path().join(folder)).unwrap();
        Workspace::list(&location, None).unwrap().after(&ChangeSet::default())
    }

    pub fn project(&self) -> super::Project {
        super::Project::of(&self.workspace(""))
    }
}

pub fn path(text: &str) -> RelPath {
    RelPath::new(text).unwrap()
}
