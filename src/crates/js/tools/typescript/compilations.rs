//! Each way in which TypeScript is compiled or checked: a tsconfig as an editor reads it, and again
//! for each command that runs it.
//!
//! ```jsonc
//! "build": "tsc --outDir dist/cjs && tsc --module es2020 --outDir dist/esm"   // three, with tsconfig.json
//! ```

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use regraft_base::edit::RelPath;
use rustc_hash::{FxHashMap, FxHashSet};

use super::outputs::LoadedOutput;
use super::{FOLLOWS_BUNDLERS, Run, effective};
use crate::facts::{Site, SiteKind};
use crate::graph::{Graph, ModuleId};
use crate::project::{PackageId, Tsconfig, Version};
use crate::syntax::Language;

/// What is assumed of a package that neither has nor declares TypeScript.
const USUAL_VERSION: Version = (5, 9);

#[derive(Default)]
pub struct Compilations {
    pub all: Vec<Compilation>,
    /// Every tsconfig, also those that are only extended.
    pub configs: BTreeMap<RelPath, Tsconfig>,
    of_module: FxHashMap<ModuleId, Vec<usize>>,
    of_package: FxHashMap<PackageId, Vec<usize>>,
    nearest: FxHashMap<ModuleId, RelPath>,
    /// From each script that tsc writes to the file that it is made from.
    pub(super) sources: FxHashMap<RelPath, ModuleId>,
    /// By the module and the offset of the site.
    pub(super) loaded: FxHashMap<(ModuleId, u32), LoadedOutput>,
    /// Some module is TypeScript, and more than declarations.
    pub(super) has_sources: bool,
}

pub struct Compilation {
    /// With the flags of its command. Without a tsconfig, its path is that of `package.json`.
    pub config: Tsconfig,
    pub package: PackageId,
    pub version: Version,
    pub run: Option<Run>,
    /// Those that it names, and those of its package that they import. Sorted.
    pub files: Arc<[ModuleId]>,
    /// Something has it write scripts.
    pub emits: bool,
}

impl Compilations {
    pub(crate) fn find(graph: &Graph) -> Self {
        let mut configs: BTreeMap<_, _> =
            graph.read_tsconfigs().map(|it| (it.path.clone(), it)).collect();
        let has = |language| graph.modules.iter().any(|it| it.language == language);
        let has_plain_typescript = has(Language::TypeScript);
        let has_sources = has_plain_typescript || has(Language::Tsx);
        if !has_plain_typescript && configs.is_empty() {
            return Self { has_sources, ..Self::default() };
        }
        let runs = Run::all(graph, &configs.keys().cloned().collect::<Vec<_>>());
        let mut ways: Vec<(Option<RelPath>, Option<Run>)> = Vec::new();
        for run in runs {
            let projects = read_projects(graph, &run, &mut configs);
            ways.extend(projects.into_iter().map(|path| (Some(path), Some(run.clone()))));
            ways.extend(run.projects.is_empty().then_some((None, Some(run))));
        }
        let bases: FxHashSet<_> = configs.values().flat_map(|it| it.bases.clone()).collect();
        let run: FxHashSet<_> = ways.iter().filter_map(|(path, _)| path.clone()).collect();
        let is_project = |path: &&RelPath| {
            path.file_name() == "tsconfig.json" || run.contains(*path) || !bases.contains(*path)
        };
        ways.extend(configs.keys().filter(is_project).map(|path| (Some(path.clone()), None)));
        for base in bases {
            configs.entry(base).or_insert_with_key(|path| Tsconfig::read(&graph.resolver, path));
        }
        let compile = |(path, run): (Option<RelPath>, _)| {
            Compilation::new(graph, path.map(|path| &configs[&path]), run)
        };
        let all = ways.into_par_iter().filter_map(compile).collect();
        let mut this = Self { all, configs, has_sources, ..Self::default() };
        this.index(graph);
        this
    }

