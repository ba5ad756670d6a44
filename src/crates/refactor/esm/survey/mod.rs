//! What is known before anything is decided: the graph, the request, and each package's tools.

mod applications;
pub mod builds;
pub mod js_checks;
mod namings;
mod paths;
mod reloads;
pub mod runners;
mod typescript;
pub mod typings;

use oxc_index::{IndexVec, index_vec};
use regraft_base::edit::{Narrowing, Range, RelPath};
use regraft_js::facts::{Site, SloppyKind};
use regraft_js::graph::reloads::Reloads;
use regraft_js::graph::{Graph, Module, ModuleId, Target};
use regraft_js::project::{Format, Package, PackageId};
use regraft_js::tools::Toolchain;
use regraft_js::tools::coverage::Coverage;
use regraft_js::tools::formatters::Formatters;
use regraft_js::tools::lint::Linters;
use regraft_js::tools::typescript::{Compilations, compiles_file_by_file};
use rustc_hash::{FxHashMap, FxHashSet};

use self::builds::Builds;
use self::js_checks::JsChecks;
pub use self::namings::{Naming, Role};
use self::runners::Runners;
use self::typings::Typings;
use super::runtimes::Runtimes;
use super::target::NodeVersion;
use super::{Options, conventions};

pub struct Survey<'a> {
    pub graph: &'a Graph,
    /// The oldest Node that has to run each package.
    pub targets: IndexVec<PackageId, NodeVersion>,
    pub runtimes: Runtimes,
    pub esm_only: bool,
    pub narrowing: Narrowing,
    pub toolchains: IndexVec<PackageId, Toolchain>,
    /// For the packages that run nyc or the like, in their order.
    pub coverage: Vec<Coverage>,
    pub linters: Linters,
    pub compilations: &'a Compilations,
    pub typings: Typings,
    pub js_checks: JsChecks,
    pub formatters: Formatters,
    pub builds: Builds,
    pub runners: Runners,
    /// Whether it has a tool that compiles each TypeScript file alone.
    pub has_transpiler: IndexVec<PackageId, bool>,
    /// For the tests that could reload files by importing them under new URLs.
    pub reloads: FxHashMap<ModuleId, Reloads>,
    /// Empty for the whole workspace.
    only: Vec<RelPath>,
    is_test: IndexVec<ModuleId, bool>,
    is_published: IndexVec<PackageId, bool>,
    by_file_name: FxHashMap<&'a str, Vec<ModuleId>>,
    /// For each package, how many more builtins it names with `node:` than without.
    node_prefix_votes: IndexVec<PackageId, i32>,
}

impl<'a> Survey<'a> {
    pub fn new(graph: &'a Graph, only: Vec<RelPath>, options: &Options) -> Self {
        let runtimes = Runtimes::of(graph, options.target_node);
        let mut survey = Self {
            graph,
            targets: runtimes.targets(),
            runtimes,
            esm_only: options.esm_only,
            narrowing: options.narrowing.clone(),
            toolchains: Toolchain::of_each_package(graph),
            coverage: Coverage::of_each_package(graph),
            linters: Linters::find(graph),
            compilations: &graph.compilations,
            typings: Typings::default(),
            js_checks: JsChecks::default(),
            formatters: Formatters::find(graph),
            builds: Builds::default(),
            runners: Runners::default(),
            has_transpiler: graph
                .packages
                .iter()
                .map(|it| it.has_file && compiles_file_by_file(&it.manifest))
                .collect(),
            reloads: FxHashMap::default(),
            only,
            is_test: IndexVec::new(),
            is_published: IndexVec::new(),
            by_file_name: FxHashMap::default(),
            node_prefix_votes: index_vec![0; graph.packages.len()],
        };
        survey.is_published = graph.packages.iter().map(|it| survey.is_library(it)).collect();
        for (id, module) in survey.modules() {
            survey.is_test.push(conventions::is_test(survey.path_in_package(id)));
            survey.by_file_name.entry(module.path.file_name()).or_default().push(id);
            for (_, site, _) in module.sites().filter(|(.., it)| matches!(it, Target::Builtin(_))) {
                let has_prefix = site.specifier.fixed().is_some_and(|it| it.starts_with("node:"));
                survey.node_prefix_votes[module.package] += if has_prefix { 1 } else { -1 };
            }
        }
        survey.typings = Typings::new(&survey);
        survey.runners = Runners::of(&survey);
        survey.reloads = survey.find_reloads();
        survey.js_checks = JsChecks::new(&survey);
        survey.builds = Builds::of(&survey);
        survey
    }

