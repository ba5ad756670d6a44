//! ts-node takes its settings from a tsconfig, however it is started. They have it check and compile
//! as it did before.
//!
//! ```jsonc
//! "ts-node": {
//!   "moduleTypes": { "**/*.ts": "cjs" },
//!   "compilerOptions": { "module": "commonjs", "moduleResolution": "node" },
//!   "experimentalResolver": true   // finds a.ts for './a.js'
//! }
//! ```

use std::collections::{BTreeMap, BTreeSet};

use regraft_base::edit::RelPath;
use regraft_js::config::Config;
use regraft_js::facts::SiteKind;
use regraft_js::graph::{Graph, Module, ModuleId, Target};
use regraft_js::project::{PackageId, Resolved, Rules, Tsconfig, Version, is_relative};
use regraft_js::tools::typescript_runners::Runner;
use serde_json::{Value as Json, json};

use super::preload::{self, Needs};
use crate::esm::construct::Construct;
use crate::esm::follow_up::FollowUp;
use crate::esm::survey::Survey;
use crate::esm::survey::runners::Hooked;

const KEY: &str = "ts-node";

/// The errors with which TypeScript says that `module: commonjs` does not have a construct.
const NOT_IN_COMMONJS: [(Construct, u32); 3] = [
    (Construct::ImportMeta, 1343),
    (Construct::JsonImport, 2823),
    (Construct::JsonImportCall, 1324),
];
/// `moduleResolution` does not go with the `module` that ts-node itself picks for `moduleTypes`.
const OPTIONS_DISAGREE: u32 = 5110;
/// The first TypeScript in which `module: commonjs` resolves as a bundler does.
const RESOLVES_AS_BUNDLER: Version = (6, 0);

fn is_used(hooked: &Hooked) -> bool {
    hooked.has(Runner::TsNode) || hooked.has(Runner::TsNodeDev)
}

/// Whether the package's tsconfigs get these settings, should its TypeScript convert.
pub fn is_configured(survey: &Survey<'_>, package: PackageId) -> bool {
    survey.runners.of_package(package).is_some_and(is_used)
}

/// ts-node looks above the working folder or above its program, unless it is given a file.
fn tsconfigs<'a>(survey: &Survey<'a>, hooked: &Hooked) -> Vec<&'a Tsconfig> {
    let (graph, all) = (survey.graph, &survey.graph.compilations.configs);
    let manifest = graph.package(hooked.package).folder.child("package.json");
    let above =
        manifest.ancestors().find_map(|it| all.get(&RelPath::new(it)?.child("tsconfig.json")));
    let nearest = survey.modules_of(hooked.package).filter_map(|id| graph.compilations.nearest(id));
    let names: BTreeSet<_> =
        hooked.uses.iter().flat_map(|it| &it.json_names).map(String::as_str).collect();
    let given = all.values().filter(|it| {
        names.contains(it.path.file_name()) && graph.owner_of(&it.path) == hooked.package
    });
    let found = above.into_iter().chain(nearest).chain(given).filter(|_| is_used(hooked));
    found.map(|it| (&it.path, it)).collect::<BTreeMap<_, _>>().into_values().collect()
}

pub fn compiles_javascript(survey: &Survey<'_>, hooked: &Hooked) -> bool {
    tsconfigs(survey, hooked).iter().any(|it| it.reads_javascript())
}

pub fn follows_package_type(config: &Tsconfig) -> bool {
    config.option("module").is_some_and(|module| module.starts_with("node"))
}

pub fn obstacle(survey: &Survey<'_>, hooked: &Hooked) -> Option<String> {
    let (graph, configs) = (survey.graph, tsconfigs(survey, hooked));
    let skips_project = |path| {
        let text = graph.workspace().read(path).map_or("", |it| &it.content);
        ["skip-project", "skipProject", "SKIP_PROJECT"].iter().any(|it| text.contains(it))
    };
    if is_used(hooked)
        && (configs.is_empty() || hooked.uses.iter().any(|it| skips_project(&it.file)))
    {
        return Some("ts-node reads no tsconfig that could tell it the format".into());
    }
    let mut modules = hooked.files.iter().map(|id| graph.module(*id));
    let keeps_import_calls = configs.iter().any(|it| follows_package_type(it));
    modules.find_map(|module| {
        let mut calls = module.sites().filter(|(_, site, _)| site.kind == SiteKind::DynamicImport);
        calls.find_map(|(_, site, target)| match target {
            Target::Module(_) if hooked.has(Runner::OldTsMocha) => Some(format!(
                "ts-mocha before 11 would leave the `import()` in {} to Node",
                module.path
            )),
            Target::Foreign(_)
                if keeps_import_calls && !can_require(graph, module, site.specifier.fixed()?) =>
            {
                Some(format!(
                    "ts-node would turn an `import()` in {} into a `require` that fails",
                    module.path
                ))
            }
            _ => None,
        })
    })
}

fn can_require(graph: &Graph, module: &Module, specifier: &str) -> bool {
    !matches!(graph.resolver.resolve(&module.path, specifier, Rules::Require), Resolved::Missing)
}

