//! Which builds read a file, and which write a path.

use regraft_base::edit::RelPath;
use regraft_js::facts::Specifier;
use regraft_js::graph::{Graph, Module, ModuleId, Target};
use regraft_js::project::script::words;
use regraft_js::project::{PackageId, is_relative};
use regraft_js::tools::builds::{Build, Exports, Loading, Output};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Survey, importers};

#[derive(Default)]
pub struct Builds {
    all: Vec<Surveyed>,
    readers: FxHashMap<ModuleId, Vec<usize>>,
    of_package: FxHashMap<PackageId, Vec<usize>>,
    inputs: FxHashSet<ModuleId>,
    settings: FxHashMap<ModuleId, Loading>,
}

pub struct Surveyed {
    pub build: Build,
    /// Its inputs, and for a bundle all that they load.
    pub files: Vec<ModuleId>,
    /// The inputs whose exports are taken from its output.
    pub exposed: Vec<ModuleId>,
    /// The paths in its output that a manifest or a module names.
    pub loaded: Vec<RelPath>,
}

impl Builds {
    pub fn of(survey: &Survey<'_>) -> Self {
        let mut builds = Self::default();
        let all = Build::all(survey.graph);
        let mut named: FxHashMap<PackageId, Vec<RelPath>> = FxHashMap::default();
        if !all.is_empty() {
            for path in named_outputs(survey.graph) {
                named.entry(survey.graph.owner_of(&path.child("_"))).or_default().push(path);
            }
        }
        for (index, build) in all.into_iter().enumerate() {
            let is_written = |path: &&RelPath| build.outputs.iter().any(|it| it.has(path));
            let named = named.get(&build.package).into_iter().flatten();
            let loaded: Vec<_> = named.filter(is_written).cloned().collect();
            let files = files_of(survey, &build);
            files.iter().for_each(|id| builds.readers.entry(*id).or_default().push(index));
            builds.of_package.entry(build.package).or_default().push(index);
            builds.inputs.extend(&build.inputs);
            builds.settings.extend(build.settings.iter().map(|it| (it.file, it.loading)));
            let exposed = exposed(survey.graph, &build, &loaded);
            builds.all.push(Surveyed { build, files, exposed, loaded });
        }
        builds
    }

    pub fn all(&self) -> &[Surveyed] {
        &self.all
    }

    pub fn of_package(&self, id: PackageId) -> impl Iterator<Item = &Surveyed> {
        self.of_package.get(&id).into_iter().flatten().map(|index| &self.all[*index])
    }

    pub fn reading(&self, id: ModuleId) -> impl Iterator<Item = &Build> + Clone {
        self.readers.get(&id).into_iter().flatten().map(|index| &self.all[*index].build)
    }

    pub fn reads(&self, id: ModuleId) -> bool {
        self.readers.contains_key(&id)
    }

    /// Whether a build is given this file, or takes its default export as settings.
    pub fn takes(&self, id: ModuleId) -> bool {
        self.inputs.contains(&id) || self.settings.get(&id) == Some(&Loading::Import)
    }

    /// Whether `script` names `file` only to have it built.
    pub fn is_named_as_input(&self, script: ModuleId, file: ModuleId) -> bool {
        self.settings.contains_key(&script) && self.reads(file)
    }

    /// Whether it is for a build to say what `specifier` leads to. `from` may have been renamed.
    pub fn answers(&self, graph: &Graph, from: &RelPath, specifier: &str) -> bool {
        if self.all.is_empty() {
            false
        } else if is_relative(specifier) {
            from.sibling(specifier).is_some_and(|path| self.writing(graph, &path).is_some())
        } else {
            module_once_at(graph, from).is_some_and(|id| self.reads(id))
        }
    }

    pub fn writing(&self, graph: &Graph, path: &RelPath) -> Option<&Output> {
        let builds = self.of_package(graph.owner_of(&path.child("_")));
        builds.flat_map(|it| &it.build.outputs).find(|output| output.has(path))
    }
}

