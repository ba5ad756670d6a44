//! Applies a patch to the committed files, in memory.

use regraft_base::edit::RelPath;
use regraft_base::patch::{FilePatch, Mode, Patch, blob_hash, count_lines};
use regraft_js::syntax::Language;
use rustc_hash::{FxHashMap, FxHashSet};

use super::checkout::{self, LineEnds};
use super::stale::{StaleFiles, require_fresh};
use super::{Code, MAX_TOUCHED_BYTES, Refusal, Stop};
use crate::git::{Entry, Git, Snapshot};
use crate::record::{Change, Content, Side};

/// Also returns the untracked scripts whose parts it leaves out. A refactoring sees such a file as
/// it sees any other, and a commit must not take it in.
pub fn in_memory(
    git: &Git,
    patch: &Patch<'_>,
    head: &Snapshot,
) -> Result<(Content, Vec<RelPath>), Stop> {
    require_each_path_once(patch)?;
    let entry_of = |file: &FilePatch<'_>| head.files.get(file.old_path.as_ref()?);
    patch.files.iter().try_for_each(|file| require_regular(file, entry_of(file)))?;

    let to_read = patch.files.iter().filter(|file| needs_bytes(file)).filter_map(entry_of);
    let to_read: Vec<_> = to_read.map(|entry| entry.blob.as_str()).collect();
    if git.total_size(&to_read)? > MAX_TOUCHED_BYTES {
        let reason =
            format!("The files that it changes hold over {} MiB.", MAX_TOUCHED_BYTES >> 20);
        return Err(Code::TooLarge.because(reason).into());
    }
    let mut applier =
        Applier { git, head, blobs: git.read_blobs(&to_read)?, stale: StaleFiles::default() };
    let (mut changes, mut left_out) = (Vec::new(), Vec::new());
    for (file, line_ends) in patch.files.iter().zip(checkout::line_ends(git, &patch.files)?) {
        match &file.old_path {
            Some(path) if is_scratch_script(path, head) => left_out.push(path.clone()),
            _ => changes.extend(applier.apply(file, line_ends)?),
        }
    }
    applier.stale.require_none()?;
    changes.retain(|change| change.old != change.new);
    require_fresh(&changes, head)?;
    if changes.is_empty() {
        StaleFiles::of_uncommitted(&left_out).require_none()?;
        return Err(Code::Empty.because("It changes nothing that git records.").into());
    }
    changes.sort_by(|a, b| a.path().cmp(b.path()));
    Ok((Content { changes, blobs: applier.blobs, ..Content::default() }, left_out))
}

fn is_scratch_script(path: &RelPath, head: &Snapshot) -> bool {
    let is_of_scratch_package = || {
        path.file_name() == "package.json"
            && !head.files.keys().any(|it| it.is_within(&path.parent()))
    };
    head.untracked.contains(path)
        && !head.files.contains_key(path)
        && (Language::of(path).is_some() || is_of_scratch_package())
}

/// A file that only moves or changes its mode is never read.
pub fn needs_bytes(file: &FilePatch<'_>) -> bool {
    file.changes_content() || file.is_copy || file.old_path.is_none() || file.new_path.is_none()
}

fn require_each_path_once(patch: &Patch<'_>) -> Result<(), Refusal> {
    let (mut sources, mut targets) = (FxHashSet::default(), FxHashSet::default());
    for file in &patch.files {
        let source = if file.is_copy { None } else { file.old_path.as_ref() };
        for (path, seen) in [(source, &mut sources), (file.new_path.as_ref(), &mut targets)] {
            if let Some(path) = path.filter(|path| !seen.insert(*path)) {
                return Err(Code::Malformed.because(format!("It has two parts for {path}.")));
            }
        }
    }
    Ok(())
}

fn require_regular(file: &FilePatch<'_>, entry: Option<&Entry>) -> Result<(), Refusal> {
    let modes = [file.old_mode, file.new_mode, entry.map(|entry| entry.mode)];
    if modes.contains(&Some(Mode::Symlink)) {
        return Err(Code::Symlink.because(format!("{} is a symlink.", file.path())));
    }
    if modes.contains(&Some(Mode::Submodule)) {
        return Err(Code::Submodule.because(format!("{} is a submodule.", file.path())));
    }
    Ok(())
}

