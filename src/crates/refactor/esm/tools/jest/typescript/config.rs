//! Jest has ts-node compile `jest.config.ts` to CommonJS, with the project's tsconfig.
//!
//! ```jsonc
//! "ts-node": { "compilerOptions": { "module": "commonjs", "moduleResolution": "node" } }
//! ```

use regraft_js::config::Config;
use regraft_js::graph::{Graph, ModuleId};
use regraft_js::project::{Format, Tsconfig, Version};
use regraft_js::tools::jest::{Ability, Jest};
use serde_json::{Value as Json, json};

use super::super::sandbox::each_jest;
use super::{COMPILES, is_typescript};
use crate::esm::constraints::{Constraint, Constraints};
use crate::esm::construct::Construct;
use crate::esm::findings::Remark;
use crate::esm::follow_up::FollowUp;
use crate::esm::rules::tool_configs::TOOL_CONFIG;
use crate::esm::survey::{Survey, imports};
use crate::esm::tools::hooks::ts_node;

/// The first ts-node with `moduleTypes`, and the first that finds `a.ts` for `./a.js`.
const TAKES_FORMATS: Version = (10, 1);
const RESOLVES_EXTENSIONS: Version = (10, 8);

fn files(graph: &Graph, jest: &Jest) -> Vec<ModuleId> {
    let ids = jest.configs.iter().chain(&jest.bases).filter_map(|path| graph.id_of(path));
    let modules = ids.map(|id| (id, graph.module(id)));
    modules
        .filter(|(_, it)| is_typescript(it) && it.path.extension() == "ts")
        .map(|it| it.0)
        .collect()
}

/// The one above the folder in which Jest is started.
fn tsconfig<'a>(graph: &'a Graph, jest: &Jest) -> Option<&'a Tsconfig> {
    let manifest = graph.package(jest.owner).folder.child("package.json");
    let mut folders = graph.packages_above(&manifest).map(|id| &graph.package(id).folder);
    folders.find_map(|folder| graph.compilations.configs.get(&folder.child("tsconfig.json")))
}

/// Only what tsc checks has to change, and what Jest 30 would have Node import.
pub fn constrain_configs(survey: &Survey<'_>, jest: &Jest, out: &mut Constraints) {
    let graph = survey.graph;
    let all = files(graph, jest);
    let assigns_exports = |id: ModuleId| {
        jest.has(Ability::NativeTypeScript) && !graph.module(id).facts.exports.references.is_empty()
    };
    let must_change =
        |id: &ModuleId| graph.compilations.of(*id).next().is_some() || assigns_exports(*id);
    if !all.iter().any(must_change) {
        for &id in &all {
            let why = "Jest compiles it, whatever the format of its folder.";
            out.add(id, Constraint::AnyFormat, "Jest compiles it");
            out.leave_untouched(id, Remark::new(&TOOL_CONFIG, 0, why));
        }
    }
    for id in survey.reach(all.iter().copied()) {
        for construct in [Construct::NodeInterop, Construct::ImportMeta, Construct::TopLevelAwait] {
            out.add(id, Constraint::Without(construct), COMPILES);
        }
    }
    for id in all {
        out.add(id, Constraint::KeepPath, "Jest looks for this name");
        let constraint =
            if assigns_exports(id) { Constraint::OneObject } else { Constraint::OnlyCompiled };
        out.add(id, constraint, "Jest loads it as its settings");
    }
}

pub fn check(graph: &Graph, jest: &Jest) -> Result<(), String> {
    let all = files(graph, jest);
    let first = if imports_typescript(graph, &all) { RESOLVES_EXTENSIONS } else { TAKES_FORMATS };
    let is_too_old = graph.version_of(jest.owner, "ts-node").is_some_and(|it| it < first);
    if !all.is_empty() && is_too_old {
        let (major, minor) = first;
        return Err(format!("ts-node before {major}.{minor} could not load its settings"));
    }
    Ok(())
}

fn imports_typescript(graph: &Graph, files: &[ModuleId]) -> bool {
    files.iter().flat_map(|id| imports(graph.module(*id))).any(|id| is_typescript(graph.module(id)))
}

/// The options with which a tsconfig gave CommonJS. `nodenext` would now give ES modules.
pub fn commonjs_options(graph: &Graph, tsconfig: &Tsconfig) -> Json {
    let mut old = tsconfig.clone();
    if old.option("moduleResolution").is_some_and(|it| it == "node16" || it == "nodenext") {
        old.options.remove("moduleResolution");
    }
    let mut options = ts_node::old_options(graph, &old);
    for name in ["resolvePackageJsonExports", "resolvePackageJsonImports"] {
        if old.is_on(name) && options["moduleResolution"] != "bundler" {
            options[name] = false.into();
        }
    }
    options
}

pub fn configure_ts_node(out: &mut FollowUp<'_>) {
    let (plan, graph) = (out.plan, out.plan.graph);
    for jest in each_jest(plan.survey).filter(|it| !ts_node::is_configured(plan.survey, it.owner)) {
        let all = files(graph, jest);
        let Some(tsconfig) = tsconfig(graph, jest).filter(|_| !all.is_empty()) else { continue };
        let Ok(config) = Config::read(graph.workspace(), &tsconfig.path) else { continue };
        let loaded = plan.survey.reach(all.iter().copied());
        let converted: Vec<_> = loaded.into_iter().filter(|id| plan.converts(*id)).collect();
        let is_module = |id: &ModuleId| {
            let module = graph.module(*id);
            module.format == Format::CommonJs && out.becomes_module_scope(&module.path)
        };
        let has_new_format = all.iter().any(is_module);
        let settings = [
            (
                has_new_format && !jest.has(Ability::ForcesCommonJsSettings),
                ("moduleTypes", json!({ "**/*.ts": "cjs" })),
            ),
            (
                has_new_format
                    && tsconfig.option("moduleResolution").is_some_and(|it| it != "bundler"),
                ("compilerOptions", commonjs_options(graph, tsconfig)),
            ),
            (
                converted.iter().any(|id| out.constructs[*id].contains(&Construct::JsonImport)),
                ("ignoreDiagnostics", json!([2823])),
            ),
            (imports_typescript(graph, &converted), ("experimentalResolver", true.into())),
        ];
        let needed = settings.into_iter().filter(|it| it.0).map(|it| it.1);
        ts_node::add_settings(out, tsconfig, &config, needed.collect());
    }
}
