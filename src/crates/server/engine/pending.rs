//! Lays a pending patch over the workspace, if the disk is still as the patch found it.

use std::cell::LazyCell;
use std::sync::Arc;

use rayon::prelude::*;
use regraft_base::edit::{ChangeSet, FileChange, RelPath};
use regraft_base::error::{Blame, Result, UserError};
use regraft_base::patch::{FilePatch, Patch, PatchId, blob_hash};
use regraft_base::workspace::{Kind, Location, Workspace};
use rustc_hash::FxHashSet;

#[derive(Debug, thiserror::Error)]
enum PendingError {
    #[error("{id} cannot be read as a patch")]
    Damaged { id: String },
    #[error("{id} no longer fits the workspace: {file} {change}")]
    Outdated { id: String, file: RelPath, change: &'static str },
    #[error("{id} also changes {file}, which is outside this workspace")]
    OtherWorkspace { id: String, file: RelPath },
}

impl UserError for PendingError {
    fn remedy(&self) -> String {
        let remedy = match self {
            Self::Damaged { .. } | Self::Outdated { .. } => {
                "Make its steps again, the first of them on the workspace as it is now."
            }
            Self::OtherWorkspace { .. } => {
                "Use the workspace that the patch was made for, or a folder above it."
            }
        };
        remedy.into()
    }

    fn is_refusal(&self) -> bool {
        !matches!(self, Self::Damaged { .. })
    }

    fn blame(&self) -> Blame {
        Blame::choice("on_patch")
    }
}

/// The workspace as a pending patch leaves it.
pub struct Tree {
    pub workspace: Arc<Workspace>,
    pub pending: ChangeSet,
    /// The files of `pending` that a sparse checkout leaves out. `workspace` can no longer tell.
    left_out: FxHashSet<RelPath>,
}

impl Tree {
    pub fn new(disk: Workspace, patch: Option<&str>, location: &Location) -> Result<Self> {
        let pending = match patch {
            Some(patch) => changes(patch, &disk, location)?,
            None => ChangeSet::default(),
        };
        let paths = pending.files().iter().map(FileChange::path);
        let left_out = paths.filter(|path| !disk.is_checked_out(path)).cloned().collect();
        Ok(Self { workspace: disk.after(&pending), pending, left_out })
    }

    /// `path` goes by the disk, before the pending patch.
    pub fn is_checked_out(&self, path: &RelPath) -> bool {
        !self.left_out.contains(path) && self.workspace.is_checked_out(path)
    }
}

/// One file of the patch, by the workspace's paths.
struct File<'a> {
    patch: &'a FilePatch<'a>,
    old: Option<RelPath>,
    new: Option<RelPath>,
}

