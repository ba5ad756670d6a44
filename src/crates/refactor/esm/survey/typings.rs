//! The hand-written declarations of JavaScript packages, and the tests that check them.
//!
//! ```ts
//! import parse from '..';   // To Node that is index.js, and to tsc it is types/index.d.ts.
//! ```

use regraft_base::edit::RelPath;
use regraft_js::graph::{Graph, Module, ModuleId};
use regraft_js::project::{Package, PackageId, Rules, is_relative};
use regraft_js::syntax::Language;
use regraft_js::tools::builds::OutputFormat;
use regraft_js::tools::typescript;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Survey, names_any};
use crate::esm::conventions::{has_folder, is_fixture, is_for_development};

#[derive(Default)]
pub struct Typings {
    /// Declarations and type tests, which nothing runs.
    type_files: FxHashSet<ModuleId>,
    /// The declarations that each manifest leads to. The first are those of the package's name.
    entries: FxHashMap<PackageId, Vec<ModuleId>>,
    /// From declarations to the script whose types they give.
    described: FxHashMap<ModuleId, ModuleId>,
}

impl Typings {
    pub(super) fn new(survey: &Survey<'_>) -> Self {
        let (graph, mut this) = (survey.graph, Self::default());
        let mut is_javascript = FxHashMap::default();
        for (id, module) in survey.modules().filter(|(_, it)| it.language.is_typescript()) {
            let in_javascript = *is_javascript
                .entry(module.package)
                .or_insert_with(|| runs_only_javascript(survey, module.package));
            if module.language == Language::Declarations {
                this.described.extend(script_beside(graph, &module.path).map(|code| (id, code)));
            } else if !is_type_test(module, survey.path_in_package(id), in_javascript) {
                continue;
            }
            this.type_files.extend((!is_fixture(&module.path)).then_some(id));
        }
        if !this.type_files.is_empty() {
            survey.packages().for_each(|(id, package)| this.add_entries(survey, id, package));
        }
        this
    }

    fn add_entries(&mut self, survey: &Survey<'_>, id: PackageId, package: &Package) {
        let (graph, manifest) = (survey.graph, &package.manifest);
        let script = |path: &str| {
            let found = survey.entry(&package.folder, path).0;
            found.filter(|it| graph.module(*it).language == Language::JavaScript)
        };
        let declared = |path: &str| declarations_at(graph, &package.folder.join(path)?);
        let main = script(manifest.text("main").unwrap_or("index"));
        let named = manifest.text("types").or(manifest.text("typings"));
        let beside = |code: Option<ModuleId>| declarations_beside(graph, code?);
        // With nothing beside `main`, tsc falls back on the index.
        let implied = || beside(main).or_else(|| declared("index.d.ts"));
        let mut pairs = vec![(named.map_or_else(implied, declared), main)];
        for (_, targets) in manifest.mappings("exports") {
            let plain = targets.iter().filter(|it| it.ends_with(".js"));
            let code = plain.copied().find_map(script);
            let named =
                targets.iter().filter(|it| it.ends_with(".d.ts")).copied().find_map(declared);
            pairs.push((named.or_else(|| beside(code)), code));
        }
        for (declarations, code) in pairs {
            let Some(declarations) = declarations else { continue };
            self.entries.entry(id).or_default().push(declarations);
            if let Some(code) = code {
                self.described.entry(declarations).or_insert(code);
            }
        }
    }

    pub fn is_type_file(&self, id: ModuleId) -> bool {
        self.type_files.contains(&id)
    }

    pub fn entries(&self, package: PackageId) -> &[ModuleId] {
        self.entries.get(&package).map_or(&[], Vec::as_slice)
    }

    pub fn described_by(&self, declarations: ModuleId) -> Option<ModuleId> {
        self.described.get(&declarations).copied()
    }

    pub fn all_described(&self) -> impl Iterator<Item = ModuleId> {
        self.described.values().copied()
    }

    /// The file from which tsc takes the types for a specifier in `from`.
    pub fn resolve(&self, graph: &Graph, from: &RelPath, specifier: &str) -> Option<ModuleId> {
        let of_package = |id| self.entries(id).first().copied();
        if let Some(found) = package_named_by(graph, from, specifier).and_then(of_package) {
            return Some(found);
        }
        let by_path = is_relative(specifier).then(|| from.sibling(specifier)).flatten();
        by_path.and_then(|path| declarations_at(graph, &path)).or_else(|| {
            let code = graph.target(graph.resolver.resolve(from, specifier, Rules::Compiler));
            code.module().map(|code| declarations_beside(graph, code).unwrap_or(code))
        })
    }
}

