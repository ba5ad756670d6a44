//! Judges the files that were committed after a change was made.
//!
//! Whoever made the change never saw them, and making it again is cheap. So a file is reported if
//! it only may be broken, where `dependents` wants to be sure.
//!
//! ```text
//! a.js         exports.total = () => 1;     ->  exports.sum = () => 1;
//! later.js     use(require('./a'), it => it.total());      "total" may be that export
//! Later.vue    import { total } from './a';                so may this
//! ```

use std::sync::Arc;

use memchr::memmem::Finder;
use rayon::prelude::*;
use regraft_base::edit::{ChangeSet, FileChange, RelPath};
use regraft_base::workspace::Workspace;
use rustc_hash::FxHashSet;
use swc_atoms::Atom;

use super::blind_spots::{import_name, is_page};
use super::dependents::facts_of;
use super::files::{FileId, Files, find_word};
use super::index::{NameId, Role, Target, is_anonymous};
use super::linker::{Linker, Object};
use crate::project::Format;
use crate::verify::Fault;

/// None of `latecomers` is touched by `changes`.
pub fn misfits(
    workspace: &Arc<Workspace>,
    changes: &ChangeSet,
    latecomers: &[RelPath],
) -> Vec<Fault> {
    if latecomers.is_empty() {
        return Vec::new();
    }
    let changed = workspace.fork().after(changes);
    let old_paths = || changes.files().iter().filter_map(FileChange::old_path);
    let judge = Judge {
        before: Files::new(workspace),
        after: Linker::new(Files::new(&changed)),
        touched: old_paths().collect(),
        gone: old_paths().filter(|path| changed.kind(path.as_str()).is_none()).collect(),
    };
    let fault = |file: &RelPath| {
        let message = judge.complaint_about(file)?;
        Some(Fault { file: file.clone(), message, line: None, exporter: None, is_doubt: false })
    };
    latecomers.par_iter().filter_map(fault).collect()
}

struct Judge<'a> {
    before: Files<'a>,
    after: Linker<'a>,
    touched: FxHashSet<&'a RelPath>,
    gone: FxHashSet<&'a RelPath>,
}

impl Judge<'_> {
    fn complaint_about(&self, path: &RelPath) -> Option<String> {
        let is_prose = matches!(path.extension(), "md" | "markdown" | "rst" | "txt");
        let text = &*self.before.workspace.read(path).ok()?.content;
        if is_prose || text.contains('\0') {
            return None;
        }
        if let Some(gone) = self.gone_file_named_in(path, text) {
            return Some(format!("it names {gone}, which is gone"));
        }
        let script = self.after.files.id(path);
        if script.is_some_and(|script| self.becomes_strict(script)) {
            return Some("it relies on sloppy mode, and would be an ES module".into());
        }
        let has_word = |word: &str| find_word(&Finder::new(word), text).is_some();
        let uses = |name: &Atom| match script {
            Some(script) => self.may_use_lost_member(script, name),
            None => is_page(path) && has_word(name),
        };
        let named = self.touched.iter().filter(|module| has_word(import_name(module)));
        let lost = named
            .flat_map(|module| self.lost_exports(module).into_iter().map(move |it| (module, it)));
        let (module, name) = lost.filter(|(_, name)| uses(name)).min()?;
        Some(format!("it may use {:?}, which {module} no longer exports", name.as_str()))
    }

    /// As in `"start": "node main.js"` or `new URL('./worker.js', import.meta.url)`.
    fn gone_file_named_in(&self, path: &RelPath, text: &str) -> Option<RelPath> {
        let is_separator = |it: char| it.is_whitespace() || "'\"`()=,;".contains(it);
        let mut folders = self.before.working_folders(path);
        folders.insert(0, path.parent());
        let mut words = text.split(is_separator).filter(|word| word.contains('.'));
        words.find_map(|word| {
            let places = folders.iter().filter_map(|folder| folder.join(word));
            // Of the files that it could mean before, the nearest counts.
            let mut known = places.filter(|it| self.before.workspace.kind(it.as_str()).is_some());
            known.next().filter(|it| self.gone.contains(it))
        })
    }

    fn becomes_strict(&self, script: FileId) -> bool {
        let after = &self.after.files;
        let path = after.path(script);
        matches!(path.extension(), "js" | "")
            && self.before.project.format_of(path) == Format::CommonJs
            && after.project.format_of(path) == Format::Module
            && facts_of(after, script)
                .is_some_and(|it| !it.has_module_syntax && !it.sloppy.is_empty())
    }

    fn lost_exports(&self, module: &RelPath) -> Vec<Atom> {
        let Some((old, new)) = self.before.id(module).zip(self.after.files.id(module)) else {
            return Vec::new();
        };
        let (old, new) = (self.before.index(old), self.after.files.index(new));
        // `export default { total }` still has it, and so may code that is not followed.
        let is_kept_elsewhere = !old.has_module_syntax && new.has_module_syntax;
        let exports =
            old.members.keys().filter(|(owner, name)| owner.is_none() && !is_anonymous(name));
        let lost = exports.filter(|key| !is_kept_elsewhere && !new.members.contains_key(*key));
        lost.map(|(_, name)| name.clone()).collect()
    }

    /// Whether it has some `x.name` that leads nowhere, where `x` may be a module or a copy of one.
    fn may_use_lost_member(&self, script: FileId, name: &Atom) -> bool {
        let index = self.after.files.index(script);
        let is_suspect = |id: NameId| match index[id].target {
            Target::Member(object) if self.after.node(script, id).is_none() => {
                match self.after.object(script, object) {
                    Object::Container(_) | Object::Unknown => true,
                    Object::Plain => !index.leaks.is_empty(),
                    Object::Foreign | Object::Missing(..) => false,
                }
            }
            _ => false,
        };
        index.spelt(name).any(|(id, it)| it.role != Role::Doc && is_suspect(id))
    }
}
