//! A file that git ignores, or that a build has yet to make, is not converted. So its folder stays
//! CommonJS, and what it requires keeps working.
//!
//! ```js
//! const parser = require('./generated/parser');   // generated/ stays CommonJS
//! ```

use regraft_base::edit::RelPath;
use regraft_js::graph::{Graph, Module, Target};
use regraft_js::project::{Format, is_relative};

use super::Rule;
use crate::esm::constraints::{Constraints, Reason};
use crate::esm::survey::Survey;

pub const RULE: Rule = Rule::on_facts(check);

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    let graph = survey.graph;
    for (id, module) in survey.modules() {
        for (_, site, target) in
            module.sites().filter(|(.., it)| matches!(it, Target::Foreign(_) | Target::Missing))
        {
            let Some(specifier) = site.specifier.fixed().filter(|it| is_relative(it)) else {
                continue;
            };
            if survey.ignored_typescript(module, specifier).is_some() {
                continue;
            }
            let is_written = |path: &RelPath| survey.builds.writing(graph, path).is_some();
            let built = match target {
                _ if module.path.sibling(specifier).is_some_and(|path| is_written(&path)) => None,
                Target::Foreign(file) if file.format == Some(Format::CommonJs) => {
                    let Some(path) = graph.resolver.view().inside(&file.path) else {
                        continue;
                    };
                    if is_written(&path) {
                        continue;
                    }
                    let text = graph.resolver.read(&file.path).unwrap_or_default();
                    for (required, _) in survey.requires_in_text(&path, &text) {
                        out.add_unseen_load(id, required, Reason::by(&path, "requires it"));
                    }
                    Some(path)
                }
                Target::Missing => ignored_path(graph, module, specifier),
                _ => None,
            };
            if let Some(path) = built {
                expect_commonjs_at(survey, &path, &format!("{} loads", module.path), out);
            }
        }
    }
}

/// Where the missing target of `specifier` would be, if git would ignore it there.
fn ignored_path(graph: &Graph, module: &Module, specifier: &str) -> Option<RelPath> {
    let has_extension =
        [".js", ".json", ".cjs", ".mjs", ".node"].iter().any(|it| specifier.ends_with(it));
    let spellings = [&format!("{specifier}.js"), specifier];
    let mut paths =
        spellings[usize::from(has_extension)..].iter().filter_map(|it| module.path.sibling(it));
    paths.find(|path| graph.workspace().is_ignored(path) || graph.workspace().would_ignore(path))
}

/// Keeps the folder of a script that is not in the graph. `who` goes before its path in the reason.
pub fn expect_commonjs_at(survey: &Survey<'_>, path: &RelPath, who: &str, out: &mut Constraints) {
    if matches!(path.extension(), "js" | "")
        && !path.is_installed()
        && !survey.is_compiler_output(path)
        && survey.builds.writing(survey.graph, path).is_none()
    {
        out.commonjs_folders
            .push((path.parent(), format!("{who} {path}, which is built or ignored")));
    }
}
