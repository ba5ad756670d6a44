//! Collects the edits of tools that know nothing of each other, and makes one change for each file.
//!
//! ```text
//! module.exports = { a: 1 };      // one tool sets `b`, and another makes it an ES module
//! export default { a: 1, b: 2 };
//! ```

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use regraft_base::edit::{FileChange, Range, RelPath, TextEditBuilder};
use regraft_base::workspace::Workspace;
use rustc_hash::FxHashSet;

use super::{Config, Editor};

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum EditsError {
    #[error("two edits of {path} overlap at byte {offset}")]
    Overlap { path: RelPath, offset: u32 },
    #[error("the edits of {path} do not parse together: {message}")]
    Unparsable { path: RelPath, message: String },
    #[error("{path} is created, renamed or deleted in two ways")]
    TwoFates { path: RelPath },
    #[error("{path} cannot be edited: {reason}")]
    Unreadable { path: RelPath, reason: String },
}

/// Every path and range is that of the workspace, before any of the edits.
pub struct Edits<'a> {
    workspace: &'a Workspace,
    files: BTreeMap<RelPath, File>,
}

#[derive(Default)]
struct File {
    editor: Option<Editor>,
    splices: Vec<(Range, String)>,
    /// More than one is an error.
    fates: BTreeSet<Fate>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Fate {
    Create(Arc<str>),
    Rename(RelPath),
    Delete,
}

impl<'a> Edits<'a> {
    pub fn new(workspace: &'a Workspace) -> Self {
        Self { workspace, files: BTreeMap::new() }
    }

    /// The one editor of that file, however often it was read.
    pub fn config(&mut self, config: &Config) -> &mut Editor {
        self.file(&config.path).editor.get_or_insert_with(|| Editor::new(config))
    }

    /// If two tools ask for the same replacement or insertion, it is made once.
    pub fn replace(&mut self, path: &RelPath, range: Range, text: impl Into<String>) {
        let (splices, splice) = (&mut self.file(path).splices, (range, text.into()));
        if !splices.contains(&splice) {
            splices.push(splice);
        }
    }

    /// Adds all the replacements of one text edit, such as a module's conversion.
    pub fn splice(&mut self, path: &RelPath, edit: &[(Range, String)]) {
        let splices = &mut self.file(path).splices;
        // An edit may itself insert the same text twice at one place, such as `)` and `)`.
        let known: FxHashSet<_> = splices.iter().cloned().collect();
        splices.extend(edit.iter().filter(|splice| !known.contains(splice)).cloned());
    }

    pub fn rename(&mut self, from: &RelPath, to: &RelPath) {
        if from != to {
            self.file(from).fates.insert(Fate::Rename(to.clone()));
        }
    }

    pub fn create(&mut self, path: &RelPath, text: impl Into<Arc<str>>) {
        self.file(path).fates.insert(Fate::Create(text.into()));
    }

    pub fn created(&self) -> impl Iterator<Item = &RelPath> {
        let is_new = |file: &File| matches!(file.fates.first(), Some(Fate::Create(_)));
        self.files.iter().filter(move |(_, file)| is_new(file)).map(|(path, _)| path)
    }

    pub fn delete(&mut self, path: &RelPath) {
        self.file(path).fates.insert(Fate::Delete);
    }

    /// Whether any other change to this file has to be made here too.
    pub fn touches(&self, path: &RelPath) -> bool {
        self.files.contains_key(path)
    }

    pub fn finish(self) -> Result<Vec<FileChange>, EditsError> {
        let (mut changes, mut new_paths) = (Vec::new(), FxHashSet::default());
        for (path, file) in self.files {
            let Some(change) = file.change(self.workspace, path)? else { continue };
            if let Some(path) = change.new_path()
                && !new_paths.insert(path.clone())
            {
                return Err(EditsError::TwoFates { path: path.clone() });
            }
            changes.push(change);
        }
        Ok(changes)
    }

    fn file(&mut self, path: &RelPath) -> &mut File {
        self.files.entry(path.clone()).or_default()
    }
}

impl File {
    fn change(
        mut self,
        workspace: &Workspace,
        path: RelPath,
    ) -> Result<Option<FileChange>, EditsError> {
        let of_config = self.editor.as_ref().map(Editor::splices).unwrap_or_default();
        let is_mixed = !of_config.is_empty() && !self.splices.is_empty();
        let mut edit = TextEditBuilder::default();
        of_config
            .into_iter()
            .chain(self.splices)
            .for_each(|(range, text)| edit.replace(range, text));
        let edit =
            edit.finish().map_err(|offset| EditsError::Overlap { path: path.clone(), offset })?;
        let read = || {
            let text = workspace.read_whole(&path).and_then(|_| Ok(workspace.read(&path)?));
            text.map_err(|reason| EditsError::Unreadable { path: path.clone(), reason })
        };
        let to = match (self.fates.pop_first(), self.fates.is_empty(), edit.is_empty()) {
            (None, _, true) => return Ok(None),
            (None, _, false) => path.clone(),
            (Some(Fate::Rename(to)), true, false) => to,
            (Some(Fate::Rename(to)), true, true) => {
                return Ok(Some(FileChange::Rename { from: path, to }));
            }
            (Some(Fate::Create(text)), true, true) => {
                return Ok(Some(FileChange::Create { path, text }));
            }
            (Some(Fate::Delete), true, true) => {
                let (text, executable) = read().map(|it| (it.content.clone(), it.executable))?;
                return Ok(Some(FileChange::Delete { path, text, executable }));
            }
            _ => return Err(EditsError::TwoFates { path }),
        };
        let text = read()?;
        // A key cannot be added to `module.exports = { a }` once that is `export { a }`.
        if is_mixed
            && let Some(editor) = &self.editor
            && let Err(error) = editor.format().read(&edit.apply(&text.content))
        {
            return Err(EditsError::Unparsable { path, message: error.message });
        }
        Ok(FileChange::splice(path, to, &text.content, &edit, text.executable))
    }
}
