//! Every script of the workspace, with its facts and what its specifiers lead to.

mod analysis;
pub mod components;
mod declarations;
mod dependencies;
mod duals;
mod footprint;
mod interface;
mod jest_aliases;
mod listed;
mod named;
mod origins;
mod probe;
pub mod reloads;
mod replacements;

use std::ops::Deref;
use std::sync::Arc;

use oxc_index::IndexVec;
use rayon::prelude::*;
use regraft_base::edit::RelPath;
use regraft_base::progress::Progress;
use regraft_base::threads::{LARGE_BYTES, map_large_first};
use regraft_base::workspace::{Text, Workspace};
use rustc_hash::FxHashMap;

use self::declarations::DeclarationFiles;
pub use self::declarations::{Declarations, Export};
pub use self::dependencies::{Habits, Sharing, Tree};
pub use self::footprint::{Footprints, effects_of_loading};
pub use self::interface::{Flag, Interface, Interfaces, lex};
pub use self::origins::{Declared, Origins};
pub use self::probe::loads_inertly;
pub use self::replacements::{Mock, Mocks, Stubs};
use crate::facts::{Facts, LOAD, Site, SiteId, SiteKind, Specifier};
use crate::project::{Format, PackageId, Project, Resolved, Rules, is_relative};
use crate::syntax::{Language, Source, SyntaxError};
use crate::tools::builds::Aliases;
use crate::tools::module_alias;
use crate::tools::typescript::{Compilations, lead_to_sources};

oxc_index::define_index_type! {
    /// A script of the workspace. Ids are in the order of paths.
    pub struct ModuleId = u32;
}

/// Modules that follow one another, such as those in a folder.
#[derive(Clone, Default)]
pub struct ModuleIds(std::ops::Range<usize>);

impl ModuleIds {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Iterator for ModuleIds {
    type Item = ModuleId;

    fn next(&mut self) -> Option<ModuleId> {
        self.0.next().map(ModuleId::new)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

/// A [`Project`], whose methods it has too, with every script analysed.
pub struct Graph {
    pub project: Project,
    /// Sorted by path.
    pub modules: IndexVec<ModuleId, Module>,
    pub interfaces: Interfaces,
    pub aliases: Aliases,
    pub compilations: Compilations,
    declaration_files: DeclarationFiles,
    ids: FxHashMap<RelPath, ModuleId>,
}

impl Deref for Graph {
    type Target = Project;

    fn deref(&self) -> &Project {
        &self.project
    }
}

pub struct Module {
    pub path: RelPath,
    pub language: Language,
    /// As Node takes it today.
    pub format: Format,
    /// The nearest `package.json`, which may be no more than `{ "type": "module" }`.
    pub scope: PackageId,
    /// The package that it belongs to, whose scripts, entries and tools concern it.
    pub package: PackageId,
    pub text: Text,
    /// If it has a `problem`, only what a scan of its text finds.
    pub facts: Arc<Facts>,
    pub problem: Option<Problem>,
    /// Parallel to `facts.sites`.
    pub targets: IndexVec<SiteId, Target>,
    /// The sites that lead here, in the order of modules and then of sites.
    pub referrers: Vec<(ModuleId, SiteId)>,
}

pub enum Problem {
    Unreadable(String),
    NotUtf8 { offset: u32 },
    Syntax(SyntaxError),
}

#[derive(Clone, Debug)]
pub enum Target {
    Module(ModuleId),
    /// A file of the workspace that is not a script.
    Asset(RelPath),
    /// Installed, ignored, or outside the workspace.
    Foreign(Arc<Interface>),
    Builtin(String),
    Missing,
    /// `require(name)`
    Computed,
}

impl Target {
    pub fn module(&self) -> Option<ModuleId> {
        match self {
            Self::Module(id) => Some(*id),
            _ => None,
        }
    }

    pub fn asset(&self) -> Option<&RelPath> {
        match self {
            Self::Asset(path) => Some(path),
            _ => None,
        }
    }

    /// Whether both are known to be the same file or builtin.
    pub fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Module(a), Self::Module(b)) => a == b,
            (Self::Asset(a), Self::Asset(b)) => a == b,
            (Self::Foreign(a), Self::Foreign(b)) => Arc::ptr_eq(a, b),
            (Self::Builtin(a), Self::Builtin(b)) => a == b,
            _ => false,
        }
    }
}

impl Module {
    pub fn source(&self) -> Source<'_> {
        Source { text: &self.text.content, comments: &self.facts.comments }
    }

    pub fn sites(&self) -> impl Iterator<Item = (SiteId, &Site, &Target)> {
        self.facts
            .sites
            .iter_enumerated()
            .zip(&self.targets)
            .map(|((id, site), target)| (id, site, target))
    }

    /// The sites that load their target before this module's own loading ends.
    pub fn load_sites(&self) -> impl Iterator<Item = (SiteId, &Site, &Target)> {
        self.sites().filter(|(_, site, _)| {
            site.routine == LOAD && site.kind.loads() && site.kind != SiteKind::DynamicImport
        })
    }

    pub fn site(&self, id: SiteId) -> (&Site, &Target) {
        (&self.facts.sites[id], &self.targets[id])
    }

    /// It is written with `import` and `export`, and a compiler turns it into CommonJS.
    pub fn is_compiled(&self) -> bool {
        self.format == Format::CommonJs
            && (self.language.is_typescript() || self.facts.has_module_syntax)
    }
}