struct Applier<'a> {
    git: &'a Git,
    head: &'a Snapshot,
    blobs: FxHashMap<String, Vec<u8>>,
    stale: StaleFiles,
}

impl Applier<'_> {
    /// `None` if the file is stale.
    fn apply(
        &mut self,
        file: &FilePatch<'_>,
        line_ends: LineEnds,
    ) -> Result<Option<Change>, Refusal> {
        let old = match &file.old_path {
            Some(path) if self.stale.note_if_uncommitted(path, self.head) => return Ok(None),
            Some(path) if !self.head.files.contains_key(path) => {
                self.stale.note(path, "is not there, or is ignored");
                return Ok(None);
            }
            path => path.as_ref().map(|path| self.head.files[path].at(path)),
        };
        // Some file systems show every file as executable, so only a change of mode counts.
        let executable = match &old {
            Some(old) if file.old_mode == file.new_mode => old.executable,
            _ => file.new_mode == Some(Mode::Executable),
        };
        let new_side = |blob| file.new_path.clone().map(|path| Side { path, executable, blob });
        if let Some(old) = &old
            && !needs_bytes(file)
        {
            let new = new_side(old.blob.clone());
            return Ok(Some(Change { old: Some(old.clone()), new, added: 0, removed: 0 }));
        }

        let before = old.as_ref().map_or(&[][..], |old| &self.blobs[&old.blob]);
        let after = match self.result(file, before) {
            Ok(after) => line_ends.as_committed(after, before),
            Err(Misfit::Stale(how)) => {
                self.stale.note(file.path(), &how);
                return Ok(None);
            }
            Err(Misfit::Damaged(how)) => {
                return Err(Code::Malformed
                    .because(format!("The part for {} is damaged: {how}.", file.path())));
            }
        };
        let lines = count_lines(if file.is_copy { &[] } else { before }, &after);
        let new = new_side(self.git.blob_hash(&after));
        self.blobs.extend(new.as_ref().map(|new| (new.blob.clone(), after)));
        let old = if file.is_copy { None } else { old };
        Ok(Some(Change { old, new, added: lines.added, removed: lines.removed }))
    }

    /// `git diff` starts from the committed bytes, and regraft from those that are checked out.
    fn result(&self, file: &FilePatch<'_>, committed: &[u8]) -> Result<Vec<u8>, Misfit> {
        self.result_from(file, committed).or_else(|misfit| {
            let path = file.old_path.as_ref();
            match path.and_then(|path| checkout::with_other_line_ends(self.git, path, committed)) {
                Some(checked_out) if matches!(misfit, Misfit::Stale(_)) => {
                    self.result_from(file, &checked_out)
                }
                _ => Err(misfit),
            }
        })
    }

    fn result_from(&self, file: &FilePatch<'_>, before: &[u8]) -> Result<Vec<u8>, Misfit> {
        let Some((old_hash, new_hash)) = file.blobs else {
            return file.apply(before).map_err(|mismatch| Misfit::Stale(mismatch.to_string()));
        };
        // regraft's own patches have SHA-1 hashes, whichever kind the repository uses.
        let names = |hash, bytes| {
            self.git.blob_hash(bytes).starts_with(hash) || blob_hash(bytes).starts_with(hash)
        };
        if file.old_path.is_some() && !names(old_hash, before) {
            return Err(Misfit::Stale("has changed".into()));
        }
        let after = file.apply(before).map_err(|mismatch| Misfit::Damaged(mismatch.to_string()))?;
        if file.new_path.is_some() && !names(new_hash, &after) {
            return Err(Misfit::Damaged(
                "its result lacks the hash that its `index` line gives".into(),
            ));
        }
        Ok(after)
    }
}

enum Misfit {
    /// The patch was made for another version of the file.
    Stale(String),
    /// The patch contradicts itself.
    Damaged(String),
}
