//! Finds the parse and link errors that a `ChangeSet` adds.
//!
//! It reads the result with oxc, which is stricter than swc and shares no code with the analysis.
//!
//! Must never know: which refactoring made the changes.

mod components;
mod json;
mod link;
mod outline;
mod typed_names;
mod unbound;

use std::sync::Arc;

use rayon::prelude::*;
use regraft_base::edit::{ChangeSet, FileChange, Range, RelPath};
use regraft_base::progress::Progress;
use regraft_base::threads::{LARGE_BYTES, map_large_first};
use regraft_base::workspace::{View, Workspace};
use rustc_hash::FxHashMap;

use self::link::{Complaint, Tree};
use self::outline::{Outline, comment_digest};
use self::typed_names::{lost_exports, missing_names};
pub use self::unbound::is_standard;
use crate::components::is_component;
use crate::project::Format;
use crate::syntax::Language;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// The path before the change.
    pub file: RelPath,
    pub message: String,
    /// In the text after the change, for a syntax error.
    pub line: Option<u32>,
    /// For a name that cannot be imported, the file that lacks it, by its path before the change.
    pub exporter: Option<RelPath>,
    /// Node would fail on it today, but a bundler, a host or an install may make it right.
    pub is_doubt: bool,
}

impl Fault {
    pub fn is_about_an_unknown_name(&self) -> bool {
        self.message.ends_with(unbound::UNKNOWN)
    }
}

/// Checks that only some changes are meant to pass.
#[derive(Clone, Copy)]
pub struct Stricter<'a> {
    /// Whether this ES module may not use `require`, `module` and the like without declaring them.
    pub lacks_commonjs_names: &'a (dyn Fn(&RelPath) -> bool + Sync),
    /// The comments of a file before the change, all of which it must still have.
    pub comments_of: &'a (dyn Fn(&RelPath) -> Option<&'a [Range]> + Sync),
    /// Whether a build answers this specifier of this file, or writes what it names.
    pub is_left_to_build: &'a (dyn Fn(&RelPath, &str) -> bool + Sync),
    /// The changes were written by hand or by a pattern, and not worked out from the module graph.
    /// So a new `require` may lead nowhere, and a compiled file may still import a file or a name
    /// that is gone.
    pub is_freehand: bool,
}

impl Stricter<'_> {
    pub const NONE: Self = Self {
        lacks_commonjs_names: &|_| false,
        comments_of: &|_| None,
        is_left_to_build: &|_, _| false,
        is_freehand: false,
    };
    /// For new code, whoever wrote it.
    pub const FREEHAND: Self =
        Self { lacks_commonjs_names: &|_| true, is_freehand: true, ..Self::NONE };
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
        let old_paths: Vec<_> = self.workspace.files().cloned().collect();
        let changed: FxHashMap<_, _> =
            changes.files().iter().filter_map(|it| Some((it.new_path()?, it))).collect();
        let gone: FxHashMap<_, _> =
            changes.files().iter().filter_map(|it| Some((it.old_path()?, it))).collect();
        let untouched =
            old_paths.iter().filter(|path| !gone.contains_key(path) && !changed.contains_key(path));
        let paths: Vec<_> = untouched
            .chain(changes.files().iter().filter_map(FileChange::new_path))
            .cloned()
            .collect();
        let mut check = Check {
            before: Tree::new(View::unchanged(&self.workspace), &old_paths),
            after: Tree::new(View::after(&self.workspace, changes), &paths),
            frees_paths: gone.values().any(|change| change.old_path() != change.new_path()),
            lost_names: Vec::new(),
            changed,
            stricter,
        };
        let to_parse: Vec<_> = paths.par_iter().filter(|path| check.needs_outline(path)).collect();
        progress.begin("verifying", to_parse.len());
        let outline = |path: &&RelPath| {
            let (text, format) = (check.after.read(path)?, check.after.format(path));
            let known = self.outlines.get(*path).filter(|known| known.is_of(text, format)).cloned();
            progress.advance();
            let read = || {
                let input = (text.clone(), format);
                self.workspace
                    .remembered(path, input, |it| Arc::new(Outline::of(path, &it.0, format)))
            };
            Some(((*path).clone(), known.unwrap_or_else(read)))
        };
        let is_large = |text: &Arc<str>| text.len() > LARGE_BYTES;
        let outlines = map_large_first(
            &to_parse,
            |path| check.after.read(path).is_some_and(is_large),
            outline,
        );
        check.after.outlines = outlines.into_iter().flatten().collect();
        if stricter.is_freehand {
            let lost = |(path, _): (&&RelPath, _)| lost_exports(path, &check.before, &check.after);
            check.lost_names = check.changed.par_iter().flat_map_iter(lost).collect();
        }

        let faults = map_large_first(
            &paths,
            |path| {
                check.after.outlines.contains_key(path)
                    && check.after.read(path).is_some_and(is_large)
            },
            |path| check.faults_of(path),
        );
        self.outlines = check.after.outlines;
        faults.into_iter().flatten().collect()
    }
}

struct Check<'a, 's> {
    before: Tree,
    after: Tree,
    /// By the path after the change.
    changed: FxHashMap<&'a RelPath, &'a FileChange>,
    /// Some file is moved or deleted.
    frees_paths: bool,
    /// The names that some TypeScript module no longer exports.
    lost_names: Vec<String>,
    stricter: Stricter<'s>,
}

impl Check<'_, '_> {
    /// The path that the file had before the change.
    fn origin<'p>(&'p self, path: &'p RelPath) -> &'p RelPath {
        self.changed.get(path).map_or(path, |change| change.path())
    }

