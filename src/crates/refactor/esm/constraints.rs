//! What the rules ask of the plan, each with its reason.
//!
//! A file keeps every constraint that is put on it, and not only the first. Where many files give
//! the same reason, such as a thousand tests with a computed `require`, the first stands for all.

use std::fmt;
use std::sync::Arc;

use oxc_index::IndexVec;
use regraft_base::edit::{Code, RelPath};
use regraft_js::facts::SiteId;
use regraft_js::graph::{Graph, Module, ModuleId, Target};
use regraft_js::project::PackageId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::construct::Construct;
use super::findings::Remark;

/// Something that has to hold for a file, whether or not it converts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Constraint {
    /// It is not renamed to `.cjs` or `.mjs`.
    KeepPath,
    /// Its path goes on leading to its exports, if only through a stand-in.
    Reachable,
    /// Not a byte of it changes, not even a specifier.
    KeepText,
    /// Node does not load it, so it has no say in the format of its folder.
    AnyFormat,
    /// Only a tool that compiles it to CommonJS runs it, as Jest does a test. It has to type-check as an
    /// ES module, and may go on using what CommonJS gives it.
    OnlyCompiled,
    /// If it stays CommonJS, it may do so under its name in a folder of ES modules.
    StaysAnywhere,
    /// Its importers go on using `require`, as `import` would get around a cache or a hook.
    RequireOnly,
    /// `require` goes on giving the same value, for code that the migration cannot see or change.
    RequiredUnseen,
    /// `import` and `require` go on giving the same values, for the users of its package.
    Public,
    /// A tool imports it, and takes its default export.
    DefaultImported,
    /// A host imports it, and reads its exports by name.
    NamesImported,
    /// Loading may start at it, as at a package's `main`.
    Entry,
    /// A command runs it, whether or not a test imports it too.
    Program,
    /// A test replaces it, so importers use its default export or its names, and never both.
    Mocked,
    /// Its exports stay one object, whose properties are read each time.
    OneObject,
    /// It has a default export, though names would do.
    DefaultExport,
    /// Beside a default export, it has only the names that have to stay.
    DefaultOrNames,
    /// One of its readers would reject this. The reason names that reader.
    Without(Construct),
    /// No new `package.json` comes between it and that of its package.
    OwnManifest,
    /// It goes on naming files by the aliases of its tsconfig. Otherwise they become relative paths.
    KeepAliases,
}

/// Something that has to hold for one `require`. It is reported if the call has to stay.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SiteConstraint {
    /// It loads no earlier than it does now: `await import()` will do, and a declaration will not.
    InPlace,
    /// A test runner waits for the code around it, so `await import()` will do.
    MayWait,
    /// It is a call of some tool, whose own edits and rules take care of it.
    LeftToTool,
    /// It stays a `require`, as when an `import` would get around a mock.
    Required,
}

/// Why a file has a [`Constraint`], as a clause in lower case. Making one allocates nothing.
#[derive(Clone, Debug)]
pub enum Reason {
    Text(&'static str),
    /// A file and what it does, such as `main.js` and "runs it".
    By(RelPath, &'static str),
    /// A tool and what it does, such as webpack and "reads it".
    Tool(&'static str, &'static str),
    /// The same as the file's reason to stay.
    Stays(Arc<str>),
}

impl Reason {
    pub fn by(file: &RelPath, text: &'static str) -> Self {
        Self::By(file.clone(), text)
    }

    fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Text(a), Self::Text(b)) | (Self::By(_, a), Self::By(_, b)) => a == b,
            (Self::Tool(..), Self::Tool(..)) | (Self::Stays(_), Self::Stays(_)) => true,
            _ => false,
        }
    }
}

impl From<&'static str> for Reason {
    fn from(text: &'static str) -> Self {
        Self::Text(text)
    }
}

impl From<&Remark> for Reason {
    fn from(remark: &Remark) -> Self {
        Self::Stays(remark.reason.clone())
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => f.write_str(text),
            Self::By(file, text) => write!(f, "{file} {text}"),
            Self::Tool(tool, text) => write!(f, "{tool} {text}"),
            Self::Stays(text) => f.write_str(text),
        }
    }
}

