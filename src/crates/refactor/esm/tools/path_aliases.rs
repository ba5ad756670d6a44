//! The aliases of a tsconfig stay where every tool goes on resolving them. Elsewhere they become
//! relative paths, which need no tool.
//!
//! ```ts
//! import a from '@/a';     // '@/a.js', with "@/*": ["src/*"]
//! import db from '@db';    // '@db', and "@db": ["src/db"] becomes ["src/db/index.ts"]
//! ```

use std::collections::BTreeMap;

use regraft_base::edit::RelPath;
use regraft_js::config::Config;
use regraft_js::graph::{Graph, Module, ModuleId};
use regraft_js::project::{
    PackageId, Resolved, Rules, Tsconfig, Version, is_relative, package_name,
};
use rustc_hash::FxHashMap;

use super::{Tool, jest};
use crate::esm::constraints::{Constraint, Constraints, Reason};
use crate::esm::emit::specifiers::as_emitted;
use crate::esm::follow_up::FollowUp;
use crate::esm::rules::Rule;
use crate::esm::survey::Survey;

pub const TOOL: Tool = Tool { rules: &[Rule::on_facts(check)], edit_settings, ..Tool::NONE };

/// The first tsc-alias that gives a target such as `db.ts` its `.js`.
const TSC_ALIAS: Version = (1, 8);
const BUNDLERS: [&str; 2] = ["esbuild", "tsup"];
const RUNNERS: [&str; 2] = ["tsx", "vitest"];
/// They look for a file that is named as the specifier is, and so miss `a.ts` for `@/a.js`.
const LITERAL_RESOLVERS: [&str; 3] =
    ["@nestjs/cli", "babel-plugin-module-resolver", "module-alias"];

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    let mut keepers = FxHashMap::default();
    for (id, module) in survey.commonjs_modules().filter(|(_, it)| it.language.is_typescript()) {
        let is_alias = |(specifier, file)| !is_by_name(survey.graph, module, specifier, file);
        if bare_specifiers(survey.graph, module).any(is_alias)
            && let Some(tool) =
                keepers.entry(module.package).or_insert_with(|| keeper(survey, module.package))
        {
            out.add(id, Constraint::KeepAliases, Reason::Tool(tool, "resolves them"));
        }
    }
}

/// Each that leads to a file of the workspace, with that file.
fn bare_specifiers<'a>(
    graph: &'a Graph,
    module: &'a Module,
) -> impl Iterator<Item = (&'a str, &'a RelPath)> {
    module.sites().filter_map(|(_, site, target)| {
        let file = target.module().map(|id| &graph.module(id).path).or(target.asset());
        site.specifier.fixed().filter(|it| !is_relative(it)).zip(file)
    })
}

/// Whether Node finds the package of `file` by this specifier, so that only tsc needs an alias.
pub fn is_by_name(graph: &Graph, from: &Module, specifier: &str, file: &RelPath) -> bool {
    let (owner, name) = (graph.owner_of(file), package_name(specifier));
    let manifest = &graph.package(owner).manifest;
    let is_linked = || graph.owners_of(&from.path).any(|it| it.manifest.depends_on(name).is_some());
    manifest.text("name") == Some(name)
        && if owner == from.package { manifest.get("exports").is_some() } else { is_linked() }
}

