//! Finds the files that a change breaks without touching them, such as one that was committed after
//! the change was made.
//!
//! ```text
//! a.js       exports.total = () => 1;      ->  exports.sum = () => 1;
//! later.js   require('./a').total();           "total" is no longer exported
//! ```

use std::collections::BTreeSet;
use std::sync::Arc;

use memchr::memmem::Finder;
use rayon::prelude::*;
use regraft_base::edit::{ChangeSet, FileChange, Range, RelPath};
use regraft_base::workspace::Workspace;
use rustc_hash::FxHashSet;

use super::files::{FileId, Files, find_word};
use super::index::{Index, MAIN, NameId, RequestId, Role, Target};
use super::interface::is_manifest;
use super::linker::{Container, Linker, Node, Object};
use crate::facts::collect;
use crate::facts::{Facts, Purpose, Site, SiteKind};
use crate::project::{Resolved, Rules};
use crate::syntax::{Goal, parse};
use crate::tools::{RUNNERS, Runner};
use crate::verify::Fault;

/// The faults of the untouched files for which `counts` holds.
pub fn broken_dependents(
    workspace: &Arc<Workspace>,
    changes: &ChangeSet,
    counts: impl Fn(&RelPath) -> bool + Sync,
) -> Vec<Fault> {
    let changed = workspace.fork().after(changes);
    let trees = Trees {
        before: Linker::new(Files::new(workspace)),
        after: Linker::new(Files::new(&changed)),
    };
    let dependents = trees.dependents(changes);
    let dependents =
        dependents.into_par_iter().filter(|file| counts(trees.before.files.path(*file)));
    let mut faults: Vec<_> = dependents.flat_map_iter(|file| trees.faults_of(file)).collect();
    let broken: FxHashSet<_> = faults.iter().map(|fault| fault.file.clone()).collect();
    faults
        .extend(stale_paths(&trees.after.files, changes, |it| counts(it) && !broken.contains(it)));
    faults
}

/// Paths that are no imports, as in `fork(path.join(__dirname, 'worker.js'))`.
fn stale_paths(
    after: &Files<'_>,
    changes: &ChangeSet,
    counts: impl Fn(&RelPath) -> bool + Sync,
) -> Vec<Fault> {
    let old_paths = changes.files().iter().filter_map(FileChange::old_path);
    let gone: FxHashSet<_> =
        old_paths.filter(|it| after.workspace.kind(it.as_str()).is_none()).collect();
    if gone.is_empty() {
        return Vec::new();
    }
    let names: FxHashSet<_> = gone.iter().map(|path| path.file_name()).collect();
    let touched: FxHashSet<_> = changes.files().iter().filter_map(FileChange::new_path).collect();
    let fault = |file: FileId| {
        let (path, text) = (after.path(file), after.text(file));
        let names_one = || text.split(['/', '\'', '"', '`']).any(|word| names.contains(word));
        if touched.contains(path) || !counts(path) || !names_one() {
            return None;
        }
        let mentions = facts_of(after, file)?.mentions;
        let mut exact = mentions
            .iter()
            .filter(|it| it.anchored && it.complete && it.purpose != Purpose::Written);
        exact.find_map(|mention| {
            let target = path.sibling(&mention.path).filter(|it| gone.contains(it))?;
            Some(fault_at(after, file, mention.range, format!("it names {target}, which is gone")))
        })
    };
    after.all().filter_map(fault).collect()
}

pub(super) fn facts_of(files: &Files<'_>, file: FileId) -> Option<Facts> {
    let _file = regraft_base::in_flight::enter(files.path(file).as_str());
    let text = files.text(file);
    Some(collect(text, parse(text, files.language(file), Goal::CommonJs).ok()?))
}

fn fault_at(files: &Files<'_>, file: FileId, range: Range, message: String) -> Fault {
    let line = Some(files.position(file, range.start).line);
    Fault { file: files.path(file).clone(), message, line, exporter: None, is_doubt: false }
}

struct Trees<'a> {
    before: Linker<'a>,
    after: Linker<'a>,
}

