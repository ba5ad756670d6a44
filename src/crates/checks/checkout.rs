//! The files of a checkout as they are on disk, for a proof on the command line.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;
use std::{fs, io};

use regraft_base::edit::RelPath;
use regraft_base::error::Result;
use regraft_base::os::symlink;
use regraft_base::workspace::{Kind, Location, Workspace};
use regraft_host::exchange::FolderError;

use crate::Source;

/// What git tracks or would track, with submodules.
pub struct Checkout {
    workspace: Arc<Workspace>,
    files: Vec<RelPath>,
}

impl Checkout {
    pub fn of(location: &Location) -> Result<Self> {
        let location = location.of_repository();
        let workspace = Arc::new(Workspace::list(&location, None)?).with_submodules();
        let own = workspace.entries().iter().filter(|(path, kind)| {
            matches!(kind, Kind::File | Kind::Symlink) && !path.is_installed()
        });
        let mut files: BTreeSet<_> = own.map(|(path, _)| path.clone()).collect();
        // The listing never enters a `node_modules`, and tests commit small ones.
        let tracked = location.tracked_paths().into_iter().filter(|path| path.is_file());
        files.extend(
            tracked.filter_map(|it| RelPath::new(it.strip_prefix(&location.root).ok()?.to_str()?)),
        );
        Ok(Self { workspace, files: files.into_iter().collect() })
    }

    fn copy(&self, path: &RelPath, tree: &Path) -> io::Result<()> {
        let [from, to] = [self.repository(), tree].map(|folder| folder.join(path.as_str()));
        fs::create_dir_all(to.parent().expect("it lies in the tree"))?;
        match from.symlink_metadata() {
            Ok(found) if found.is_symlink() => symlink(from.read_link()?, to),
            Ok(_) => fs::copy(from, to).map(drop),
            // A sparse checkout leaves it to git.
            Err(_) => self.read(path).map_or(Ok(()), |text| fs::write(to, text)),
        }
    }
}

impl Source for Checkout {
    fn repository(&self) -> &Path {
        self.workspace.root()
    }

    fn files(&self) -> &[RelPath] {
        &self.files
    }

    fn read(&self, path: &RelPath) -> Option<String> {
        Some(self.workspace.read(path).ok()?.content.to_string())
    }

    fn export(&self, tree: &Path) -> Result<()> {
        let mut copied = self.files.iter().map(|path| (path, self.copy(path, tree)));
        match copied.find_map(|(path, result)| Some((path, result.err()?))) {
            Some((path, source)) => {
                Err(FolderError::Storage { path: tree.join(path.as_str()), source, flag: "TMPDIR" }
                    .into())
            }
            None => Ok(()),
        }
    }
}