/// The module at a path, or the one that has been renamed to it.
pub fn module_once_at(graph: &Graph, path: &RelPath) -> Option<ModuleId> {
    graph.id_of(path).or_else(|| graph.id_of(&path.with_extension("js")))
}

fn files_of(survey: &Survey<'_>, build: &Build) -> Vec<ModuleId> {
    if !build.reader.bundles {
        return build.inputs.clone();
    }
    let graph = survey.graph;
    let files = survey.reach(build.inputs.iter().copied());
    let unseen = files.iter().flat_map(|id| unseen_targets(survey, graph.module(*id)));
    let unseen: Vec<_> = unseen.filter(|id| !survey.is_test(*id)).collect();
    let mut all = survey.reach(files.into_iter().chain(unseen));
    all.sort_unstable();
    all
}

/// What a bundler may find by a computed path, or through a component that is not in the graph.
fn unseen_targets(survey: &Survey<'_>, module: &Module) -> Vec<ModuleId> {
    let folder = module.path.parent();
    let is_component = |target: &Target| matches!(target, Target::Asset(path) if matches!(path.extension(), "coffee" | "mdx" | "svelte" | "vue"));
    if module.targets.iter().any(is_component) || module.text.content.contains("require.context(") {
        return survey.graph.inside(&folder).collect();
    }
    let found = module.facts.sites.iter().filter_map(|site| match &site.specifier {
        Specifier::Computed { prefix } if is_relative(prefix) => {
            Some(survey.starting_with(&folder, prefix))
        }
        _ => None,
    });
    found.flatten().collect()
}

/// The paths that a manifest offers or runs, and those that a module loads from outside the graph.
fn named_outputs(graph: &Graph) -> Vec<RelPath> {
    let mut paths = Vec::new();
    for package in graph.packages.iter() {
        let manifest = &package.manifest;
        let entries =
            ["main", "bin", "exports", "module"].into_iter().flat_map(|key| manifest.strings(key));
        let words = manifest.strings("scripts").into_iter().flat_map(words);
        let run = words.filter(|word| word.previous == "node").map(|word| word.text);
        paths.extend(entries.chain(run).filter_map(|path| package.folder.join(path)));
    }
    for module in &graph.modules {
        let outside =
            module.sites().filter(|(.., it)| matches!(it, Target::Foreign(_) | Target::Missing));
        let specifiers = outside.filter_map(|(_, site, _)| site.specifier.fixed());
        paths.extend(
            specifiers.filter(|it| is_relative(it)).filter_map(|it| module.path.sibling(it)),
        );
    }
    paths.extend(graph.compilations.all_loaded().map(|it| it.path.clone()));
    paths.sort_unstable();
    paths.dedup();
    paths
}

fn exposed(graph: &Graph, build: &Build, loaded: &[RelPath]) -> Vec<ModuleId> {
    if build.exports == Exports::Nothing {
        return Vec::new();
    }
    let inputs: FxHashSet<_> = build.inputs.iter().copied().collect();
    let compiled: FxHashSet<_> =
        loaded.iter().filter_map(|path| source_of(graph, build, path)).collect();
    let is_bundled_alone = build.reader.bundles && inputs.len() == 1;
    let is_exposed = |id: &ModuleId| {
        is_bundled_alone
            || compiled.contains(id)
            || !importers(graph.module(*id)).any(|from| inputs.contains(&from))
    };
    build.inputs.iter().copied().filter(is_exposed).collect()
}

/// The input that `path` is made from, if the output has the names of the inputs.
pub fn source_of(graph: &Graph, build: &Build, path: &RelPath) -> Option<ModuleId> {
    let folder = &build.outputs.iter().find(|output| output.has(path))?.folder;
    let stem = path.below(folder).unwrap_or("index").trim_end_matches(".js");
    let endings = [format!("/{stem}.js"), format!("/{stem}/index.js")];
    let path_of = |id: &ModuleId| graph.module(*id).path.as_str();
    let fits = |id: &ModuleId| endings.iter().any(|ending| path_of(id).ends_with(ending));
    build.inputs.iter().copied().filter(fits).min_by_key(|id| path_of(id).len())
}
