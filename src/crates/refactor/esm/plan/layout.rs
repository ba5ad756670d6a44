//! Gives every file the format that it needs, with the fewest renames and new `package.json` files.
//!
//! Each folder has a format. A file that needs the other one is renamed to `.cjs` or `.mjs`, or its
//! folder gets a `package.json` of its own. Where neither is allowed, a file that would convert stays.
//!
//! ```text
//! package.json          "type": "module"
//! .eslintrc.cjs         one file that stays is renamed
//! legacy/package.json   "type": "commonjs", for several
//! ```

use std::collections::BTreeMap;

use oxc_index::IndexVec;
use rayon::prelude::*;
use regraft_base::edit::{Code, Level, RelPath};
use regraft_js::facts::{Obstacle, Runtime};
use regraft_js::graph::{Module, ModuleId};
use regraft_js::project::{Format, PackageId, package_name};
use regraft_js::syntax::Language;
use rustc_hash::FxHashMap;

use super::{Fate, Plan};
use crate::esm::constraints::Constraint;
use crate::esm::construct::Construct;
use crate::esm::findings::Remark;
use crate::esm::target::Feature;

pub const PATH_IN_USE: Code = Code {
    name: "path-in-use",
    level: Level::Left,
    meaning: "Its folder has to stay CommonJS for the sake of another file, which the reason \
              names, and it cannot be renamed to `.mjs`. Dealing with that one file frees them all",
    next_step: "Deal with the file that keeps this folder CommonJS, or move it to a folder of its \
                own.",
};

// What each choice costs. The layout with the lowest sum wins.
const RENAME: u64 = 10;
const NEW_MANIFEST: u64 = 25;
const STAND_IN: u64 = 120;
/// A package is meant to end with `"type": "module"`, at the price of some renames.
const UNTYPED_PACKAGE: u64 = 900;
const NOT_CONVERTED: u64 = 1000;
const FORBIDDEN: u64 = 1 << 40;

#[derive(Default)]
pub struct Layout {
    /// Each module's path afterwards.
    pub paths: IndexVec<ModuleId, RelPath>,
    /// The files that become `.cjs`, and leave an ES module that re-exports them at their old path.
    pub stand_ins: Vec<ModuleId>,
    /// The folders that need their `package.json` made or changed, to give them this format.
    pub scopes: Vec<(RelPath, Format)>,
    /// The folders whose `package.json` only says what the one above it now says too.
    pub spare_scopes: Vec<RelPath>,
}

#[derive(Default)]
struct Folder {
    /// Of everything inside, if the folder is CommonJS and if it is a module scope.
    costs: [u64; 2],
    converts_any: bool,
    /// A `package.json` here would change more than the format.
    refuses_manifest: [bool; 2],
    /// Some code goes through its entries, or it is outside the paths that were asked for.
    minds_new_file: bool,
    /// What keeps it from being a module scope.
    blocker: Option<Blocker>,
}

#[derive(Clone)]
struct Blocker {
    why: String,
    file: Option<ModuleId>,
}

const FORMATS: [Format; 2] = [Format::CommonJs, Format::Module];

