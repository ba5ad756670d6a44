//! A linter passes over the `.cjs` files that the migration writes for other tools. They follow no
//! project's rules, and no tsconfig lists them.
//!
//! ```js
//! export default [base, { ignores: ['jest.import-meta.cjs'] }];
//! ```

use regraft_base::edit::RelPath;
use regraft_js::config::{Config, Editor, Refusal, Value};
use regraft_js::project::script::{Word, words};
use regraft_js::tools::lint::{Dialect, Linter, Place, Settings};
use serde_json::json;

use super::globs;
use crate::esm::follow_up::FollowUp;

/// After all tools have made their files.
pub fn ignore(out: &mut FollowUp<'_>) {
    let (graph, linters) = (out.plan.graph, &out.plan.survey.linters);
    // One that is named after a script is linted as that was.
    let is_helper = |path: &&RelPath| {
        path.extension() == "cjs" && graph.id_of(&path.with_extension("js")).is_none()
    };
    let mut lists: Vec<(&Linter, Vec<String>)> = Vec::new();
    for path in out.edits.created().filter(is_helper) {
        for (linter, _) in linters.of(path).iter().filter(|it| is_reached(out, it.0, &it.1, path)) {
            let name = path.below(&linter.folder).map(str::to_owned);
            match lists.iter_mut().find(|it| std::ptr::eq(it.0, *linter)) {
                Some((_, names)) => names.extend(name),
                None => lists.push((linter, Vec::from_iter(name))),
            }
        }
    }
    for (linter, names) in lists {
        add_ignores(out, linter, &names);
    }
}

fn is_reached(out: &FollowUp<'_>, linter: &Linter, settings: &Settings, path: &RelPath) -> bool {
    let graph = out.plan.graph;
    let has_renamed = || out.renamed.values().any(|it| it.extension() == "cjs");
    // `eslint src test`
    let stays_elsewhere = |command: &String| {
        let folder = |word: Word<'_>| {
            let first = word.text.trim_start_matches("./").split('/').next()?;
            linter.folder.join(if first.starts_with('*') { "." } else { first })
        };
        let folders = words(command).filter_map(folder).filter(|it| !graph.inside(it).is_empty());
        let folders: Vec<_> = folders.collect();
        !folders.is_empty() && !folders.iter().any(|it| path.is_within(it))
    };
    (has_renamed() || globs::is_reached(out.plan.survey, linter, settings, path))
        && (linter.commands.is_empty() || !linter.commands.iter().all(stays_elsewhere))
}

fn add_ignores(out: &mut FollowUp<'_>, linter: &Linter, names: &[String]) {
    match &linter.overrides {
        Some(Place { config, value }) if linter.dialect == Dialect::Flat => {
            out.edit(config, |editor| editor.push(value, &[], json!({ "ignores": names })));
        }
        Some(Place { config, value }) => {
            let key = if linter.is_eslint() { "ignorePatterns" } else { "ignores" };
            out.edit(config, |editor| add(editor, value, &[key], names));
        }
        None if linter.name.ends_with("standard") => {
            let path = linter.folder.child("package.json");
            let Ok(manifest) = Config::read(out.plan.graph.workspace(), &path) else { return };
            out.edit(&manifest, |it| add(it, &manifest.root, &[linter.name, "ignore"], names));
        }
        None => {}
    }
}

fn add(
    editor: &mut Editor,
    object: &Value,
    path: &[&str],
    names: &[String],
) -> Result<(), Refusal> {
    match path.iter().try_fold(object, |object, key| object.get(key).found()) {
        Some(list) => globs::add(editor, list, names),
        None => editor.set(object, path, names, &[]),
    }
}