    pub fn modules(&self) -> impl Iterator<Item = (ModuleId, &'a Module)> + use<'a> {
        self.graph.modules.iter_enumerated()
    }

    /// Those that are not ES modules already.
    pub fn commonjs_modules(&self) -> impl Iterator<Item = (ModuleId, &'a Module)> + use<'a> {
        self.modules().filter(|(_, module)| module.format == Format::CommonJs)
    }

    /// Without the manifests that only set a folder's format.
    pub fn packages(&self) -> impl Iterator<Item = (PackageId, &'a Package)> + use<'a> {
        self.graph.packages.iter_enumerated().filter(|(_, package)| !package.manifest.is_marker())
    }

    /// Without the modules of the packages inside it.
    pub fn modules_of(&self, package: PackageId) -> impl Iterator<Item = ModuleId> + use<'a> {
        let graph = self.graph;
        graph
            .inside(&graph.package(package).folder)
            .filter(move |id| graph.module(*id).package == package)
    }

    /// With those of the packages inside it, unless these are samples or belong to its tests.
    pub fn own_modules(&self, package: PackageId) -> impl Iterator<Item = ModuleId> + use<'a> {
        let graph = self.graph;
        let folder = &graph.package(package).folder;
        graph.inside(folder).filter(move |id| {
            let inner = &graph.package(graph.module(*id).package).folder;
            inner == folder
                || !(conventions::is_test_or_fixture(&inner.child("package.json"))
                    || inner.below(folder).is_some_and(is_sample_package))
        })
    }

    pub fn files_named(&self, name: &str) -> &[ModuleId] {
        self.by_file_name.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn path_in_package(&self, id: ModuleId) -> &'a str {
        let module = self.graph.module(id);
        module.path.below(&self.graph.package(module.package).folder).unwrap_or_default()
    }

    pub fn toolchain(&self, id: ModuleId) -> &Toolchain {
        &self.toolchains[self.graph.module(id).package]
    }

    pub fn target(&self, id: ModuleId) -> NodeVersion {
        self.targets[self.graph.module(id).package]
    }

    /// Whether it has Jest's settings or is named in them, so that Jest's rules say what it needs.
    pub fn is_loaded_by_jest(&self, id: ModuleId) -> bool {
        self.toolchain(id).jest.as_ref().is_some_and(|jest| jest.loads(&self.graph.module(id).path))
    }

    /// Whether this code of a test is part of a reload, and so goes away if the test converts.
    pub fn is_reload(&self, id: ModuleId, code: Range) -> bool {
        self.reloads.get(&id).is_some_and(|reloads| reloads.replaces(code))
    }

    pub fn is_selected(&self, path: &RelPath) -> bool {
        self.only.is_empty() || self.only.iter().any(|only| path.is_within(only))
    }

    /// `--only` names it, or a folder that it is in.
    pub fn is_asked_for(&self, id: ModuleId) -> bool {
        !self.only.is_empty() && self.is_selected(&self.graph.module(id).path)
    }

    pub fn is_test(&self, id: ModuleId) -> bool {
        self.is_test[id]
    }

    /// Whether others install the package and load its files.
    pub fn is_published(&self, id: PackageId) -> bool {
        self.is_published[id]
    }

    /// A manifest among the tests is not, whatever it says.
    fn is_library(&self, package: &Package) -> bool {
        let manifest = package.folder.child("package.json");
        package.manifest.is_published()
            && !conventions::is_test_or_fixture(&manifest)
            && !is_sample_package(package.folder.as_str())
            && !self.is_application(package)
    }

    /// Whether a new import in this file should say `node:path` and not `path`.
    pub fn prefers_node_prefix(&self, id: ModuleId) -> bool {
        self.node_prefix_votes[self.graph.module(id).package] >= 0
    }

    /// Whether any code but the bare name in `user` could see the global `name`.
    pub fn is_shared_global(&self, user: ModuleId, name: &str) -> bool {
        self.modules().any(|(id, module)| {
            let has_global_object = || {
                ["global", "globalThis", "window"]
                    .iter()
                    .any(|object| module.facts.uses_global(object))
                    || module.facts.sloppy.iter().any(|it| matches!(it.kind, SloppyKind::This(_)))
            };
            (id != user && module.facts.uses_global(name))
                || (has_global_object()
                    && [format!(".{name}"), format!("{name}'"), format!("{name}\"")]
                        .iter()
                        .any(|form| module.text.content.contains(form)))
        })
    }

    /// `starts`, and every module that they name, directly or not.
    pub fn reach(&self, starts: impl IntoIterator<Item = ModuleId>) -> Vec<ModuleId> {
        self.reach_by(starts, |_, _, _| true)
    }

    /// The same, through only some of the sites.
    pub fn reach_by(
        &self,
        starts: impl IntoIterator<Item = ModuleId>,
        follows: impl Fn(&Module, &Site, ModuleId) -> bool,
    ) -> Vec<ModuleId> {
        let mut seen = FxHashSet::default();
        let mut found: Vec<_> = starts.into_iter().filter(|id| seen.insert(*id)).collect();
        let mut next = 0;
        while let Some(&id) = found.get(next) {
            next += 1;
            let module = self.graph.module(id);
            let targets = module.sites().filter_map(|(_, site, target)| {
                target.module().filter(|target| follows(module, site, *target))
            });
            found.extend(targets.filter(|target| seen.insert(*target)));
        }
        found
    }
}

/// `examples/shop` and `demo` are, and `packages/bench` may well be published.
fn is_sample_package(folder: &str) -> bool {
    conventions::is_sample(folder)
        || (!folder.contains('/') && conventions::is_sample(&format!("{folder}/")))
}

/// The modules that `module` names, once for each site.
pub fn imports(module: &Module) -> impl Iterator<Item = ModuleId> {
    module.targets.iter().filter_map(Target::module)
}

/// The modules that name `module`, once for each site.
pub fn importers(module: &Module) -> impl Iterator<Item = ModuleId> {
    module.referrers.iter().map(|(from, _)| *from)
}

/// Whether one of its specifiers is one of these.
pub fn names_any(module: &Module, specifiers: &[&str]) -> bool {
    module
        .facts
        .sites
        .iter()
        .filter_map(|site| site.specifier.fixed())
        .any(|it| specifiers.contains(&it))
}
