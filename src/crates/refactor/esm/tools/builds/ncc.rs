//! ncc makes an ES module of the bundle if its entry is one. The entry stays CommonJS where that
//! would break what is in the bundle, or those who load it.
//!
//! ```js
//! const root = __dirname;   // in a dependency, and not defined in an ES module
//! ```

use std::path::PathBuf;

use regraft_js::facts::{Runtime, collect};
use regraft_js::graph::{Graph, ModuleId, Target};
use regraft_js::project::{Resolved, Rules};
use regraft_js::recognize::scan::scan_requires;
use regraft_js::syntax::{Goal, Language, parse};
use regraft_js::tools::builds::OutputFormat;
use rustc_hash::FxHashSet;

use super::BUILD;
use super::sources::is_own_path;
use crate::esm::constraints::Constraints;
use crate::esm::findings::Remark;
use crate::esm::plan::Plan;
use crate::esm::plan::loads::Load;
use crate::esm::rules::{Rule, Stage};
use crate::esm::survey::Survey;
use crate::esm::survey::builds::Surveyed;

pub const RULE: Rule = Rule::on_facts(check);
pub const OWN_FILES: Rule = Rule::on_plan(Stage::Loads, check_own_files);

/// ncc puts the path of a copy in the place of these.
const ASSET_PATHS: &[&str] =
    &["join(__dirname, '", "join(__dirname, \"", "resolve(__dirname, '", "resolve(__dirname, \""];

fn bundles<'a>(survey: &'a Survey<'_>) -> impl Iterator<Item = (ModuleId, &'a Surveyed)> {
    let follows_entry =
        |it: &&Surveyed| it.build.outputs.iter().any(|it| it.format == OutputFormat::LikeInput);
    survey
        .builds
        .all()
        .iter()
        .filter(follows_entry)
        .filter_map(|it| Some((*it.build.inputs.first()?, it)))
}

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    for (entry, Surveyed { build, files, loaded, .. }) in bundles(survey) {
        let is_library = survey.is_published(build.package)
            && !loaded.is_empty()
            && !survey.graph.module(entry).facts.exports.references.is_empty();
        if is_library {
            out.stay_commonjs(entry, stays("it is published as CommonJS"));
        } else if let Some(file) = dependency_with_own_path(survey.graph, files) {
            let file = file.to_string_lossy();
            let name = file.rsplit("node_modules/").next().unwrap_or_default();
            out.stay_commonjs(entry, stays(&format!("{name} needs `__dirname` or `__filename`")));
        }
    }
}

fn check_own_files(plan: &mut Plan<'_>) {
    let graph = plan.graph;
    for (entry, Surveyed { files, .. }) in bundles(plan.survey) {
        let mut kept =
            files.iter().filter(|id| !plan.ends_as_esm(**id)).map(|id| graph.module(*id));
        if let Some(module) = kept.find(|module| uses_own_path(&module.text.content)) {
            plan.stay_commonjs(entry, || {
                stays(&format!("{} needs `__dirname` or `__filename`", module.path))
            });
        }
        if plan.ends_as_esm(entry) {
            continue;
        }
        // In a CommonJS bundle, `import.meta.url` is a path on the machine that built it.
        for &id in files {
            let needs_url = |load: &Load| matches!(load, Load::Read | Load::Bridged(_));
            if plan.converts(id)
                && (plan.loads[id].iter().any(needs_url)
                    || graph.module(id).facts.runtime.iter().any(is_own_path))
            {
                let reason = "It would need `import.meta.url` in a bundle that stays CommonJS.";
                plan.stay_commonjs(id, || Remark::new(&BUILD, 0, reason).held_by(entry));
            }
        }
    }
}

fn stays(why: &str) -> Remark {
    Remark::new(&BUILD, 0, format!("With it, ncc's bundle would become an ES module, and {why}."))
}

fn uses_own_path(text: &str) -> bool {
    let relocated: usize = ASSET_PATHS.iter().map(|form| text.matches(form).count()).sum();
    let is_used = |name: &str, but| {
        text.matches(name).count() > but && !text.contains(&format!("typeof {name}"))
    };
    is_used("__filename", 0) || is_used("__dirname", relocated)
}

/// And not only in a comment or a string.
fn has_own_path_in_code(text: &str) -> bool {
    let Ok(parsed) = parse(text, Language::JavaScript, Goal::CommonJs) else { return true };
    let uses = collect(text, parsed).runtime;
    uses.iter().any(|it| matches!(it.kind, Runtime::Dirname { .. } | Runtime::Filename { .. }))
}

fn dependency_with_own_path(graph: &Graph, files: &[ModuleId]) -> Option<PathBuf> {
    let targets = files.iter().flat_map(|id| &graph.module(*id).targets);
    let mut pending: Vec<_> =
        targets
            .filter_map(|target| {
                if let Target::Foreign(file) = target { Some(file.path.clone()) } else { None }
            })
            .collect();
    let mut seen: FxHashSet<_> = pending.iter().cloned().collect();
    while let Some(path) = pending.pop() {
        let is_data = path.extension().is_some_and(|it| it == "json" || it == "node");
        let Some(text) = graph.resolver.read(&path).filter(|_| !is_data) else { continue };
        if uses_own_path(&text) && has_own_path_in_code(&text) {
            return Some(path);
        }
        for (specifier, _) in scan_requires(&text) {
            if let Resolved::Foreign(next) =
                graph.resolver.resolve_from(&path, specifier, Rules::Require)
                && seen.insert(next.clone())
            {
                pending.push(next);
            }
        }
    }
    None
}