impl Trees<'_> {
    /// The untouched files that load a changed one, also through those that pass it on.
    fn dependents(&self, changes: &ChangeSet) -> BTreeSet<FileId> {
        let files = &self.before.files;
        let touched: FxHashSet<_> =
            changes.files().iter().filter_map(FileChange::old_path).collect();
        // A manifest decides what the name of its package leads to.
        let packages: FxHashSet<_> =
            touched.iter().filter(|it| is_manifest(it)).map(|it| it.folder()).collect();
        let in_packages =
            files.workspace.files().filter(|it| it.ancestors().any(|it| packages.contains(it)));
        let mut targets: FxHashSet<_> = touched.iter().copied().chain(in_packages).collect();
        let mut found = BTreeSet::new();
        while !targets.is_empty() {
            let mut fresh = files.importing(&targets, |_| true);
            fresh.retain(|file| !touched.contains(files.path(*file)) && found.insert(*file));
            targets = fresh
                .into_par_iter()
                .filter(|it| self.passes_on(*it))
                .map(|it| files.path(it))
                .collect();
        }
        found
    }

    /// Whether the file exports another module or its members, as `export * from './a'` and
    /// `exports.a = require('./a')` do.
    fn passes_on(&self, file: FileId) -> bool {
        let index = self.before.files.index(file);
        let is_a_module = |value| matches!(self.before.object(file, value), Object::Container(it) if it.file != file);
        !index.stars.is_empty() || index.members.values().any(|(_, value)| is_a_module(*value))
    }

    fn faults_of(&self, old: FileId) -> Vec<Fault> {
        let files = &self.before.files;
        let Some(new) = self.after.files.id(files.path(old)) else { return Vec::new() };
        // The text is the same in both trees, and so are the numbers of its names and requests.
        let index = files.index(old);
        let of_requests = index.requests.iter_enumerated().filter_map(|(id, request)| {
            let complaint = self.broken_request(old, new, id)?;
            Some((request.range, format!("{:?} {complaint}", request.specifier.as_str())))
        });
        let of_names = index.names.iter_enumerated().filter_map(|(id, name)| {
            let exporter = self.former_exporter(old, new, id)?;
            Some((name.range, format!("{exporter} no longer exports {:?}", name.text.as_str())))
        });
        let mut said = FxHashSet::default();
        let faults =
            of_requests.chain(of_names).filter(|(_, message)| said.insert(message.clone()));
        faults.map(|(range, message)| fault_at(files, old, range, message)).collect()
    }

    fn broken_request(&self, old: FileId, new: FileId, id: RequestId) -> Option<String> {
        let (before, after) = (&self.before.files, &self.after.files);
        let Resolved::Own(was) = before.target(old, id) else { return None };
        let is = match after.target(new, id) {
            Resolved::Missing => return Some("no longer resolves".to_owned()),
            Resolved::Own(path) => after.index(after.id(path)?),
            Resolved::Foreign(_) | Resolved::Builtin(_) => return None,
        };
        let (was, request) = (before.index(before.id(was)?), &before.index(old)[id]);
        let has = |index: &Index, name: &str| index.members.contains_key(&(None, name.into()));
        if request.rules != Rules::Require || was.has_module_syntax || !is.has_module_syntax {
            return None;
        }
        let facts = facts_of(before, old)?;
        if facts.traits.registers_tests
            && let Some(runner) = commonjs_runner_of(after, new)
        {
            return Some(format!("is now an ES module, which {} cannot `require`", runner.name));
        }
        if has(is, MAIN) {
            return None;
        }
        let site = facts.sites.iter().find(|site| site.argument.contains(request.range))?;
        unfit_for_a_namespace(site, has(was, MAIN) && has(is, "default")).map(str::to_owned)
    }

    /// The file that defined `name`, if nothing does any longer.
    fn former_exporter(&self, old: FileId, new: FileId, id: NameId) -> Option<&RelPath> {
        let name = &self.before.files.index(old)[id];
        let Target::Member(object) = name.target else { return None };
        if name.text == MAIN || matches!(name.role, Role::Doc | Role::Write) {
            return None;
        }
        let Node::Member(definer, _) = self.before.node(old, id)? else { return None };
        if definer.file == old || self.after.node(new, id).is_some() {
            return None;
        }
        let Object::Container(container) = self.after.object(new, object) else { return None };
        let may_have_it = self.may_hide(container, &name.text, &mut FxHashSet::default());
        (!may_have_it).then(|| self.before.files.path(definer.file))
    }

    /// Whether the module can have a member `name` that the linker does not see.
    fn may_hide(&self, container: Container, name: &str, seen: &mut FxHashSet<FileId>) -> bool {
        let (file, files) = (container.file, &self.after.files);
        if !seen.insert(file) {
            return false;
        }
        let Some(Ok(index)) = files.parsed(file) else { return true };
        let finder = Finder::new(name);
        // `module.exports = class { static total() {} }`, or `export { api as 'module.exports' }`.
        let is_in_main_export = index.members.contains_key(&(None, MAIN.into()))
            && files.text(file).lines().any(|line| {
                (index.has_module_syntax || line.contains("static"))
                    && find_word(&finder, line).is_some()
            });
        let is_all_of_commonjs = name == "default" && !index.has_module_syntax;
        index.has_opaque_exports
            || is_in_main_export
            || is_all_of_commonjs
            || index.stars.iter().any(|value| match self.after.object(file, *value) {
                Object::Container(inner) => self.may_hide(inner, name, seen),
                _ => true,
            })
    }
}

/// The runner of `test`, if it has a `require` of its own and no compiler in front of it.
fn commonjs_runner_of(files: &Files<'_>, test: FileId) -> Option<&'static Runner> {
    let manifest = &files.project.owners_of(files.path(test)).next()?.manifest;
    let script = manifest.get("scripts")?["test"].as_str()?;
    RUNNERS.iter().find(|runner| {
        find_word(&Finder::new(runner.command), script).is_some()
            && runner.compilers.iter().all(|it| manifest.depends_on(it).is_none())
    })
}

/// `require` of an ES module gives its namespace, which can be neither called nor changed.
fn unfit_for_a_namespace(site: &Site, value_is_now_default: bool) -> Option<&'static str> {
    let usage = &site.usage;
    match site.kind {
        SiteKind::Loader => Some("is now an ES module, which this loader cannot load"),
        _ if usage.written || usage.may_be_stubbed => {
            Some("is now an ES module, whose exports cannot be changed")
        }
        _ if usage.called || (usage.whole && value_is_now_default) => {
            Some("is now an ES module, so `require` no longer gives what it exported")
        }
        _ => None,
    }
}