/// A tool that runs files with a module loader of its own, whose `require` cannot load an ES module.
#[derive(Clone, Copy, Debug)]
pub struct OwnLoader {
    pub name: &'static str,
    /// It empties its cache between tests, so a `require` in a function may give a new value.
    pub resets_modules: bool,
    /// It has ES modules compiled to CommonJS, so `require` gives their namespace.
    pub compiles: bool,
}

/// A dev dependency with which a later run would convert more.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Install {
    pub package: PackageId,
    /// As a package manager takes it: `c8@10`.
    pub spec: String,
    /// A clause in lower case.
    pub why: &'static str,
    /// The names of the codes with which rules on facts keep files for want of it.
    pub lifts: Vec<&'static str>,
}

#[derive(Default)]
struct File {
    /// Why it cannot become an ES module, whatever happens to the other files.
    stays: Vec<Remark>,
    constraints: Vec<(Constraint, Reason)>,
    is_typescript: bool,
    loader: Option<OwnLoader>,
    unseen_loads: Vec<ModuleId>,
}

#[derive(Default)]
pub struct Constraints {
    files: IndexVec<ModuleId, File>,
    sites: FxHashMap<(ModuleId, SiteId, SiteConstraint), Remark>,
    /// Folders that stay CommonJS for files that the graph lacks, each with the reason.
    pub commonjs_folders: Vec<(RelPath, String)>,
    /// Folders that get no new `package.json`, since code goes through their entries.
    pub listed_folders: FxHashSet<RelPath>,
    /// Files that code writes, which may not load earlier than they do now, each with its writers.
    pub written_files: FxHashMap<RelPath, Vec<ModuleId>>,
    /// The exports of builtins that a dependency replaces, as `(builtin, name)`.
    pub patched_names: FxHashSet<(String, String)>,
    /// Specifiers that a tool answers itself, with any name that is asked for.
    pub virtual_modules: Vec<&'static str>,
    /// Sites for which a tool loads something else, with that module if it is the workspace's.
    pub swaps: Vec<(ModuleId, SiteId, Option<ModuleId>)>,
    /// Builtins and packages whose imports need a mock of their own, with the sites that load them.
    pub mocked_imports: Vec<(Target, Vec<(ModuleId, SiteId)>)>,
    patched: Vec<Target>,
    installs: Vec<Install>,
}

impl Constraints {
    pub fn new(graph: &Graph) -> Self {
        let file =
            |it: &Module| File { is_typescript: it.language.is_typescript(), ..File::default() };
        Self { files: graph.modules.iter().map(file).collect(), ..Self::default() }
    }

    /// A fresh start that knows which files are [`Constraint::OnlyCompiled`], if any are.
    pub fn only_compiled(&self, graph: &Graph) -> Option<Self> {
        let mut fresh = None;
        for id in graph.ids() {
            for (_, why) in self.all_on(id).iter().filter(|it| it.0 == Constraint::OnlyCompiled) {
                let fresh = fresh.get_or_insert_with(|| Self::new(graph));
                fresh.add(id, Constraint::OnlyCompiled, why.clone());
            }
        }
        fresh
    }

    /// Whether `target` is still CommonJS wherever `by` loads it, whatever its own format.
    pub fn compiles_both(&self, by: ModuleId, target: ModuleId) -> bool {
        self.files[target].is_typescript && self.has(by, Constraint::OnlyCompiled)
    }

    /// Drops the file's reasons to stay that have one of these codes.
    pub fn excuse(&mut self, id: ModuleId, codes: &[Code]) {
        self.files[id].stays.retain(|why| codes.iter().all(|code| code.name != why.code.name));
    }

    pub fn stay_commonjs(&mut self, id: ModuleId, why: Remark) {
        let stays = &mut self.files[id].stays;
        if stays
            .last()
            .is_none_or(|last| (last.code.name, last.offset) != (why.code.name, why.offset))
        {
            stays.push(why);
        }
    }

    /// It stays CommonJS, under its name and with all its bytes.
    pub fn leave_untouched(&mut self, id: ModuleId, why: Remark) {
        self.add(id, Constraint::KeepText, &why);
        self.add(id, Constraint::KeepPath, &why);
        self.stay_commonjs(id, why);
    }