    fn index(&mut self, graph: &Graph) {
        let is_run: FxHashSet<_> =
            self.all.iter().filter(|it| it.emits).map(|it| it.package).collect();
        for (index, compilation) in self.all.iter_mut().enumerate() {
            compilation.emits |=
                !is_run.contains(&compilation.package) && compilation.is_built_by_hand(graph);
            self.of_package.entry(compilation.package).or_default().push(index);
            for &id in compilation.files.iter() {
                self.of_module.entry(id).or_default().push(index);
            }
            self.sources.extend(compilation.outputs(graph));
        }
        let modules = graph.modules.iter_enumerated();
        for (id, module) in modules.filter(|(_, it)| it.language.is_typescript()) {
            let mut above =
                module.path.ancestors().filter_map(|it| RelPath::new(it)?.join("tsconfig.json"));
            let path = above.find(|path| self.configs.contains_key(path));
            self.nearest.extend(path.map(|path| (id, path)));
        }
    }

    pub fn having(&self, id: ModuleId) -> impl Iterator<Item = &Compilation> + Clone {
        self.of_module.get(&id).into_iter().flatten().map(|index| &self.all[*index])
    }

    /// The options under which a file is compiled or checked.
    pub fn of(&self, id: ModuleId) -> impl Iterator<Item = &Tsconfig> + Clone {
        self.having(id).map(|compilation| &compilation.config)
    }

    pub fn of_package(&self, id: PackageId) -> impl Iterator<Item = &Compilation> + Clone {
        self.of_package.get(&id).into_iter().flatten().map(|index| &self.all[*index])
    }

    /// The `tsconfig.json` above a TypeScript file, which a runner reads whatever it includes.
    pub fn nearest(&self, id: ModuleId) -> Option<&Tsconfig> {
        self.configs.get(self.nearest.get(&id)?)
    }

    pub fn is_emitted(&self, id: ModuleId) -> bool {
        self.having(id).any(|compilation| compilation.emits)
    }
}

/// The tsconfigs that a command compiles, which are added to `configs`.
fn read_projects(
    graph: &Graph,
    run: &Run,
    configs: &mut BTreeMap<RelPath, Tsconfig>,
) -> Vec<RelPath> {
    let (mut found, mut pending) = (Vec::new(), run.projects.clone());
    let mut seen = FxHashSet::default();
    while let Some(path) = pending.pop() {
        if graph.workspace().kind(path.as_str()).is_none() || !seen.insert(path.clone()) {
            continue;
        }
        let config =
            configs.entry(path.clone()).or_insert_with(|| Tsconfig::read(&graph.resolver, &path));
        if run.follows_references() {
            pending.extend(config.references.iter().cloned());
        }
        found.push(path);
    }
    found
}

impl Compilation {
    fn new(graph: &Graph, file: Option<&Tsconfig>, run: Option<Run>) -> Option<Self> {
        let flags = run.as_ref().map(|run| &run.flags);
        let mut config = file.or(flags)?.clone();
        if let Some(flags) = flags {
            config.options.extend(flags.options.clone());
            config.out_dir = flags.out_dir.clone().or(config.out_dir);
            config.root_dir = flags.root_dir.clone().or(config.root_dir);
            config.declaration_dir = flags.declaration_dir.clone().or(config.declaration_dir);
        }
        let package = graph.owner_of(&config.path);
        let files = files_of(graph, &config);
        (file.is_some() || !files.is_empty()).then(|| Self {
            package,
            version: graph.version_of(package, "typescript").unwrap_or(USUAL_VERSION),
            emits: run.is_some() && config.emits_scripts(),
            files: files.into(),
            config,
            run,
        })
    }

    /// What tsc goes by for an option about modules, which may be left out.
    pub fn effective(&self, name: &str) -> Option<String> {
        effective(name, self.version, &|name| self.config.option(name))
    }

    /// Whether it gives CommonJS in a package without `"type": "module"`.
    pub fn is_commonjs(&self) -> bool {
        self.effective("module").is_some_and(|it| it == "commonjs") || self.follows_package_type()
    }

