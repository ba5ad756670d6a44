//! Link errors that only new code can add: a `require` of nothing, and a name that a TypeScript
//! module does not export. A refactoring that moves and renames what exists makes neither.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::outline::Outline;
use super::{Fault, Verifier};
use crate::edit::{ChangeSet, FileChange, RelPath};
use crate::modules::{Format, Resolved, Resolver, Rules, collect, is_relative, scan_requires};
use crate::syntax::{Goal, Language, parse};
use crate::workspace::View;

impl Verifier {
    /// For changes that move no file.
    pub fn check_new_code(&self, changes: &ChangeSet) -> Vec<Fault> {
        let before = Resolver::new(View::unchanged(&self.workspace));
        let after = Resolver::new(View::after(&self.workspace, changes));
        let changed: Vec<_> = changes.files().iter().filter_map(FileChange::new_path).collect();
        let lost: Vec<String> =
            changed.par_iter().flat_map_iter(|path| lost_exports(path, &before, &after)).collect();
        let may_use_lost = |path: &&RelPath| {
            let has = |text: &str| lost.iter().any(|name| name == "default" || text.contains(name));
            Language::of(path).is_some() && after.view().read(path).is_some_and(|text| has(text))
        };
        let mut suspects = changed;
        suspects
            .extend(self.workspace.files().filter(|path| !lost.is_empty() && may_use_lost(path)));
        suspects.sort_unstable();
        suspects.dedup();

        let faults = suspects.par_iter().flat_map_iter(|&file| {
            let faults_in = |tree| [missing_names(file, tree), missing_files(file, tree)].concat();
            let mut messages = faults_in(&after);
            if !messages.is_empty() {
                let known = faults_in(&before);
                messages.retain(|message| !known.contains(message));
            }
            messages.into_iter().map(|message| Fault {
                file: file.clone(),
                message,
                exporter: None,
            })
        });
        faults.collect()
    }
}

/// `None` unless it is TypeScript whose exports are all in its own text.
fn typed_outline(path: &RelPath, tree: &Resolver) -> Option<Outline> {
    Language::of(path).filter(|it| matches!(it, Language::TypeScript | Language::Tsx))?;
    let text = tree.view().read(path)?;
    let has_older_forms = ["export =", "export import", "module.exports", "exports."]
        .iter()
        .any(|form| text.contains(form));
    Some(Outline::of(path, text, Format::Module))
        .filter(|it| it.errors.is_empty() && !has_older_forms)
}

fn lost_exports(path: &RelPath, before: &Resolver, after: &Resolver) -> Vec<String> {
    let Some((old, new)) = typed_outline(path, before).zip(typed_outline(path, after)) else {
        return Vec::new();
    };
    old.exports.into_iter().filter(|name| !new.exports.contains(name)).collect()
}

fn missing_names(file: &RelPath, tree: &Resolver) -> Vec<String> {
    let Some(text) = Language::of(file).and(tree.view().read(file)) else { return Vec::new() };
    let requests = Outline::of(file, text, Format::Module).requests;
    let messages = requests.into_iter().flat_map(|request| {
        let target = tree.resolve(file, &request.specifier, Rules::Compiler);
        let message = |name| format!("{:?} has no export named {name:?}", request.specifier);
        unexported(target, request.names.clone(), tree).into_iter().map(message).collect::<Vec<_>>()
    });
    messages.collect()
}

/// Those of `names` that the module is sure not to export.
fn unexported(module: Resolved, mut names: Vec<String>, tree: &Resolver) -> Vec<String> {
    let (mut queue, mut seen) = (vec![module], FxHashSet::default());
    while let Some(module) = queue.pop().filter(|_| !names.is_empty()) {
        let Resolved::Own(path) = module else { return Vec::new() };
        if !seen.insert(path.clone()) {
            continue;
        }
        let Some(outline) = typed_outline(&path, tree) else { return Vec::new() };
        names.retain(|name| !outline.exports.contains(name));
        queue.extend(outline.passes_on.iter().map(|it| tree.resolve(&path, it, Rules::Compiler)));
    }
    names
}

/// One in a `try` or behind a condition may be optional.
fn missing_files(file: &RelPath, tree: &Resolver) -> Vec<String> {
    let Some((language, text)) = Language::of(file).zip(tree.view().read(file)) else {
        return Vec::new();
    };
    let is_missing = |specifier: &str| {
        let fails = |rules| tree.resolve(file, specifier, rules) == Resolved::Missing;
        is_relative(specifier) && fails(Rules::Require) && fails(Rules::Compiler)
    };
    let mut suspects: Vec<_> = scan_requires(text).filter(|(it, _)| is_missing(it)).collect();
    if !suspects.is_empty() {
        let sites = parse(text, language, Goal::CommonJs).map(|it| collect(text, it).sites);
        let sure = sites.iter().flatten().filter(|site| !site.in_try && !site.conditional);
        let literals: Vec<_> = sure.map(|site| site.argument).collect();
        suspects.retain(|(specifier, at)| literals.contains(at) && !specifier.contains("${"));
    }
    suspects.into_iter().map(|(specifier, _)| format!("{specifier:?} does not resolve")).collect()
}