/// A file, and how it differs from what the patch expects.
type Conflict = (RelPath, &'static str);

/// Empty if the disk already has the patch, as after `git apply`.
fn changes(text: &str, disk: &Workspace, location: &Location) -> Result<ChangeSet> {
    let prefix = &location.prefix;
    let id = || PatchId::of(Patch::diff_of(text.as_bytes())).to_string();
    let patch = Patch::parse(text.as_bytes()).map_err(|_| PendingError::Damaged { id: id() })?;
    let inside = |path: &Option<RelPath>| {
        let below = |path: &RelPath| {
            let inner = path.below(prefix).and_then(RelPath::new);
            inner.ok_or_else(|| PendingError::OtherWorkspace { id: id(), file: path.clone() })
        };
        path.as_ref().map(below).transpose()
    };
    let files = patch.files.iter().map(|patch| {
        Ok(File { patch, old: inside(&patch.old_path)?, new: inside(&patch.new_path)? })
    });
    let files = files.collect::<Result<Vec<_>>>()?;

    let old_paths: FxHashSet<_> = files.iter().filter_map(|file| file.old.as_ref()).collect();
    let changes: Vec<_> = files.par_iter().map(|file| file.change(disk, &old_paths)).collect();
    match changes.into_iter().collect() {
        Ok(changes) => {
            Ok(ChangeSet::try_new(changes).map_err(|_| PendingError::Damaged { id: id() })?)
        }
        Err(_) if is_applied(&files, disk, location) => Ok(ChangeSet::default()),
        Err((file, change)) => Err(PendingError::Outdated { id: id(), file, change }.into()),
    }
}

/// Whether the disk has all of the patch already.
fn is_applied(files: &[File<'_>], disk: &Workspace, location: &Location) -> bool {
    let new_paths: FxHashSet<_> = files.iter().filter_map(|file| file.new.as_ref()).collect();
    let is_file = |path: &RelPath| disk.kind(path.as_str()) == Some(Kind::File);
    let (done, not_done): (Vec<_>, Vec<_>) = files.iter().partition(|file| {
        let has_left = file.old.as_ref().is_none_or(|old| !is_file(old) || new_paths.contains(old));
        let has_arrived = file.new.as_ref().is_none_or(|new| match file.patch.blobs {
            Some((_, hash)) => disk.read(new).is_ok_and(|text| has_hash(&text.content, hash)),
            None => is_file(new),
        });
        has_left && has_arrived
    });
    // The broker leaves out the part for a file that git does not track.
    let tracked = LazyCell::new(|| location.tracked_paths());
    let is_untracked = |path: &RelPath| !tracked.contains(&location.root.join(path.as_str()));
    let was_left_out =
        |file: &&File<'_>| file.old.as_ref().is_some_and(is_untracked) && !tracked.is_empty();
    !done.is_empty() && not_done.iter().all(was_left_out)
}

fn has_hash(text: &str, hash: &str) -> bool {
    blob_hash(text.as_bytes()) == hash
}

impl File<'_> {
    fn change(
        &self,
        disk: &Workspace,
        old_paths: &FxHashSet<&RelPath>,
    ) -> std::result::Result<FileChange, Conflict> {
        if let Some(old) = &self.old
            && disk.kind(old.as_str()) != Some(Kind::File)
        {
            return Err((old.clone(), "is gone"));
        }
        if let Some(new) = &self.new
            && disk.kind(new.as_str()).is_some_and(|kind| kind != Kind::Folder)
            && !old_paths.contains(new)
        {
            return Err((new.clone(), "has appeared"));
        }

        let changed = || (self.patch.path().clone(), "has changed");
        let applied_to = |before: &str| {
            let after = self.patch.apply(before.as_bytes()).map_err(|_| changed())?;
            String::from_utf8(after).map(Arc::<str>::from).map_err(|_| changed())
        };
        let Some(from) = self.old.clone() else {
            let path = self.new.clone().ok_or_else(changed)?;
            return Ok(FileChange::Create { path, text: applied_to("")? });
        };
        let Some((hash, _)) = self.patch.blobs else {
            return Ok(FileChange::Rename { from, to: self.new.clone().ok_or_else(changed)? });
        };
        let text = disk.read(&from).map_err(|_| (from.clone(), "cannot be read"))?;
        if text.invalid_at.is_some() || !has_hash(&text.content, hash) {
            return Err((from, "has changed"));
        }
        let (before, executable) = (text.content.clone(), text.executable);
        Ok(match self.new.clone() {
            Some(to) => {
                FileChange::Edit { from, to, after: applied_to(&before)?, before, executable }
            }
            None => FileChange::Delete { path: from, text: before, executable },
        })
    }
}

#[cfg(test)]
mod tests {
    use regraft_base::patch::Diff;

    use super::*;

    #[test]
    fn a_patch_that_changes_one_file_twice_is_an_error() {
        let folder = tempfile::tempdir().unwrap();
        let location = Location::find(folder.path()).unwrap();
        let disk = Workspace::list(&location, None).unwrap();
        let create = FileChange::Create { path: RelPath::root().child("a.js"), text: "a\n".into() };
        let once = ChangeSet::new(vec![create]);
        let diff = Diff::new(&once, &RelPath::root());
        assert_eq!(changes(diff.text(), &disk, &location).unwrap(), once);

        let error = changes(&diff.text().repeat(2), &disk, &location).unwrap_err();
        assert!(matches!(error.downcast(), Some(PendingError::Damaged { .. })), "{error}");
    }
}
