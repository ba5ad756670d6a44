//! A commit's files with a patch applied, for a check to do what it likes with.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use regraft_base::error::{Error, Result};
use regraft_host::exchange::FolderError;

use super::hidden::Hidden;
use crate::Broker;
use crate::lock::Lock;
use crate::record::Content;

/// There is one at a time, in the broker's folder. Dropping it removes it.
pub struct ScratchCopy {
    folder: PathBuf,
    _only_one: Lock,
}

impl ScratchCopy {
    pub fn empty(broker: &Broker) -> Result<Self> {
        let _only_one = broker.home.wait_for("check.lock")?;
        let this = Self { folder: broker.home.path().join("scratch-check"), _only_one };
        // A broker that was killed has left one.
        remove(&this.folder)
            .and_then(|()| fs::create_dir_all(this.tree()))
            .map_err(|it| this.failure(it))?;
        Ok(this)
    }

    pub fn of(broker: &Broker, commit: &str) -> Result<Self> {
        let this = Self::empty(broker)?;
        broker.git.export(commit, &this.tree(), &this.folder.join("index"))?;
        Ok(this)
    }

    pub fn tree(&self) -> PathBuf {
        self.folder.join("tree")
    }

    /// It holds the tree, and whatever else a run needs.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Stands in for mounts: the copy gets a symlink to each of `paths` that lies in `repository`.
    pub fn link(&self, repository: &Path, paths: &[PathBuf]) -> Result<()> {
        let mut inside =
            paths.iter().filter_map(|it| Some((it, it.strip_prefix(repository).ok()?)));
        let linked = inside.try_for_each(|(path, inner)| {
            let place = self.tree().join(inner);
            // It may lie in a folder that is linked already.
            if place.exists() {
                Ok(())
            } else {
                make_way_for(&place).and_then(|()| symlink(path, place))
            }
        });
        linked.map_err(|error| self.failure(error))
    }

    pub fn apply(&self, content: &Content, hidden: &Hidden) -> Result<()> {
        let applied = self.write(content).and_then(|()| hidden.hide_in(&self.tree(), content));
        applied.map_err(|error| self.failure(error))
    }

    /// Validation has made sure that no path leads through a symlink.
    fn write(&self, content: &Content) -> io::Result<()> {
        let tree = self.tree();
        // All old files go first, since a new one may take the name of an old one.
        let mut new_files = Vec::new();
        for change in &content.changes {
            let mut bytes = content.texts(change)[1].to_vec();
            if let Some(old) = &change.old {
                let file = tree.join(old.path.as_str());
                if !change.alters_bytes() {
                    bytes = fs::read(&file)?;
                }
                fs::remove_file(&file)?;
                // As git does with the folders that this leaves empty.
                let mut above = file.ancestors().skip(1).take_while(|folder| *folder != tree);
                let _ = above.try_for_each(fs::remove_dir);
            }
            new_files.extend(change.new.as_ref().map(|new| (new, bytes)));
        }
        new_files.into_iter().try_for_each(|(new, bytes)| {
            let file = tree.join(new.path.as_str());
            make_way_for(&file)?;
            let mode = if new.executable { 0o755 } else { 0o644 };
            File::options().write(true).create_new(true).mode(mode).open(file)?.write_all(&bytes)
        })
    }

    fn failure(&self, source: io::Error) -> Error {
        FolderError::Storage { path: self.folder.clone(), source, flag: "--broker-dir" }.into()
    }
}

impl Drop for ScratchCopy {
    fn drop(&mut self) {
        // The next one tries again, and reports a failure.
        let _ = remove(&self.folder);
    }
}

fn make_way_for(file: &Path) -> io::Result<()> {
    file.parent().map_or(Ok(()), fs::create_dir_all)
}

fn remove(folder: &Path) -> io::Result<()> {
    match fs::remove_dir_all(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        // A test may have closed folders to their owner.
        Err(_) => open_up(folder).and_then(|()| fs::remove_dir_all(folder)),
        Ok(()) => Ok(()),
    }
}

fn open_up(top: &Path) -> io::Result<()> {
    let mut folders = vec![top.to_owned()];
    while let Some(folder) = folders.pop() {
        fs::set_permissions(&folder, Permissions::from_mode(0o700))?;
        let entries = folder.read_dir()?.flatten();
        folders.extend(
            entries.filter(|it| it.file_type().is_ok_and(|it| it.is_dir())).map(|it| it.path()),
        );
    }
    Ok(())
}
