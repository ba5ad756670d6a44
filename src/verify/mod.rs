//! Finds the parse and link errors that a `ChangeSet` adds.
//!
//! It reads the result with oxc, which is stricter than swc and shares no code with the analysis.
//!
//! Must never know: which refactoring made the changes.

mod link;
mod outline;
mod sources;

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use self::link::Tree;
use self::outline::{Outline, comment_digest};
use crate::edit::{ChangeSet, FileChange, Range, RelPath};
use crate::modules::Format;
use crate::progress::Progress;
use crate::workspace::{View, Workspace};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// The path before the change.
    pub file: RelPath,
    pub message: String,
    /// For a name that cannot be imported, the file that lacks it, by its path before the change.
    pub exporter: Option<RelPath>,
}

/// Checks that only some changes are meant to pass.
#[derive(Clone, Copy)]
pub struct Stricter<'a> {
    /// No ES module may use `require`, `module` and the like without declaring them.
    pub no_commonjs_names: bool,
    /// The comments of a file before the change, all of which it must still have.
    pub comments_of: &'a (dyn Fn(&RelPath) -> Option<&'a [Range]> + Sync),
}

/// Remembers what it has parsed, so that checking a slightly different change set is cheap.
pub struct Verifier {
    workspace: Arc<Workspace>,
    outlines: FxHashMap<RelPath, Arc<Outline>>,
}

impl Verifier {
    pub fn new(workspace: &Arc<Workspace>) -> Self {
        Self { workspace: workspace.clone(), outlines: FxHashMap::default() }
    }

    pub fn check(
        &mut self,
        changes: &ChangeSet,
        stricter: Stricter<'_>,
        progress: &Progress,
    ) -> Vec<Fault> {
        let before = Tree::new(
            View::unchanged(&self.workspace),
            &self.workspace.files().cloned().collect::<Vec<_>>(),
        );
        let changed: FxHashMap<&RelPath, &FileChange> =
            changes.files().iter().map(|change| (change.path(), change)).collect();
        let unchanged = self.workspace.files().filter(|path| !changed.contains_key(path));
        let paths: Vec<RelPath> = unchanged
            .chain(changes.files().iter().filter_map(FileChange::new_path))
            .cloned()
            .collect();
        let mut after = Tree::new(View::after(&self.workspace, changes), &paths);
        let origins: FxHashMap<&RelPath, &RelPath> = changes
            .files()
            .iter()
            .filter_map(|change| Some((change.new_path()?, change.path())))
            .collect();
        let origin = |path: &RelPath| origins.get(path).map_or(path, |origin| *origin).clone();

        // A CommonJS file that did not change can only be hurt through the paths that it requires.
        let to_parse: Vec<&RelPath> = paths
            .iter()
            .filter(|path| {
                let is_script = crate::syntax::Language::of(path).is_some()
                    || (path.extension().is_empty() && origins.contains_key(path));
                is_script && (origins.contains_key(path) || after.format(path) == Format::Module)
            })
            .collect();
        progress.begin("verifying", to_parse.len());
        after.outlines = to_parse
            .par_iter()
            .with_max_len(16)
            .filter_map(|path| {
                let (text, format) = (after.read(path)?, after.format(path));
                let known =
                    self.outlines.get(*path).filter(|known| known.is_of(text, format)).cloned();
                progress.advance();
                Some((
                    (*path).clone(),
                    known.unwrap_or_else(|| Arc::new(Outline::of(path, text, format))),
                ))
            })
            .collect();

        let moved: Vec<&RelPath> = changes
            .files()
            .iter()
            .filter(|change| change.old_path() != change.new_path())
            .filter_map(FileChange::old_path)
            .collect();
        let faults = paths.par_iter().flat_map_iter(|path| {
            let file = origin(path);
            let mut faults = Vec::new();
            // Only its compiler's settings can say what a typed file that was left alone needs.
            if let Some(outline) = after
                .outlines
                .get(path)
                .filter(|outline| !outline.is_typed || origins.contains_key(path))
            {
                faults = after.faults(path, outline, stricter.no_commonjs_names);
                if !faults.is_empty()
                    && let Some(text) = before.read(&file)
                {
                    let old = before.faults(
                        &file,
                        &Outline::of(&file, text, before.format(&file)),
                        stricter.no_commonjs_names,
                    );
                    faults.retain(|(message, _)| !old.iter().any(|(known, _)| known == message));
                }
                if let (Some(FileChange::Edit { before, .. }), Some(comments)) =
                    (changed.get(&file), (stricter.comments_of)(&file))
                    && outline.errors.is_empty()
                    && outline.comments
                        != comment_digest(comments.iter().map(|comment| comment.of(before)))
                {
                    faults.push(("a comment is lost or changed".to_owned(), None));
                }
            }
            if !moved.is_empty() {
                faults.extend(
                    after
                        .broken_requires(path, &before, &file)
                        .into_iter()
                        .map(|message| (message, None)),
                );
            }
            faults.into_iter().map(move |(message, exporter)| Fault {
                file: file.clone(),
                message,
                exporter: exporter.as_ref().map(origin),
            })
        });
        let faults = faults.collect();
        self.outlines = after.outlines;
        faults
    }
}