    pub fn follows_package_type(&self) -> bool {
        self.config.option("module").is_some_and(|module| module.starts_with("node"))
    }

    pub fn emits_commonjs(&self) -> bool {
        self.emits && self.is_commonjs()
    }

    /// Where it writes declarations, if not beside its sources.
    pub fn declarations_folder(&self) -> Option<&RelPath> {
        let config = &self.config;
        let declares =
            (config.is_on("declaration") || config.is_on("composite")) && !config.is_on("noEmit");
        config
            .declaration_dir
            .as_ref()
            .or(config.out_dir.as_ref())
            .filter(|_| declares && self.run.is_some())
    }

    /// The folder whose layout the output copies.
    pub fn root(&self, graph: &Graph) -> RelPath {
        let is_own_folder = self.config.is_on("composite") || self.version >= FOLLOWS_BUNDLERS;
        let given =
            self.config.root_dir.clone().or(is_own_folder.then(|| self.config.path.parent()));
        given.unwrap_or_else(|| {
            let modules = self.files.iter().map(|id| graph.module(*id));
            let sources = modules.filter(|it| it.language != Language::Declarations);
            let with_json = sources.flat_map(|module| {
                let sites = module.sites().filter(|(_, site, _)| site.import().is_some());
                let assets = sites.filter_map(|(.., target)| target.asset());
                assets.filter(|it| it.extension() == "json").chain([&module.path])
            });
            let common = with_json.map(RelPath::parent).reduce(|mut folder, other| {
                while !other.is_within(&folder) {
                    folder = folder.parent();
                }
                folder
            });
            common.unwrap_or_default()
        })
    }

    /// No script builds anything, so whoever needs the output calls `tsc`.
    fn is_built_by_hand(&self, graph: &Graph) -> bool {
        let scripts =
            graph.package(self.package).manifest.get("scripts").and_then(|it| it.as_object());
        let builds = |name: &String| {
            ["build", "bundle", "compile", "dist", "pack"].iter().any(|it| name.contains(it))
        };
        self.run.is_none()
            && self.config.emits_scripts()
            && self.config.path.file_name() == "tsconfig.json"
            && self.config.out_dir.is_some()
            && !scripts.is_some_and(|scripts| scripts.keys().any(builds))
    }
}

fn files_of(graph: &Graph, config: &Tsconfig) -> Vec<ModuleId> {
    let is_input = config.inputs();
    let reads =
        |id: &ModuleId| graph.module(*id).language.is_typescript() || config.reads_javascript();
    let is_named = |id: &ModuleId| {
        let path = &graph.module(*id).path;
        let is_output = config
            .out_dir
            .as_ref()
            .is_some_and(|it| path.is_within(it) && !config.path.is_within(it));
        reads(id) && is_input(path) && !is_output
    };
    let folders = config.input_folders();
    let mut seen = FxHashSet::default();
    let named = folders.iter().flat_map(|folder| graph.inside(folder).chain(graph.id_of(folder)));
    let mut files: Vec<_> = named.filter(|id| is_named(id) && seen.insert(*id)).collect();
    let mut next = 0;
    while let Some(&id) = files.get(next) {
        next += 1;
        let module = graph.module(id);
        let sites = module.sites().filter(|(_, site, _)| is_followed(site, module.language));
        let imported = sites.filter_map(|(.., target)| target.module());
        let own = imported.filter(|it| reads(it) && graph.module(*it).package == module.package);
        files.extend(own.filter(|it| seen.insert(*it)));
    }
    files.sort_unstable();
    files
}

/// To tsc, `require` in TypeScript is a call like any other.
fn is_followed(site: &Site, language: Language) -> bool {
    site.import().is_some()
        || matches!(site.kind, SiteKind::DynamicImport | SiteKind::TypeImport)
        || (site.kind == SiteKind::Require && !language.is_typescript())
}
