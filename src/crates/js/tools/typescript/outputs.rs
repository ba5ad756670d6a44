//! Leads from what is built from TypeScript back to its source, so that a project looks the same
//! whether its output is missing, ignored or committed.
//!
//! ```js
//! require('../dist/cli');          // src/cli.ts
//! import { a } from '@own/core';   // packages/core/src/index.ts
//! ```

use regraft_base::edit::RelPath;
use rustc_hash::FxHashMap;

use super::{Compilation, Compilations};
use crate::facts::Site;
use crate::graph::{Graph, Module, ModuleId, Target};
use crate::project::{Package, is_relative, package_name};
use crate::syntax::Language;

/// What a site really loads, where its target is the source of that.
#[derive(Clone, Debug)]
pub struct LoadedOutput {
    pub path: RelPath,
    pub source: ModuleId,
}

impl Compilation {
    /// Each script that it writes, with its source.
    pub fn outputs(&self, graph: &Graph) -> Vec<(RelPath, ModuleId)> {
        if !self.emits {
            return Vec::new();
        }
        let root = self.root(graph);
        let output = |id: &ModuleId| {
            let module = graph.module(*id);
            let extension = match module.path.extension() {
                _ if module.language == Language::Declarations => return None,
                "ts" | "tsx" => "js",
                "cts" => "cjs",
                "mts" => "mjs",
                _ => return None,
            };
            let beside = module.path.with_extension(extension);
            let path = match &self.config.out_dir {
                Some(folder) => folder.join(beside.below(&root)?)?,
                None => beside,
            };
            Some((path, *id))
        };
        self.files.iter().filter_map(output).collect()
    }
}

impl Compilations {
    /// The script that `require` would find at `path` after a build, if it is made from TypeScript.
    pub fn output_at(&self, graph: &Graph, path: &RelPath) -> Option<LoadedOutput> {
        if !self.has_sources {
            return None;
        }
        let main = graph.package_at(path).and_then(|id| graph.package(id).manifest.text("main"));
        let path = &main.and_then(|main| path.join(main)).unwrap_or_else(|| path.clone());
        let spellings =
            [Some(path.clone()), RelPath::new(&format!("{path}.js")), Some(path.child("index.js"))];
        let by_tsc = spellings
            .into_iter()
            .flatten()
            .find_map(|path| Some(LoadedOutput { source: *self.sources.get(&path)?, path }));
        by_tsc.or_else(|| bundle_at(graph, path))
    }

    /// The sources of what tsc writes into a folder, if that is its output folder or is inside it.
    pub fn built_into(&self, graph: &Graph, folder: &RelPath) -> Vec<ModuleId> {
        let compilations = self.of_package(graph.owner_of(&folder.child("_")));
        let writing = compilations
            .filter(|it| it.config.out_dir.as_ref().is_some_and(|out| folder.is_within(out)));
        let outputs = writing.flat_map(|it| it.outputs(graph));
        outputs.filter(|(path, _)| path.is_within(folder)).map(|(_, source)| source).collect()
    }

    pub fn is_output(&self, path: &RelPath) -> bool {
        self.sources.contains_key(path)
    }

    pub fn loaded_by(&self, id: ModuleId, site: &Site) -> Option<&LoadedOutput> {
        self.loaded.get(&(id, site.range.start))
    }

    pub fn all_loaded(&self) -> impl Iterator<Item = &LoadedOutput> {
        self.loaded.values()
    }
}

/// Other tools than tsc name their output after an entry too.
fn bundle_at(graph: &Graph, path: &RelPath) -> Option<LoadedOutput> {
    let workspace = graph.workspace();
    let is_ignored = |path: &RelPath| workspace.is_ignored(path) || workspace.would_ignore(path);
    let spellings = match path.extension() {
        "js" | "cjs" | "mjs" => vec![path.clone()],
        "" => vec![path.with_extension("js"), path.child("index.js")],
        _ => Vec::new(),
    };
    spellings.into_iter().find_map(|path| {
        let source = graph.id_of(&graph.source_of(&path)?)?;
        let module = graph.module(source);
        let is_source =
            module.language.is_typescript() && module.language != Language::Declarations;
        (is_source && module.path.stem() == path.stem() && is_ignored(&path))
            .then_some(LoadedOutput { path, source })
    })
}

pub(crate) fn lead_to_sources(graph: &mut Graph) {
    if !graph.modules.iter().any(|it| it.language == Language::TypeScript) {
        return;
    }
    let named = graph.packages.iter().filter(|it| it.has_file);
    let named: FxHashMap<_, _> =
        named.filter_map(|it| Some((it.manifest.text("name")?, it))).collect();
    let mut found = Vec::new();
    for (id, module) in graph.modules.iter_enumerated() {
        if graph.compilations.is_output(&module.path) {
            continue;
        }
        for (site_id, site, _) in module.sites().filter(|(.., it)| may_be_output(graph, it)) {
            let paths = site.specifier.fixed().map(|it| paths_for(module, it, &named));
            let output =
                paths.iter().flatten().find_map(|it| graph.compilations.output_at(graph, it));
            found.extend(output.map(|output| (id, site_id, site.range.start, output)));
        }
    }
    for (id, site, offset, output) in found {
        graph.modules[id].targets[site] = Target::Module(output.source);
        graph.compilations.loaded.insert((id, offset), output);
    }
}

fn may_be_output(graph: &Graph, target: &Target) -> bool {
    match target {
        Target::Missing => true,
        Target::Foreign(file) => {
            let inside = graph.view().inside(&file.path);
            inside.is_some_and(|path| !path.is_installed())
        }
        Target::Module(id) => graph.compilations.is_output(&graph.module(*id).path),
        _ => false,
    }
}

fn paths_for(module: &Module, specifier: &str, named: &FxHashMap<&str, &Package>) -> Vec<RelPath> {
    if is_relative(specifier) {
        module.path.sibling(specifier).into_iter().collect()
    } else {
        named.get(package_name(specifier)).map(|it| it.paths_for(specifier)).unwrap_or_default()
    }
}