impl Plan<'_> {
    pub(super) fn lay_out(&mut self) {
        let graph = self.graph;
        let mut folders = self.cost_files();
        let paths: Vec<RelPath> = folders.keys().cloned().collect();
        for path in
            paths.iter().rev().filter(|path| !path.is_root() && graph.package_at(path).is_none())
        {
            let folder = &folders[path];
            let costs = FORMATS.map(|outer| choose(folder, outer).1);
            let (converts_any, refuses) = (folder.converts_any, folder.refuses_manifest);
            let blocker = if costs[1] >= FORBIDDEN { folder.blocker.clone() } else { None };
            let parent = folders.entry(path.parent()).or_default();
            parent.costs = [0, 1].map(|format| parent.costs[format].saturating_add(costs[format]));
            parent.converts_any |= converts_any;
            parent.refuses_manifest =
                [0, 1].map(|format| parent.refuses_manifest[format] || refuses[format]);
            parent.blocker = parent.blocker.take().or(blocker);
        }

        let mut layout = Layout::default();
        let mut formats: FxHashMap<&str, Format> = FxHashMap::default();
        for path in &paths {
            let (folder, outer) = (&folders[path], formats.get(path.folder()).copied());
            let package = graph.package_at(path).map(|id| graph.package(id));
            let before = package
                .map(|package| package.manifest.format())
                .or(outer)
                .unwrap_or(Format::CommonJs);
            let format = match package {
                None => choose(folder, before).0,
                Some(_)
                    if before == Format::CommonJs
                        && folder.converts_any
                        && folder.costs[1] < folder.costs[0] + UNTYPED_PACKAGE =>
                {
                    Format::Module
                }
                Some(_) => before,
            };
            if format != before {
                layout.scopes.push((path.clone(), format));
            } else if package
                .is_some_and(|package| package.has_file && package.manifest.is_marker())
                && outer == Some(format)
            {
                let owner = &graph
                    .package(graph.packages_above(path).next().unwrap_or(PackageId::ROOT))
                    .folder;
                layout
                    .spare_scopes
                    .extend(layout.scopes.contains(&(owner.clone(), format)).then(|| path.clone()));
            }
            formats.insert(path.as_str(), format);
        }

        for (id, module) in graph.modules.iter_enumerated() {
            let format = formats[module.path.folder()];
            let wanted = self.wanted_format(id).filter(|wanted| *wanted != format);
            if wanted == Some(Format::Module) && !self.can_rename(id) {
                let blocker =
                    module.path.ancestors().find_map(|folder| folders.get(folder)?.blocker.clone());
                let Blocker { why, file } = blocker.unwrap_or_else(|| Blocker {
                    why: "a package.json there would change more than that".into(),
                    file: None,
                });
                let reason =
                    format!("It cannot be renamed, and its folder has to stay CommonJS: {why}.");
                self.stay_commonjs(id, || Remark::new(&PATH_IN_USE, 0, reason).held_by(file));
            }
            let has_stand_in = wanted == Some(Format::CommonJs) && self.can_stand_in(id);
            layout.stand_ins.extend(has_stand_in.then_some(id));
            layout.paths.push(match wanted {
                Some(wanted) if has_stand_in || self.can_rename(id) => {
                    renamed(&module.path, wanted)
                }
                _ => module.path.clone(),
            });
        }
        self.place_type_files(&mut layout, |path| formats[path.folder()]);
        self.layout = layout;
    }

    fn cost_files(&self) -> BTreeMap<RelPath, Folder> {
        let graph = self.graph;
        let mut folders = BTreeMap::from([(RelPath::root(), Folder::default())]);
        let judge = |id| (self.can_rename(id), uses_package_scope(self, graph.module(id)));
        let judged: Vec<_> = graph.par_ids().map(judge).collect();
        let (mut current, mut folder) = ("", entry(&mut folders, RelPath::root()));
        for ((id, module), (is_free, uses_scope)) in graph.modules.iter_enumerated().zip(judged) {
            if module.path.folder() != current {
                (current, folder) =
                    (module.path.folder(), entry(&mut folders, module.path.parent()));
            }
            match self.wanted_format(id) {
                Some(Format::Module) => {
                    folder.costs[0] += if is_free { RENAME } else { NOT_CONVERTED }
                }
                Some(Format::CommonJs) if is_free => folder.costs[1] += RENAME,
                Some(Format::CommonJs) if self.can_stand_in(id) => folder.costs[1] += STAND_IN,
                Some(Format::CommonJs) => {
                    folder.costs[1] += FORBIDDEN;
                    folder.blocker.get_or_insert_with(|| Blocker {
                        why: format!("{} has to keep its name and its format", module.path),
                        file: Some(id),
                    });
                }
                None => {}
            }
            folder.converts_any |= self.converts(id) && !self.has(id, Constraint::AnyFormat);
            if uses_scope || self.has(id, Constraint::OwnManifest) {
                folder.refuses_manifest = [true; 2];
            }
            // A compiler's output is not under the new manifest, and bundlers take "commonjs" at its word.
            if (module.is_compiled() || self.survey.compilations.is_emitted(id))
                && !self.has(id, Constraint::AnyFormat)
            {
                folder.refuses_manifest[1] = true;
                folder.refuses_manifest[0] |=
                    !self.has(id, Constraint::KeepText) && !self.survey.can_stay_apart(id);
            }
        }
        for (path, why) in &self.constraints.commonjs_folders {
            let exists = |path: &RelPath| {
                graph.workspace().kind(path.as_str()) == Some(regraft_base::workspace::Kind::Folder)
            };
            let mut path = path.clone();
            let has_own_manifest = |path: &RelPath| {
                graph.workspace().root().join(path.as_str()).join("package.json").exists()
            };
            while !exists(&path) && !has_own_manifest(&path) {
                path = path.parent();
            }
            if exists(&path) {
                let folder = entry(&mut folders, path);
                folder.costs[1] += FORBIDDEN;
                folder.blocker.get_or_insert_with(|| Blocker { why: why.clone(), file: None });
            }
        }
        for (path, folder) in &mut folders {
            folder.minds_new_file =
                !self.survey.is_selected(path) || self.constraints.listed_folders.contains(path);
        }
        folders
    }

    /// `None` if it works in a folder of either format.
    fn wanted_format(&self, id: ModuleId) -> Option<Format> {
        let is_fixed = Format::fixed_by(self.graph.module(id).path.extension()).is_some();
        let format = if self.ends_as_esm(id) { Format::Module } else { Format::CommonJs };
        let is_indifferent = self.has(id, Constraint::AnyFormat)
            || (format == Format::CommonJs && self.has(id, Constraint::StaysAnywhere));
        (!is_fixed && !is_indifferent).then_some(format)
    }

    pub fn keeps_path(&self, id: ModuleId) -> bool {
        self.has(id, Constraint::KeepPath) || self.has(id, Constraint::Reachable)
    }

    fn can_rename(&self, id: ModuleId) -> bool {
        !self.keeps_path(id) && self.works_when_renamed(id)
    }

    /// Whether `export { default } from './a.cjs'` at its path would serve all who use that path.
    fn can_stand_in(&self, id: ModuleId) -> bool {
        let module = self.graph.module(id);
        let has_types =
            || self.graph.workspace().kind(module.path.with_extension("d.ts").as_str()).is_some();
        self.has(id, Constraint::Reachable)
            && !self.has(id, Constraint::KeepPath)
            && !self.has(id, Constraint::Program)
            && !self.without_stand_in.contains(&id)
            && module.path.extension() == "js"
            && self.works_when_renamed(id)
            && self.survey.target(id).has(Feature::RequireEsm)
            && self.can_use(id, Construct::StringExportName)
            && !self.constraints.listed_folders.contains(&module.path.parent())
            && !knows_who_loads_it(module)
            && (self.has(id, Constraint::Entry) || !has_types())
    }

    fn works_when_renamed(&self, id: ModuleId) -> bool {
        let module = self.graph.module(id);
        let is_taken =
            |format| self.graph.workspace().kind(renamed(&module.path, format).as_str()).is_some();
        // A test runner may not give `.mjs` files to its compiler.
        let is_left_to_tools = module.facts.has_jsx
            || (self.converts(id) && self.constraints.loader(id).is_some_and(|it| it.compiles))
            || module.language == Language::Flow
            || (module.problem.is_some() && module.text.content.lines().any(may_import_or_export))
            || (module.is_compiled() && (self.converts(id) || !module.language.is_typescript()));
        matches!(self.fates[id], Fate::Converts | Fate::Stays(_))
            && !is_left_to_tools
            && !self.wanted_format(id).is_some_and(is_taken)
    }
}