    fn needs_outline(&self, path: &RelPath) -> bool {
        let is_changed = self.changed.contains_key(path);
        if path.extension().is_empty() {
            let runs_in_node = |text: &Arc<str>| Language::of_shebang(text.as_bytes()).is_some();
            let has_new_format =
                self.stricter.is_freehand && self.before.format(path) != self.after.format(path);
            return (is_changed || has_new_format)
                && self.after.read(path).is_some_and(runs_in_node);
        }
        // Plain CommonJS that did not change can only be hurt through the paths that it requires.
        let may_lose_an_import = || {
            self.stricter.is_freehand
                && self.frees_paths
                && self.after.read(path).is_some_and(|text| text.contains("import"))
        };
        Language::of(path).is_some()
            && (is_changed || self.after.format(path) == Format::Module || may_lose_an_import())
    }

    fn faults_of(&self, path: &RelPath) -> Vec<Fault> {
        let (change, outline) = (self.changed.get(path), self.after.outlines.get(path));
        let mut complaints =
            outline.map_or_else(Vec::new, |outline| self.new_in_script(path, outline));
        complaints.extend(change.and_then(|change| json::new_error(change)).map(Complaint::from));
        complaints.extend(change.and_then(|it| components::new_error(it)).map(Complaint::from));
        let has_new_text = self.stricter.is_freehand && change.is_some();
        if self.frees_paths || has_new_text {
            let broken =
                self.after.broken_requires(path, &self.before, self.origin(path), has_new_text);
            complaints.extend(broken.into_iter().map(Complaint::from));
        }
        if has_new_text && outline.map_or(is_component(path), |it| it.errors.is_empty()) {
            let sides = [
                (self.origin(path), self.before.project.view()),
                (path, self.after.project.view()),
            ];
            complaints.extend(unbound::complaints(sides));
        }
        let may_use_lost_name = |text: &Arc<str>| {
            self.lost_names.iter().any(|name| name == "default" || text.contains(name))
        };
        if has_new_text
            || (!self.lost_names.is_empty()
                && Language::of(path).and(self.after.read(path)).is_some_and(may_use_lost_name))
        {
            complaints.extend(self.new_missing_names(path).into_iter().map(Complaint::from));
        }
        let fault = |Complaint { message, exporter, is_doubt, .. }| Fault {
            file: self.origin(path).clone(),
            line: outline.and_then(|outline| outline.line_of(&message)),
            exporter: exporter.map(|exporter| self.origin(&exporter).clone()),
            message,
            is_doubt,
        };
        complaints.into_iter().map(fault).collect()
    }

    fn new_missing_names(&self, path: &RelPath) -> Vec<String> {
        let mut messages = missing_names(path, &self.after);
        if !messages.is_empty() {
            let known = missing_names(self.origin(path), &self.before);
            messages.retain(|message| !known.contains(message));
        }
        messages
    }

    /// Whether Node ran the file as CommonJS and will now run it as an ES module, as after
    /// `"type": "module"` is added. No bundler then makes up for its `require`.
    fn is_newly_run_as_module(&self, path: &RelPath, outline: &Outline) -> bool {
        let was_commonjs = self.before.read(self.origin(path)).is_some()
            && self.before.format(self.origin(path)) == Format::CommonJs;
        was_commonjs
            && self.after.format(path) == Format::Module
            && match Language::of(path) {
                Some(Language::Declarations) => false,
                _ if outline.is_typed => self.after.project.resolver.compiles_as_node_would(path),
                // With `import`, it has always gone through a bundler.
                _ => outline.requests.is_empty(),
            }
    }

    /// The complaints about a script that it did not have before the change.
    fn new_in_script(&self, path: &RelPath, outline: &Outline) -> Vec<Complaint> {
        let (change, old_path) = (self.changed.get(path), self.origin(path));
        let is_typed_and_untouched = outline.is_typed && change.is_none();
        if is_typed_and_untouched && !self.stricter.is_freehand {
            return Vec::new();
        }
        let mut complaints = self.after.faults(path, outline, self.stricter);
        if self.stricter.is_freehand && self.is_newly_run_as_module(path, outline) {
            complaints.iter_mut().for_each(|it| it.is_doubt &= !it.is_about_format);
        }
        // A doubt about untouched TypeScript is dropped: only its compiler's settings could settle
        // it.
        complaints.retain(|complaint| !(is_typed_and_untouched && complaint.is_doubt));
        if !complaints.is_empty()
            && let Some(text) = self.before.read(old_path)
        {
            let old_outline = Outline::of(old_path, text, self.before.format(old_path));
            let old = self.before.faults(old_path, &old_outline, self.stricter);
            let is_known = |new: &Complaint| {
                old.iter().any(|it| it.message == new.message && (new.is_doubt || !it.is_doubt))
            };
            complaints.retain(|complaint| !is_known(complaint));
        }
        let is_edited = matches!(change, Some(FileChange::Edit { .. }));
        if complaints.is_empty() && is_edited && outline.is_unread && self.stricter.is_freehand {
            let message = "it was past a parser's limit already, so the edit is not checked";
            complaints.push(Complaint { is_doubt: true, ..message.to_owned().into() });
        }
        if let (Some(FileChange::Edit { before, .. }), Some(comments)) =
            (change, (self.stricter.comments_of)(old_path))
            && outline.errors.is_empty()
            && outline.comments != comment_digest(comments.iter().map(|comment| comment.of(before)))
        {
            complaints.push("a comment is lost or changed".to_owned().into());
        }
        complaints
    }
}
