//! The scripts and settings in `package.json` follow a rename where they can. Where they cannot,
//! the file keeps its name.
//!
//! ```jsonc
//! "test": "mocha --require ./setup.js 'test/*.{js,ts}'"   // setup.js is required, and the tests keep their names
//! ```

use regraft_base::edit::RelPath;
use regraft_js::graph::{Graph, ModuleId};
use regraft_js::project::script::{Word, words};
use regraft_js::tools::{self, npm};
use rustc_hash::FxHashSet;

use super::Rule;
use super::built_files::expect_commonjs_at;
use crate::esm::constraints::{Constraint, Constraints};
use crate::esm::survey::Survey;

pub const RULE: Rule = Rule::on_facts(check);

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    for (id, package) in survey.packages() {
        let mut run = FxHashSet::default();
        for key in package
            .manifest
            .keys()
            .filter(|key| package.has_file && !npm::is_prose(key) && !npm::is_entry_key(key))
        {
            for word in package.manifest.strings(key).into_iter().flat_map(words) {
                constrain_output(survey, &package.folder, key, &word, out);
                run.extend(constrain_word(survey, &package.folder, key, &word, out));
            }
        }
        if survey.toolchains[id].finds_any_test {
            continue;
        }
        for test in survey.modules_of(id).filter(|it| survey.is_test(*it) && !run.contains(it)) {
            if survey.graph.module(test).referrers.is_empty() && !survey.is_loaded_by_jest(test) {
                out.add(test, Constraint::KeepPath, "its test runner may only look for `.js`");
            }
        }
    }
}

/// Returns the modules that the word has a script run.
fn constrain_word(
    survey: &Survey<'_>,
    folder: &RelPath,
    key: &str,
    word: &Word<'_>,
    out: &mut Constraints,
) -> Vec<ModuleId> {
    let modules = word.modules(survey.graph, folder);
    if modules.is_empty() {
        return modules;
    }
    // It does no harm if a linter's glob takes a few files more.
    let is_linted = tools::is_lint_command(word.command_before());
    let can_follow =
        is_linted || !word.is_glob() || can_widen(word, &modules, survey.graph, folder);
    let is_setting = !matches!(key, "scripts" | "files") && !word.is_glob();
    for &module in &modules {
        if !can_follow {
            out.add(module, Constraint::KeepPath, "a glob in package.json would lose it");
        }
        if key == "scripts" && word.previous == "node" {
            out.add(module, Constraint::Program, "a script runs it");
        }
        if is_setting || word.is_preloaded() {
            out.add(module, Constraint::RequiredUnseen, "package.json has a tool load it");
        }
    }
    if key == "scripts" && !is_linted { modules } else { Vec::new() }
}

/// For `node dist/main.js`, which names what a build makes.
fn constrain_output(
    survey: &Survey<'_>,
    folder: &RelPath,
    key: &str,
    word: &Word<'_>,
    out: &mut Constraints,
) {
    let Some(path) = word.path(folder) else { return };
    let workspace = survey.graph.workspace();
    let is_built = || {
        workspace.is_ignored(&path)
            || (workspace.would_ignore(&path) && word.modules(survey.graph, folder).is_empty())
    };
    if key == "scripts" && word.previous == "node" && !word.text.starts_with('-') && is_built() {
        expect_commonjs_at(survey, &path, "a script runs", out);
    }
    if let Some(source) = survey.source_of(&path).filter(|_| word.text.ends_with(".js")) {
        out.add(source, Constraint::KeepPath, "package.json names its output");
    }
}

/// Whether a glob can take renamed files without taking any others.
fn can_widen(word: &Word<'_>, modules: &[ModuleId], graph: &Graph, folder: &RelPath) -> bool {
    word.text.ends_with(['*', '/'])
        || word.text.ends_with("*js")
        || word.widened().is_some_and(|wider| word.matches(&wider, graph, folder) == modules)
}
