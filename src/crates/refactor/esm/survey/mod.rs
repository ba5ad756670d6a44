//! Who loads each file and how, as far as that is settled before any decision.

mod conventions;
mod dependencies;
mod hazards;
mod jest;
mod mentions;
mod outsiders;
mod publication;
mod silent_writes;
pub mod toolchain;
pub mod words;

use oxc_index::IndexVec;
use rayon::prelude::*;
use regraft_base::edit::RelPath;
use regraft_js::modules::facts::SloppyKind;
use regraft_js::modules::{Graph, ModuleId, PackageId, Target};
use rustc_hash::FxHashSet;

pub use self::conventions::is_test_or_fixture;
pub use self::mentions::crosses_symlink;
pub use self::publication::{Shipping, is_prose};
use self::toolchain::Toolchain;
use super::findings::{Code, Remark};
use super::target::{Feature, NodeVersion};

pub struct Survey<'a> {
    pub graph: &'a Graph,
    pub target: NodeVersion,
    pub esm_only: bool,
    /// Empty for the whole workspace.
    only: Vec<RelPath>,
    /// Parallel to the graph's modules.
    pub roles: IndexVec<ModuleId, Role>,
    /// Parallel to the graph's packages.
    pub toolchains: IndexVec<PackageId, Toolchain>,
    /// Folders that get CommonJS files which the walk does not see: built, ignored, or written by tests.
    pub commonjs_folders: Vec<(RelPath, String)>,
    /// Folders whose entries some code goes through, and which a new `package.json` would disturb.
    pub listed_folders: FxHashSet<RelPath>,
    pub written_files: FxHashSet<RelPath>,
    /// Packages that a dependency requires, and so shares its state with.
    pub required_by_dependencies: FxHashSet<String>,
    /// Builtins and dependencies that some file changes or mocks, so that a named import would go stale.
    pub patched: Vec<Target>,
    /// Those among them whose mock only applies to what goes through Jest's `require`.
    pub mocked_packages: Vec<Target>,
    /// Which file may load which, by a path that is computed or handed to other code.
    pub blind_loads: Vec<(ModuleId, ModuleId)>,
}

#[derive(Clone, Debug, Default)]
pub struct Role {
    /// Why it cannot become an ES module, whatever happens to the other files.
    pub stays: Option<Remark>,
    pub is_test: bool,
    /// Users of the package can load it.
    pub public: bool,
    /// The package's `main`, or a target of its `exports`.
    pub is_entry: bool,
    /// Something that the migration cannot see or change may `require` it.
    pub required_blindly: bool,
    /// Its path must not change.
    pub pinned: bool,
    /// Its text must not change.
    pub frozen: bool,
    /// Node does not load it, so the format of its folder means nothing to it.
    pub indifferent: bool,
    /// `import` would get around the cache games or hooks that apply to it.
    pub require_only: bool,
    pub runs_under_jest: bool,
    /// Some test replaces it with `jest.mock`.
    pub mocked: bool,
}

impl Role {
    fn stay(&mut self, code: Code, offset: u32, reason: impl Into<String>) {
        self.stays.get_or_insert_with(|| Remark::new(code, offset, reason));
    }
}

impl<'a> Survey<'a> {
    pub fn new(graph: &'a Graph, only: Vec<RelPath>, target: NodeVersion, esm_only: bool) -> Self {
        let toolchains = toolchain::detect(graph);
        let role = |module| conventions::role_of(graph, module, &toolchains);
        let roles = graph.modules.par_iter().map(role).collect::<Vec<_>>().into();
        let mut survey = Self {
            graph,
            target,
            esm_only,
            only,
            roles,
            toolchains,
            commonjs_folders: Vec::new(),
            listed_folders: FxHashSet::default(),
            written_files: FxHashSet::default(),
            required_by_dependencies: FxHashSet::default(),
            patched: Vec::new(),
            mocked_packages: Vec::new(),
            blind_loads: Vec::new(),
        };
        survey.follow_manifests();
        survey.follow_outsiders();
        survey.follow_mentions();
        survey.find_hazards();
        survey.follow_dependencies();
        survey.follow_jest();
        survey
    }

    pub fn role(&self, id: ModuleId) -> &Role {
        &self.roles[id]
    }

    fn role_mut(&mut self, id: ModuleId) -> &mut Role {
        &mut self.roles[id]
    }

    pub fn toolchain(&self, id: ModuleId) -> &Toolchain {
        &self.toolchains[self.graph.module(id).package]
    }

    pub fn is_selected(&self, path: &RelPath) -> bool {
        self.only.is_empty() || self.only.iter().any(|only| path.is_within(only))
    }

    /// Whether `require` can load an ES module where this file runs.
    pub fn can_require_esm(&self, id: ModuleId) -> bool {
        self.target.has(Feature::RequireEsm) && !self.role(id).runs_under_jest
    }

    pub fn is_patched(&self, target: &Target) -> bool {
        self.patched.iter().any(|patched| patched.is_same(target))
    }

    /// Whether any code but the bare name in `user` could see the global `name`.
    pub fn is_shared_global(&self, user: ModuleId, name: &str) -> bool {
        let mut modules = self.graph.modules.iter_enumerated();
        modules.any(|(id, module)| {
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
        let mut seen = FxHashSet::default();
        let mut found: Vec<_> = starts.into_iter().filter(|id| seen.insert(*id)).collect();
        let mut next = 0;
        while let Some(&id) = found.get(next) {
            next += 1;
            let targets = self.graph.module(id).targets.iter().filter_map(Target::module);
            found.extend(targets.filter(|target| seen.insert(*target)));
        }
        found
    }
}
