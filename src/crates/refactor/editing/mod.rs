//! Edits of imports, exports and whole statements, for the refactorings that need several in a row.
//!
//! Each step parses what the one before has left, so no two edits can overlap.

mod effects;
mod exports;
mod imports;
pub mod lists;
mod remains;
mod specifiers;
pub mod statements;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use regraft_base::edit::{ChangeSet, FileChange, Lines, Place, Range, RelPath, TextEditBuilder};
use regraft_base::error::{ProcessError, Result};
use regraft_base::secrets::{blank_file, values_in};
use regraft_js::layout;
use regraft_js::module::Module;
use regraft_js::project::{Project, Resolved, Rules};
use regraft_js::symbols::SymbolError;
use regraft_js::symbols::files::Files;
use regraft_js::syntax::{Language, Style};
use regraft_js::tools::formatters::Formatters;
use rustc_hash::FxHashMap;

use self::effects::Loading;
pub use self::imports::NewImport;
use crate::unmasking::UnmaskingError;
use crate::verified::WouldBreak;

pub struct Drafts<'a> {
    pub files: &'a Files<'a>,
    /// `None` for a file that is deleted.
    texts: BTreeMap<RelPath, Option<Arc<str>>>,
    /// For each new file, the one whose habits and format it takes.
    models: BTreeMap<RelPath, RelPath>,
    /// It has the new files too, so that imports of them resolve.
    widened: Option<Project>,
    loadings: Mutex<FxHashMap<RelPath, Arc<Loading>>>,
}

impl<'a> Drafts<'a> {
    pub fn new(files: &'a Files<'a>) -> Self {
        Self {
            files,
            texts: BTreeMap::new(),
            models: BTreeMap::new(),
            widened: None,
            loadings: Mutex::default(),
        }
    }

    pub fn create(&mut self, path: &RelPath, text: &str, model: &RelPath) {
        self.set(path, text.into());
        self.models.insert(path.clone(), model.clone());
        let created =
            self.models.keys().map(|it| FileChange::Create { path: it.clone(), text: "".into() });
        self.widened = Some(Project::of(
            &self.files.workspace.fork().after(&ChangeSet::new(created.collect())),
        ));
    }

    pub fn set(&mut self, path: &RelPath, text: Arc<str>) {
        self.forget(path);
        self.texts.insert(path.clone(), Some(text));
    }

    /// Takes back every step on it.
    pub fn forget(&mut self, path: &RelPath) {
        self.texts.remove(path);
        self.loadings.get_mut().unwrap_or_else(PoisonError::into_inner).remove(path);
    }

    pub fn delete(&mut self, path: &RelPath) {
        self.forget(path);
        self.texts.insert(path.clone(), None);
    }

    /// As the steps so far have left it.
    pub fn module(&self, path: &RelPath) -> Result<Module> {
        match self.texts.get(path) {
            Some(text) => self.parse(path, text.clone().unwrap_or_default()),
            None => self.original(path),
        }
    }

    pub fn original(&self, path: &RelPath) -> Result<Module> {
        let text = self
            .files
            .workspace
            .read(path)
            .map_err(|why| SymbolError::Unreadable { file: path.clone(), reason: why.into() })?;
        self.parse(path, text.content.clone())
    }

    fn language(&self, path: &RelPath) -> Option<Language> {
        self.files.id(path).map(|it| self.files.language(it)).or(Language::of(path))
    }

    fn parse(&self, path: &RelPath, text: Arc<str>) -> Result<Module> {
        let language =
            self.language(path).ok_or_else(|| SymbolError::NotSource { file: path.clone() })?;
        Module::parse(path, text.clone(), language).map_err(|error| {
            let place =
                Place { file: path.clone(), position: Lines::new(&text).position(error.offset) };
            match self.texts.contains_key(path) {
                true => {
                    WouldBreak::Refactoring { file: path.clone(), reason: error.message }.into()
                }
                false => SymbolError::Unparsed { place, reason: error.message }.into(),
            }
        })
    }