/// For `'..'` and for a package's name, both of which go through its manifest.
pub fn package_named_by(graph: &Graph, from: &RelPath, specifier: &str) -> Option<PackageId> {
    let folder = if is_relative(specifier) {
        from.sibling(specifier)?
    } else {
        graph.package_named(specifier)?.folder.clone()
    };
    graph.package_at(&folder).filter(|id| !graph.package(*id).manifest.is_marker())
}

pub fn declarations_beside(graph: &Graph, code: ModuleId) -> Option<ModuleId> {
    graph.id_of(&declarations_path(&graph.module(code).path)?)
}

/// `a.d.mts` for `a.mjs`.
pub fn declarations_path(script: &RelPath) -> Option<RelPath> {
    let format = script.extension().strip_suffix("js")?;
    Some(script.with_extension(&format!("d.{format}ts")))
}

pub fn script_beside(graph: &Graph, declarations: &RelPath) -> Option<ModuleId> {
    graph.id_of(&RelPath::new(&format!("{}.js", declarations.as_str().strip_suffix(".d.ts")?))?)
}

/// For `types/a.d.ts`, `types/a.js`, `types/a` and `types`.
fn declarations_at(graph: &Graph, path: &RelPath) -> Option<ModuleId> {
    let completed = RelPath::new(&format!("{path}.d.ts"));
    let paths =
        [Some(path.clone()), declarations_path(path), completed, Some(path.child("index.d.ts"))];
    let mut found = paths.into_iter().flatten().filter_map(|path| graph.id_of(&path));
    found.find(|id| graph.module(*id).language == Language::Declarations)
}

/// Whether what its users load is built as CommonJS, whatever becomes of the sources.
pub fn publishes_commonjs_build(survey: &Survey<'_>, id: PackageId) -> bool {
    let package = survey.graph.package(id);
    let exported = package.manifest.strings("exports");
    let named = package.manifest.text("main").into_iter().chain(exported);
    let entries: Vec<_> = named.filter_map(|path| package.folder.join(path)).collect();
    let builds = survey.builds.all().iter().filter(|it| it.build.package == id);
    builds.flat_map(|it| &it.build.outputs).any(|output| {
        output.format == OutputFormat::CommonJs && entries.iter().any(|entry| output.has(entry))
    })
}

/// Its entry is no TypeScript, and is not built from any.
pub fn is_written_in_javascript(survey: &Survey<'_>, id: PackageId) -> bool {
    let (graph, package) = (survey.graph, survey.graph.package(id));
    let exported = package.manifest.strings("exports");
    let mut entries = package.manifest.text("main").into_iter().chain(exported).chain(["index"]);
    let entry = entries.find_map(|path| survey.entry(&package.folder, path).0);
    entry.is_some_and(|entry| graph.module(entry).language != Language::TypeScript)
}

/// It has nothing that could build or run TypeScript either.
fn runs_only_javascript(survey: &Survey<'_>, id: PackageId) -> bool {
    let graph = survey.graph;
    let manifest = graph.package(id).folder.child("package.json");
    is_written_in_javascript(survey, id)
        && !survey
            .compilations
            .of_package(id)
            .any(|it| it.config.out_dir.is_some() && it.config.emits_scripts())
        && !graph.owners_of(&manifest).any(|owner| typescript::can_be_run(&owner.manifest))
}

/// For a TypeScript file, with its path in its package.
fn is_type_test(module: &Module, path: &str, is_in_javascript_package: bool) -> bool {
    let name = module.path.file_name();
    let is_by_name = [".test-d.", ".tst."].iter().any(|mark| name.contains(mark))
        || has_folder(path, &["test-d", "__typetests__"])
        || names_any(module, &["tstyche"])
        || (names_any(module, &["tsd"]) && !module.facts.traits.registers_tests);
    // Node runs TypeScript by itself too.
    let is_beside_the_code = || {
        !names_any(module, &["node:test"])
            && (is_for_development(path) || has_folder(path, &["types", "typings"]))
            && !name.contains(".config.")
    };
    is_by_name || (is_in_javascript_package && is_beside_the_code())
}