    pub fn add(&mut self, id: ModuleId, constraint: Constraint, why: impl Into<Reason>) {
        let file = &mut self.files[id];
        let why = why.into();
        if !file
            .constraints
            .iter()
            .any(|(known, reason)| *known == constraint && reason.is_like(&why))
        {
            file.constraints.push((constraint, why));
        }
    }

    pub fn add_for_site(
        &mut self,
        id: ModuleId,
        site: SiteId,
        constraint: SiteConstraint,
        why: Remark,
    ) {
        self.sites.insert((id, site, constraint), why);
    }

    /// `from` may `require` it by a path that is computed, or handed to other code.
    pub fn add_unseen_load(&mut self, from: ModuleId, to: ModuleId, why: Reason) {
        if !self.compiles_both(from, to) {
            self.add(to, Constraint::RequiredUnseen, why.clone());
            self.files[from].unseen_loads.push(to);
        }
        self.add(to, Constraint::KeepPath, why);
    }

    /// For a file that turns out to load none of the paths that it names.
    pub fn clear_unseen_loads(&mut self, from: ModuleId) {
        self.files[from].unseen_loads.clear();
    }

    pub fn set_loader(&mut self, id: ModuleId, loader: OwnLoader) {
        self.files[id].loader = Some(loader);
    }

    /// Some code changes this builtin or dependency, so a named import of it would go stale.
    pub fn add_patched(&mut self, target: &Target) {
        if !self.is_patched(target) {
            self.patched.push(target.clone());
        }
    }

    /// Goes with keeping files CommonJS for want of this package.
    pub fn ask_for(
        &mut self,
        package: PackageId,
        spec: impl Into<String>,
        why: &'static str,
        lifts: &[Code],
    ) {
        let install = Install {
            package,
            spec: spec.into(),
            why,
            lifts: lifts.iter().map(|code| code.name).collect(),
        };
        if !self.installs.contains(&install) {
            self.installs.push(install);
        }
    }

    pub fn installs(&self) -> &[Install] {
        &self.installs
    }

    /// Why the file cannot have this construct, or the one that it rests on.
    pub fn objection_to(&self, id: ModuleId, construct: Construct) -> Option<&Reason> {
        let rules_out = |known| known == construct || Some(known) == construct.basis();
        self.all_on(id).iter().find_map(|(constraint, why)| {
            matches!(constraint, Constraint::Without(known) if rules_out(*known)).then_some(why)
        })
    }

    pub fn has(&self, id: ModuleId, constraint: Constraint) -> bool {
        self.all_on(id).iter().any(|(known, _)| *known == constraint)
    }

    pub fn all_on(&self, id: ModuleId) -> &[(Constraint, Reason)] {
        &self.files[id].constraints
    }

    pub fn on_site(
        &self,
        id: ModuleId,
        site: SiteId,
        constraint: SiteConstraint,
    ) -> Option<&Remark> {
        self.sites.get(&(id, site, constraint))
    }

    pub fn stays(&self, id: ModuleId) -> bool {
        !self.files[id].stays.is_empty()
    }

    pub fn stays_for(&self, id: ModuleId, code: &Code) -> bool {
        self.reasons_to_stay(id).iter().any(|remark| remark.code.name == code.name)
    }

    pub fn reasons_to_stay(&self, id: ModuleId) -> &[Remark] {
        &self.files[id].stays
    }

    /// The one that is reported: the most urgent, and among those the first.
    pub fn main_reason_to_stay(&self, id: ModuleId) -> Option<&Remark> {
        self.reasons_to_stay(id).iter().min_by_key(|remark| remark.code.level)
    }

    pub fn unseen_loads(&self, from: ModuleId) -> &[ModuleId] {
        &self.files[from].unseen_loads
    }

    /// `None` if Node itself loads the file.
    pub fn loader(&self, id: ModuleId) -> Option<OwnLoader> {
        self.files[id].loader
    }

    pub fn is_patched(&self, target: &Target) -> bool {
        self.patched.iter().any(|patched| patched.is_same(target))
    }
}