    /// The file as it was, or the one that a new file takes after.
    fn model(&self, path: &RelPath) -> Result<Module> {
        self.original(self.models.get(path).unwrap_or(path))
    }

    pub fn style(&self, path: &RelPath) -> Result<Style> {
        Ok(self.model(path)?.style())
    }

    pub fn edit(&mut self, module: &Module, edit: TextEditBuilder) -> Result<()> {
        let overlap =
            |at| ProcessError::Crashed(format!("edits overlap in {} at {at}", module.path));
        self.set(&module.path, edit.finish().map_err(overlap)?.apply(&module.text).into());
        Ok(())
    }

    pub fn replace(
        &mut self,
        module: &Module,
        range: Range,
        text: impl Into<String>,
    ) -> Result<()> {
        let mut edit = TextEditBuilder::default();
        edit.replace(range, text);
        self.edit(module, edit)
    }

    /// The project's own file that `specifier` leads to.
    pub fn target(&self, from: &RelPath, specifier: &str) -> Option<RelPath> {
        let project = self.widened.as_ref().unwrap_or(&self.files.project);
        let resolve = |rules| match project.resolve_source(from, specifier, rules) {
            Resolved::Own(path) => Some(path),
            _ => None,
        };
        resolve(Rules::Import).or_else(|| resolve(Rules::Require))
    }

    /// Lays out what has changed as the project's formatter would.
    pub fn finish(self) -> Result<ChangeSet> {
        let (workspace, project) = (self.files.workspace, &self.files.project);
        let formatters = Formatters::find(project);
        let mut changes = Vec::new();
        for (path, text) in &self.texts {
            let old = workspace.read(path).ok();
            if old.is_some_and(|it| it.invalid_at.is_some()) {
                return Err(WouldBreak::NotUtf8 { file: path.clone() }.into());
            }
            let laid_out = text.clone().map(|text| {
                let before =
                    workspace.read_whole(self.models.get(path).unwrap_or(path)).unwrap_or_default();
                let options = formatters.options(project, path, None);
                options
                    .iter()
                    .find_map(|it| layout::code(before.into(), &text, Language::of(path)?, it))
                    .map_or(text, Arc::from)
            });
            let (path, executable) = (path.clone(), old.is_some_and(|it| it.executable));
            changes.extend(match (old.map(|it| it.content.clone()), laid_out) {
                (Some(before), Some(after)) if before != after => Some(FileChange::Edit {
                    from: path.clone(),
                    to: path,
                    before,
                    after,
                    executable,
                }),
                (Some(text), None) => Some(FileChange::Delete { path, text, executable }),
                (None, Some(text)) => Some(FileChange::Create { path, text }),
                _ => None,
            });
        }
        require_still_masked(&changes)?;
        Ok(ChangeSet::new(changes))
    }
}

/// Code is taken from the true text, and a secret in it may not look like one in its new place.
fn require_still_masked(changes: &[FileChange]) -> Result<()> {
    let edited = changes.iter().filter_map(|it| {
        if let FileChange::Edit { from, before, .. } = it { Some((from, before)) } else { None }
    });
    let secrets: Vec<_> = edited
        .flat_map(|(path, text)| values_in(path, text).into_iter().map(move |it| (path, it)))
        .collect();
    for change in changes.iter().filter(|_| !secrets.is_empty()) {
        let (before, after) = match change {
            FileChange::Edit { from, before, after, .. } => {
                (blank_file(from, before), blank_file(from, after))
            }
            FileChange::Create { path, text } => (Cow::from(""), blank_file(path, text)),
            FileChange::Delete { .. } | FileChange::Rename { .. } => continue,
        };
        if let Some((file, _)) = secrets.iter().find(|(_, value)| {
            value.len() > 3 && after.matches(value).count() > before.matches(value).count()
        }) {
            return Err(UnmaskingError::Unmasking { file: (*file).clone() }.into());
        }
    }
    Ok(())
}