/// The tool that resolves the aliases where the package runs, unless another one would fail to.
fn keeper(survey: &Survey<'_>, package: PackageId) -> Option<&'static str> {
    let (graph, toolchain) = (survey.graph, &survey.toolchains[package]);
    let own = graph.package(package);
    let manifest = own.folder.child("package.json");
    let has =
        |name: &&str| graph.owners_of(&manifest).any(|it| it.manifest.depends_on(name).is_some());
    let builders = survey.builds.of_package(package).map(|it| it.build.reader.name);
    let others = builders.filter(|it| *it != "tsc");
    let (bundlers, unknown): (Vec<_>, Vec<_>) = others.partition(|it| BUNDLERS.contains(it));
    if !unknown.is_empty()
        || LITERAL_RESOLVERS.iter().any(has)
        || toolchain.jest.as_ref().is_some_and(|it| !jest::can_keep_aliases(it))
    {
        return None;
    }
    if survey.compilations.of_package(package).any(|it| it.emits) {
        let is_recent = || graph.version_of(package, "tsc-alias") >= Some(TSC_ALIAS);
        return Some("tsc-alias").filter(|it| has(it) && is_recent());
    }
    // Such a hook on `require` may be there for output that keeps the aliases.
    let scripts = own.manifest.strings("scripts");
    let has_hook = has(&"tsconfig-paths") || scripts.iter().any(|it| it.contains("NODE_PATH"));
    let runner = RUNNERS.into_iter().find(has).filter(|_| !toolchain.has_build_script);
    bundlers.first().copied().or(runner).filter(|_| !has_hook)
}

/// `specifier` as an ES module has to write it to reach `file`.
pub fn spell_out(
    survey: &Survey<'_>,
    id: ModuleId,
    specifier: &str,
    file: &RelPath,
) -> Option<String> {
    if is_relative(specifier) {
        return None;
    }
    if configs(survey, id).any(|it| key_of_whole_path(it, specifier).is_some()) {
        return Some(specifier.to_owned());
    }
    let from = &survey.graph.module(id).path;
    let found = |it: &String| survey.graph.resolver.resolve(from, it, Rules::Compiler);
    completed(specifier, &as_emitted(file)).find(|it| found(it) == Resolved::Own(file.clone()))
}

/// The ways to make `start` end in the name of `file`.
pub fn completed(start: &str, file: &RelPath) -> impl Iterator<Item = String> {
    let (start, name) = (start.trim_end_matches('/'), file.file_name());
    let last = start.rsplit('/').next().unwrap_or(start);
    let as_file = name.strip_prefix(last).filter(|it| it.is_empty() || it.starts_with('.'));
    as_file.map(|rest| format!("{start}{rest}")).into_iter().chain([format!("{start}/{name}")])
}

fn configs<'s>(survey: &'s Survey<'_>, id: ModuleId) -> impl Iterator<Item = &'s Tsconfig> {
    survey.compilations.of(id).chain(survey.compilations.nearest(id))
}

/// The key of `paths` that applies, unless its target ends with the end of the specifier.
fn key_of_whole_path<'c>(config: &'c Tsconfig, specifier: &str) -> Option<&'c str> {
    let closeness = |key: &str| match key.split_once('*') {
        Some((start, end)) => specifier.strip_prefix(start)?.ends_with(end).then_some(start.len()),
        None => (key == specifier).then_some(usize::MAX),
    };
    let paths = config.options.get("paths")?.as_object()?;
    let matches = paths.iter().filter_map(|(key, targets)| Some((closeness(key)?, key, targets)));
    let (_, key, targets) = matches.max_by_key(|it| it.0)?;
    (!targets[0].as_str()?.ends_with('*')).then_some(key)
}

/// For an ES module, tsc completes no target of `paths` either.
fn edit_settings(out: &mut FollowUp<'_>) {
    let (plan, survey, graph) = (out.plan, out.plan.survey, out.plan.graph);
    let mut keys = BTreeMap::<_, BTreeMap<_, _>>::new();
    for (id, module) in survey.modules().filter(|(id, it)| it.is_compiled() && plan.converts(*id)) {
        let stays = |(specifier, file): &(&str, &RelPath)| {
            plan.has(id, Constraint::KeepAliases) || is_by_name(graph, module, specifier, file)
        };
        for (specifier, file) in bare_specifiers(graph, module).filter(stays) {
            for config in configs(survey, id) {
                let Some(key) = key_of_whole_path(config, specifier) else { continue };
                for path in config.bases.iter().chain([&config.path]) {
                    keys.entry(path).or_default().insert(key, (specifier, file));
                }
            }
        }
    }
    for (path, keys) in keys {
        let Ok(config) = Config::read(graph.workspace(), path) else { continue };
        for (key, (specifier, file)) in keys {
            let targets = config.root.get("compilerOptions").get("paths").get(key).found();
            for (old, value) in targets.into_iter().flat_map(|it| it.strings()) {
                if let Some(new) = whole_target(old, (key, specifier), file) {
                    out.edit(&config, |editor| editor.replace(value, new));
                }
            }
        }
    }
}

/// `None` if it is whole, or does not lead to `file` by its name.
fn whole_target(target: &str, (key, specifier): (&str, &str), file: &RelPath) -> Option<String> {
    let (start, end) = key.split_once('*').unwrap_or((key, ""));
    let star = specifier.strip_prefix(start)?.strip_suffix(end)?;
    let leads_there = |new: &String| {
        let path = new.replace('*', star);
        let steps = path.rsplit('/').take_while(|it| !matches!(*it, "." | ".." | "${configDir}"));
        steps.zip(file.as_str().rsplit('/')).all(|(written, real)| written == real)
    };
    completed(target, file).find(leads_there).filter(|new| new != target)
}
