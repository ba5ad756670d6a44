//! A patch to be tried, and how it gets into a scratch copy.

use std::borrow::Cow;
use std::path::Path;
use std::{fs, io};

use regraft_base::edit::{Leeway, RelPath};
use regraft_base::patch::{FilePatch, Mode, Patch, PatchId};

#[derive(Clone)]
pub struct Candidate {
    pub id: PatchId,
    pub changes: Changes,
    /// Its paths go by the repository.
    pub leeway: Leeway,
}

#[derive(Clone)]
pub enum Changes {
    Files(Vec<FileEdit>),
    /// A patch file.
    Patch(String),
}

#[derive(Clone)]
pub struct FileEdit {
    /// `None` for a new file.
    pub from: Option<RelPath>,
    /// `None` for a deleted file.
    pub to: Option<RelPath>,
    pub executable: bool,
    /// `None` if they stay as they are.
    pub bytes: Option<Vec<u8>>,
}

impl Changes {
    pub const NONE: Self = Self::Files(Vec::new());

    pub fn is_empty(&self) -> bool {
        match self {
            Self::Files(edits) => edits.is_empty(),
            Self::Patch(text) => Patch::diff_of(text.as_bytes()).is_empty(),
        }
    }

    /// Each file's path before and after.
    pub fn paths(&self) -> Vec<[Option<RelPath>; 2]> {
        match self {
            Self::Files(edits) => edits.iter().map(|it| [it.from.clone(), it.to.clone()]).collect(),
            Self::Patch(text) => {
                let files = Patch::parse(text.as_bytes()).into_iter().flat_map(|patch| patch.files);
                files.map(|it| [it.old_path, it.new_path]).collect()
            }
        }
    }

    /// The part for a file that `tree` lacks is left out, as the broker does for an untracked one.
    pub(crate) fn edits_to(&self, tree: &Path) -> io::Result<Cow<'_, [FileEdit]>> {
        match self {
            Self::Files(edits) => Ok(edits.into()),
            Self::Patch(_) if self.is_empty() => Ok(Vec::new().into()),
            Self::Patch(text) => {
                let patch =
                    Patch::parse(text.as_bytes()).map_err(|it| io::Error::other(it.to_string()))?;
                let is_there = |path: &RelPath| tree.join(path.as_str()).is_file();
                let files =
                    patch.files.iter().filter(|it| it.old_path.as_ref().is_none_or(is_there));
                files.map(|file| FileEdit::of(file, tree)).collect()
            }
        }
    }
}

impl FileEdit {
    fn of(file: &FilePatch<'_>, tree: &Path) -> io::Result<Self> {
        let (mut before, mut was_executable) = (Vec::new(), false);
        if let Some(old) = file.old_path.as_ref().map(|path| tree.join(path.as_str())) {
            was_executable = regraft_base::os::is_executable(&old.metadata()?);
            before = fs::read(old)?;
        }
        let changed =
            |_| io::Error::other(format!("{} has changed since the patch was made", file.path()));
        Ok(Self {
            from: file.old_path.clone(),
            to: file.new_path.clone(),
            executable: file.new_mode.map_or(was_executable, |mode| mode == Mode::Executable),
            bytes: Some(file.apply(&before).map_err(changed)?),
        })
    }
}