impl Graph {
    pub fn build(workspace: &Arc<Workspace>, progress: &Progress) -> Self {
        let files: Vec<_> = workspace.files().collect();
        let script = |path| Some((path, language_of(workspace, path)?));
        let project = Project::of(workspace);
        let ((), scripts): (_, Vec<_>) = rayon::join(
            || project.packages.load(),
            || files.into_par_iter().filter_map(script).collect(),
        );

        progress.begin("analysing", scripts.len());
        let is_large = |(path, _): &(&RelPath, _)| {
            workspace.read(path).is_ok_and(|text| text.content.len() > LARGE_BYTES)
        };
        let analyse = |&(path, language): &(&RelPath, _)| {
            progress.advance();
            Module::analyse(&project, path, language)
        };
        let paths = || scripts.iter().map(|(path, _)| *path);
        let ((aliases, ids), mut modules) = rayon::join(
            || {
                let ids = paths().cloned().zip((0..).map(ModuleId::new));
                (Aliases::read(&project, paths()), ids.collect())
            },
            || map_large_first(&scripts, is_large, analyse),
        );
        let mut graph = Self {
            aliases,
            project,
            modules: IndexVec::new(),
            interfaces: Interfaces::default(),
            declaration_files: DeclarationFiles::default(),
            compilations: Compilations::default(),
            ids,
        };
        modules.par_iter_mut().with_max_len(64).for_each(|it| it.targets = graph.targets_of(it));
        graph.modules = modules.into();
        graph.compilations = Compilations::find(&graph);
        lead_to_sources(&mut graph);
        jest_aliases::resolve_aliases(&mut graph);
        for from in graph.ids() {
            for site in graph.modules[from].targets.indices() {
                if let Some(to) = graph.modules[from].targets[site].module() {
                    graph.modules[to].referrers.push((from, site));
                }
            }
        }
        dependencies::read_trees(&graph);
        graph
    }

    pub fn module(&self, id: ModuleId) -> &Module {
        &self.modules[id]
    }

    pub fn site(&self, module: ModuleId, site: SiteId) -> &Site {
        &self.modules[module].facts.sites[site]
    }

    pub fn ids(&self) -> ModuleIds {
        ModuleIds(0..self.modules.len())
    }

    pub fn par_ids(&self) -> impl IndexedParallelIterator<Item = ModuleId> + use<> {
        (0..self.modules.len()).into_par_iter().map(ModuleId::new)
    }

    pub fn id_of(&self, path: &RelPath) -> Option<ModuleId> {
        self.ids.get(path).copied()
    }

    /// The modules whose path starts with `prefix`.
    pub fn with_prefix(&self, prefix: &str) -> ModuleIds {
        let start = self.modules.raw.partition_point(|module| module.path.as_str() < prefix);
        let length = self.modules.raw[start..]
            .partition_point(|module| module.path.as_str().starts_with(prefix));
        ModuleIds(start..start + length)
    }

    pub fn inside(&self, folder: &RelPath) -> ModuleIds {
        if folder.is_root() { self.ids() } else { self.with_prefix(&format!("{folder}/")) }
    }

    pub fn workspace(&self) -> &Workspace {
        self.view().base()
    }

    pub fn target(&self, resolved: Resolved) -> Target {
        match resolved {
            Resolved::Own(path) => self.id_of(&path).map_or(Target::Asset(path), Target::Module),
            Resolved::Foreign(path) => Target::Foreign(self.interfaces.of(&path, &self.resolver)),
            Resolved::Builtin(name) => Target::Builtin(name),
            Resolved::Missing => Target::Missing,
        }
    }

    fn targets_of(&self, module: &Module) -> IndexVec<SiteId, Target> {
        let Module { path, language, facts, .. } = module;
        let _file = regraft_base::in_flight::enter(path.as_str());
        let is_compiled = *language != Language::JavaScript
            || facts.has_jsx
            || (facts.has_module_syntax && module.format == Format::CommonJs);
        facts.sites.iter().map(|site| self.target_of(path, site, *language, is_compiled)).collect()
    }

    fn target_of(
        &self,
        file: &RelPath,
        site: &Site,
        language: Language,
        is_compiled: bool,
    ) -> Target {
        let Specifier::Fixed(specifier) = &site.specifier else { return Target::Computed };
        let is_import = matches!(site.kind, SiteKind::Import(_) | SiteKind::DynamicImport);
        let rules = if language.is_typescript() {
            Rules::Compiler
        } else if is_import && !is_compiled {
            Rules::Import
        } else {
            Rules::Require
        };
        let is_required = rules == Rules::Require && !is_compiled;
        let aliased = is_required.then(|| module_alias::expand(self, file, specifier)).flatten();
        let specifier = aliased.as_deref().unwrap_or(specifier);
        let resolved = match self.resolver.resolve(file, specifier, rules) {
            // A hook or a bundler may know more extensions than Node does.
            Resolved::Missing
                if rules == Rules::Require && (is_compiled || is_relative(specifier)) =>
            {
                self.resolver.resolve(file, specifier, Rules::Compiler)
            }
            resolved => resolved,
        };
        self.target(match resolved {
            Resolved::Missing if !language.is_typescript() => {
                self.aliases.resolve(self, file, specifier)
            }
            resolved => resolved,
        })
    }
}

fn language_of(workspace: &Workspace, path: &RelPath) -> Option<Language> {
    if !path.extension().is_empty() {
        return Language::of(path);
    }
    Language::of_shebang(&workspace.peek(path, 128).ok()?)
}