/// A stand-in would take the place of its parent, or of the program.
fn knows_who_loads_it(module: &Module) -> bool {
    let facts = &module.facts;
    facts.runtime.iter().any(|used| matches!(used.kind, Runtime::IsMain { .. }))
        || facts.obstacles.iter().any(|(_, obstacle)| {
            matches!(
                obstacle,
                Obstacle::ModuleParent | Obstacle::ModuleChanged | Obstacle::MainModule
            )
        })
}

fn may_import_or_export(line: &str) -> bool {
    matches!(line.split([' ', '{']).next(), Some("import" | "export"))
}

/// The folder, with all those above it.
fn entry(folders: &mut BTreeMap<RelPath, Folder>, path: RelPath) -> &mut Folder {
    let mut missing = path.clone();
    while !folders.contains_key(&missing) {
        folders.insert(missing.clone(), Folder::default());
        missing = missing.parent();
    }
    folders.entry(path).or_default()
}

/// The best format for a folder without a manifest, and what it costs.
fn choose(folder: &Folder, outer: Format) -> (Format, u64) {
    let (same, other) = if outer == Format::CommonJs { (0, 1) } else { (1, 0) };
    let own = folder.costs[other].saturating_add(
        if folder.refuses_manifest[other] || folder.minds_new_file {
            FORBIDDEN
        } else {
            NEW_MANIFEST
        },
    );
    if own < folder.costs[same] { (FORMATS[other], own) } else { (outer, folder.costs[same]) }
}

/// `#imports` and a package's own name are looked up in the nearest manifest.
pub(super) fn uses_package_scope(plan: &Plan<'_>, module: &Module) -> bool {
    let name = plan.graph.package(module.scope).manifest.text("name");
    let mut specifiers = module
        .sites()
        .filter(|(.., target)| target.module().is_some())
        .filter_map(|(_, site, _)| site.specifier.fixed());
    module
        .facts
        .sites
        .iter()
        .any(|site| site.specifier.fixed().is_some_and(|it| it.starts_with('#')))
        || specifiers.any(|specifier| Some(package_name(specifier)) == name)
}

pub(super) fn renamed(path: &RelPath, format: Format) -> RelPath {
    let prefix = if format == Format::Module { 'm' } else { 'c' };
    path.with_extension(&format!("{prefix}{}", path.extension()))
}