pub fn edit_tsconfigs(out: &mut FollowUp<'_>, affected: &[&Hooked], needs: Needs) {
    let (survey, graph) = (out.plan.survey, out.plan.graph);
    let mut readers: BTreeMap<&RelPath, (&Tsconfig, Vec<ModuleId>)> = BTreeMap::new();
    for hooked in affected {
        for tsconfig in tsconfigs(survey, hooked) {
            readers.entry(&tsconfig.path).or_insert((tsconfig, Vec::new())).1.extend(&hooked.files);
        }
    }
    for (tsconfig, files) in readers.values() {
        let Ok(config) = Config::read(graph.workspace(), &tsconfig.path) else { continue };
        let covers = |base: &RelPath| {
            readers.get(base).is_some_and(|(_, its)| its == files || base.parent().is_root())
        };
        if !tsconfig.bases.iter().any(covers) || !config.root.get(KEY).is_absent() {
            let settings = settings(out, tsconfig, files, needs);
            add_settings(out, tsconfig, &config, settings);
        }
    }
}

fn settings(
    out: &mut FollowUp<'_>,
    tsconfig: &Tsconfig,
    files: &[ModuleId],
    needs: Needs,
) -> Vec<(&'static str, Json)> {
    let (graph, folder) = (out.plan.graph, tsconfig.path.parent());
    let mut settings = vec![("moduleTypes", module_types(graph, tsconfig, files))];
    let mut ignored = Vec::new();
    if follows_package_type(tsconfig) {
        settings.push(("compilerOptions", json!({ "esModuleInterop": true })));
        ignored.extend(tsconfig.option("moduleResolution").map(|_| OPTIONS_DISAGREE));
    } else {
        if tsconfig.option("module").is_none_or(|it| it == "commonjs") {
            settings.push(("compilerOptions", old_options(graph, tsconfig)));
        }
        let used = NOT_IN_COMMONJS
            .iter()
            .filter(|(construct, _)| out.constructs.iter().any(|it| it.contains(construct)));
        ignored.extend(used.map(|(_, code)| code));
    }
    settings.extend((!ignored.is_empty()).then(|| ("ignoreDiagnostics", ignored.into())));
    settings.push(if needs.any() {
        let package = graph.owner_of(&tsconfig.path);
        let path = preload::create(out, package, Runner::TsNode, needs);
        ("require", json!([path.relative_to(&folder)]))
    } else {
        ("experimentalResolver", true.into())
    });
    settings
}

pub fn old_options(graph: &Graph, tsconfig: &Tsconfig) -> Json {
    let version = graph.version_of(graph.owner_of(&tsconfig.path), "typescript");
    let default = if version >= Some(RESOLVES_AS_BUNDLER) { "bundler" } else { "node" };
    let resolution = tsconfig.option("moduleResolution").unwrap_or_else(|| default.to_owned());
    let mut options = json!({ "module": "commonjs", "moduleResolution": resolution });
    // `nodenext` implies it, and the converted imports count on it.
    if !tsconfig.is_on("esModuleInterop") {
        options["esModuleInterop"] = true.into();
    }
    options
}

/// The patterns start at the tsconfig, and have to reach all the files.
fn module_types(graph: &Graph, tsconfig: &Tsconfig, files: &[ModuleId]) -> Json {
    let (mut top, mut way_up) = (tsconfig.path.parent(), String::new());
    let mut extensions = BTreeSet::from(["ts"]);
    for path in files.iter().map(|id| &graph.module(*id).path) {
        while !path.is_within(&top) {
            (top, way_up) = (top.parent(), way_up + "../");
        }
        let extension = path.extension();
        if extension == "tsx" || (extension == "js" && tsconfig.reads_javascript()) {
            extensions.insert(extension);
        }
    }
    extensions.into_iter().map(|it| (format!("{way_up}**/*.{it}"), "cjs")).collect()
}

pub fn add_settings(
    out: &mut FollowUp<'_>,
    tsconfig: &Tsconfig,
    config: &Config,
    settings: Vec<(&'static str, Json)>,
) {
    let mut missing = Vec::new();
    for (key, new) in settings {
        match (config.root.get(KEY).get(key).found(), new) {
            (Some(list), Json::Array(items)) => {
                items
                    .into_iter()
                    .for_each(|it| out.edit(config, |editor| editor.push(list, &[], it)));
            }
            (Some(object), Json::Object(entries)) => {
                for (name, value) in
                    entries.into_iter().filter(|(it, _)| object.get(it).is_absent())
                {
                    out.edit(config, |editor| editor.set(object, &[&name], value, &[]));
                }
            }
            (_, new) => missing.push((key, with_inherited(out.plan.graph, tsconfig, key, new))),
        }
    }
    out.set_options(config, &config.root, (KEY, &[]), missing, &[]);
}

/// A setting takes the place of the whole of its base's.
fn with_inherited(graph: &Graph, tsconfig: &Tsconfig, key: &str, new: Json) -> Json {
    let inherited = tsconfig.bases.iter().find_map(|base| {
        let config = Config::read(graph.workspace(), base).ok()?;
        Some((base, config.root.get(KEY).get(key).found()?.to_json()?))
    });
    match (inherited, new) {
        (Some((base, Json::Array(old))), Json::Array(new)) => {
            let moved = |item: Json| {
                let path =
                    item.as_str().filter(|it| is_relative(it)).and_then(|it| base.sibling(it));
                path.map_or(item, |it| it.relative_to(&tsconfig.path.parent()).into())
            };
            old.into_iter().map(moved).chain(new).collect()
        }
        (Some((_, Json::Object(old))), Json::Object(mut new)) => {
            new.extend(old);
            new.into()
        }
        (_, new) => new,
    }
}
