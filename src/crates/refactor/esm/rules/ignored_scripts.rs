//! CommonJS that git ignores cannot be converted, and goes on being loaded as CommonJS.
//!
//! ```text
//! local.js       its folder stays CommonJS
//! scratch/a.js   its folder gets a package.json, which git ignores too
//! ```

use std::fs;

use regraft_base::edit::RelPath;
use regraft_base::workspace::{Kind, Workspace};
use regraft_js::project::Format;
use regraft_js::recognize::scan::scan_requires;

use super::Rule;
use crate::esm::constraints::{Constraint, Constraints, Reason};
use crate::esm::follow_up::FollowUp;
use crate::esm::survey::Survey;

pub const RULE: Rule = Rule::on_facts(check);

/// Of an ignored folder, at most this many entries are looked at.
const MAX_ENTRIES: usize = 200;
/// What tools keep for themselves, or for a browser.
const NOT_FOR_NODE: &[&str] = &["bower_components", "coverage", "docs", "node_modules", "public"];

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    for (entry, kind) in candidates(survey) {
        for (path, text) in commonjs_in(survey.graph.workspace(), entry) {
            if kind == Kind::IgnoredFile {
                out.commonjs_folders.push((path.parent(), format!("git ignores {path}")));
            }
            for (id, _) in survey.requires_in_text(&path, &text) {
                out.add(id, Constraint::RequiredUnseen, Reason::by(&path, "requires it"));
                out.add(id, Constraint::KeepPath, Reason::by(&path, "requires it"));
            }
        }
    }
}

impl FollowUp<'_> {
    pub fn mark_ignored_folders(&mut self) {
        let workspace = self.plan.graph.workspace();
        for (folder, kind) in candidates(self.plan.survey) {
            let marker = folder.child("package.json");
            if kind == Kind::IgnoredFolder
                && self.becomes_module_scope(folder)
                && !self.edits.touches(&marker)
                && !commonjs_in(workspace, folder).is_empty()
            {
                self.edits.create(&marker, "{ \"type\": \"commonjs\" }\n");
            }
        }
    }
}

/// Without the output of the builds that are known, which is seen to whether or not it is there.
fn candidates<'a>(survey: &'a Survey<'_>) -> impl Iterator<Item = (&'a RelPath, Kind)> {
    let graph = survey.graph;
    let is_built = move |path: &RelPath| {
        let mut outputs =
            survey.builds.of_package(graph.owner_of(path)).flat_map(|it| &it.build.outputs);
        survey.is_compiler_output(path)
            || outputs.any(|it| it.has(path) || it.folder.is_within(path))
    };
    let entries = graph.workspace().entries().iter().map(|(path, kind)| (path, *kind));
    entries.filter(move |(path, kind)| {
        let name = path.file_name();
        let may_hold_scripts = match kind {
            Kind::IgnoredFile => path.extension() == "js" && !name.ends_with(".min.js"),
            Kind::IgnoredFolder => !NOT_FOR_NODE.contains(&name),
            _ => false,
        };
        may_hold_scripts
            && !name.starts_with('.')
            && graph.format_of(&path.with_extension("js")) == Format::CommonJs
            && !is_built(path)
    })
}

/// The CommonJS files at or below `start` that have no manifest of their own, with their texts.
fn commonjs_in(workspace: &Workspace, start: &RelPath) -> Vec<(RelPath, String)> {
    let (mut paths, mut next, mut found) = (vec![start.clone()], 0, Vec::new());
    while let Some(path) = paths.get(next).filter(|_| next < MAX_ENTRIES).cloned() {
        next += 1;
        let absolute = workspace.root().join(path.as_str());
        if path.extension() == "js" {
            let is_commonjs =
                |text: &String| text.contains("exports") || scan_requires(text).next().is_some();
            found.extend(
                workspace.read_outside(&absolute).ok().filter(is_commonjs).map(|it| (path, it)),
            );
        } else if !path.is_installed()
            && !absolute.is_symlink()
            && !absolute.join("package.json").exists()
        {
            let entries = fs::read_dir(&absolute).into_iter().flatten().flatten();
            let mut names: Vec<_> =
                entries.filter_map(|it| it.file_name().into_string().ok()).collect();
            names.sort_unstable();
            paths.extend(names.iter().map(|name| path.child(name)));
        }
    }
    found
}
