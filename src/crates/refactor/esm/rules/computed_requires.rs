//! Each file that a computed `require` may find keeps its name, and what `require` gives for it.
//!
//! ```js
//! require(`./locales/${name}`);   // every file in locales/
//! require('lib/config');          // by NODE_PATH or an alias, any config.js
//! ```

use regraft_js::facts::{Runtime, Site, SiteKind, Specifier};
use regraft_js::graph::{Graph, Module, ModuleId, Problem, Target};
use regraft_js::project::{is_relative, package_name};
use regraft_js::tools::module_alias;

use super::Rule;
use crate::esm::constraints::{Constraint, Constraints, Reason};
use crate::esm::survey::Survey;

pub const RULE: Rule = Rule::on_facts(check);

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    let graph = survey.graph;
    for (id, module) in survey.modules() {
        let mut may_load = |candidates: &mut dyn Iterator<Item = ModuleId>, why| {
            for candidate in candidates {
                out.add_unseen_load(id, candidate, Reason::by(&module.path, why));
            }
        };
        for (site_id, site, target) in module.sites() {
            match (&site.specifier, target) {
                _ if module.facts.folder_loop(site_id).is_some() => {}
                // TypeScript's files convert together, and it then imports them.
                _ if site.kind == SiteKind::DynamicImport && module.language.is_typescript() => {}
                (Specifier::Computed { prefix }, _) if is_relative(prefix) => {
                    let candidates = survey.starting_with(&module.path.parent(), prefix);
                    may_load(
                        &mut candidates.filter(|it| *it != id),
                        "has a computed `require` that may find it",
                    );
                }
                (Specifier::Computed { prefix }, _)
                    if let Some(start) = module_alias::expand(graph, &module.path, prefix) =>
                {
                    let mut candidates = survey.starting_with(&module.path.parent(), &start);
                    may_load(&mut candidates, "has a computed `require` that may find it");
                }
                (Specifier::Fixed(specifier), Target::Missing)
                    if may_be_alias(graph, module, specifier) =>
                {
                    may_load(
                        &mut namesakes(survey, specifier),
                        "has a specifier that may be an alias of it",
                    );
                }
                _ => {}
            }
        }
        if matches!(module.problem, Some(Problem::Unreadable(_))) {
            let package = graph.inside(&graph.package(module.package).folder);
            may_load(&mut package.filter(|it| *it != id), "cannot be read, and may require it");
        }
        constrain_listed_files(module, out);
    }
}

/// The files of a loop over a folder are sites of their own. They keep their names, and get no neighbour.
fn constrain_listed_files(module: &Module, out: &mut Constraints) {
    for each in &module.facts.folder_loops {
        out.listed_folders.extend(module.path.parent().join(&each.folder));
        for file in each.files.iter().filter_map(|site| module.targets[*site].module()) {
            out.add(file, Constraint::KeepPath, Reason::by(&module.path, "loads its folder"));
        }
    }
}

/// It has `require(name)`, or uses `require` as a value.
pub fn requires_anything(module: &Module) -> bool {
    let is_open = |site: &Site| {
        site.kind.loads()
            && matches!(&site.specifier, Specifier::Computed { prefix } if prefix.is_empty())
    };
    module.facts.runtime.iter().any(|used| used.kind == Runtime::RequireValue)
        || module.facts.sites.iter().any(is_open)
}

fn may_be_alias(graph: &Graph, module: &Module, specifier: &str) -> bool {
    !is_relative(specifier)
        && graph.package(module.package).manifest.depends_on(package_name(specifier)).is_none()
}

/// For `lib/config`, each `config.js` and `config/index.js`.
fn namesakes<'a>(survey: &'a Survey<'_>, specifier: &'a str) -> impl Iterator<Item = ModuleId> {
    let name = specifier.rsplit('/').next().unwrap_or_default().trim_end_matches(".js");
    let indexes = survey
        .files_named("index.js")
        .iter()
        .filter(move |index| survey.graph.module(**index).path.parent().file_name() == name);
    survey.files_named(&format!("{name}.js")).iter().chain(indexes).copied()
}
