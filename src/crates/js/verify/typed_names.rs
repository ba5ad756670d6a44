//! Names that a TypeScript module does not export, as far as that can be told without its types.

use std::sync::Arc;

use regraft_base::edit::RelPath;
use rustc_hash::FxHashSet;

use super::link::Tree;
use super::outline::Outline;
use crate::project::{Resolved, Rules};
use crate::syntax::Language;

/// `None` unless it is TypeScript that exports only with `export` declarations, and not with
/// `export =` or `exports.a`.
fn typed_outline(path: &RelPath, tree: &Tree) -> Option<Arc<Outline>> {
    if !matches!(Language::of(path)?, Language::TypeScript | Language::Tsx) {
        return None;
    }
    let text = tree.read(path)?;
    let has_older_forms = ["export =", "export import", "module.exports", "exports."]
        .iter()
        .any(|form| text.contains(form));
    if has_older_forms {
        return None;
    }
    tree.as_module(path).filter(|outline| outline.errors.is_empty())
}

pub fn lost_exports(path: &RelPath, before: &Tree, after: &Tree) -> Vec<String> {
    let Some((old, new)) = typed_outline(path, before).zip(typed_outline(path, after)) else {
        return Vec::new();
    };
    old.exports.iter().filter(|name| !new.exports.contains(name)).map(ToString::to_string).collect()
}

pub fn missing_names(file: &RelPath, tree: &Tree) -> Vec<String> {
    let Some(outline) = Language::of(file).and_then(|_| tree.as_module(file)) else {
        return Vec::new();
    };
    let messages = outline.requests.iter().filter(|it| !it.names.is_empty()).flat_map(|request| {
        let target = tree.project.resolver.resolve(file, &request.specifier, Rules::Compiler);
        let message = |name| format!("{:?} has no export named {name:?}", request.specifier);
        unexported(target, request.names.to_vec(), tree)
            .into_iter()
            .map(message)
            .collect::<Vec<_>>()
    });
    messages.collect()
}

/// Those of `names` that the module is sure not to export.
fn unexported(module: Resolved, mut names: Vec<Box<str>>, tree: &Tree) -> Vec<Box<str>> {
    let (mut queue, mut seen) = (vec![module], FxHashSet::default());
    while !names.is_empty()
        && let Some(module) = queue.pop()
    {
        let Resolved::Own(path) = module else { return Vec::new() };
        if !seen.insert(path.clone()) {
            continue;
        }
        let Some(outline) = typed_outline(&path, tree) else { return Vec::new() };
        names.retain(|name| !outline.exports.contains(name));
        queue.extend(
            outline
                .passes_on
                .iter()
                .map(|it| tree.project.resolver.resolve(&path, it, Rules::Compiler)),
        );
    }
    names
}
