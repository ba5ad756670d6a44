//! Grants every file its wishes with few edits: a setting changes where it is written, and the files
//! for which that is wrong, or not enough, get an override.
//!
//! ```js
//! export default [
//!   { languageOptions: { sourceType: 'module' } },                         // was 'commonjs'
//!   { files: ['**/*.cjs'], languageOptions: { sourceType: 'commonjs' } },  // is new
//! ];
//! ```

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use regraft_base::edit::RelPath;
use regraft_js::config::Editor;
use regraft_js::graph::ModuleId;
use regraft_js::project::PackageId;
use regraft_js::tools::lint::{Dialect, Key, LayerId, Linter, Linters, Patterns, Place, Settings};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value as Json, json};

use super::syntax::EDITIONS;
use super::wishes::{self, Wish};
use super::{Linted, globs, typescript};
use crate::esm::construct::Construct;
use crate::esm::follow_up::FollowUp;
use crate::esm::plan::Plan;
use crate::esm::plan::require_view::RequireView;

/// A new key goes after the last of these.
const NEIGHBOURS: [&str; 5] = ["root", "env", "extends", "parser", "ecmaVersion"];

/// The values that layers get, each with the number of files that it serves.
type Changes = BTreeMap<(LayerId, Key), (Json, usize)>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// It converts, or is the new module that stands in for a file that cannot.
    Converted,
    /// TypeScript that converts. It had `import` and `export` already.
    Typed,
    Kept,
    /// The new `.cjs` file that requires a converted entry.
    ThinEntry,
}

impl Role {
    fn converts(self) -> bool {
        matches!(self, Self::Converted | Self::Typed)
    }
}

/// One file under one linter, before the migration and after it.
struct File<'a> {
    id: ModuleId,
    role: Role,
    path: RelPath,
    linter: &'a Linter,
    before: Arc<Settings>,
    after: Arc<Settings>,
    /// By its new name, the linter would pass it over.
    drops_out: bool,
    /// It now has a default import in place of names.
    takes_whole_package: bool,
}

/// A new last layer.
struct Override<'a> {
    linter: &'a Linter,
    role: Role,
    /// It allows what only these files may do.
    is_exclusive: bool,
    values: BTreeMap<Key, Json>,
    files: BTreeSet<&'a RelPath>,
}

struct Solver<'a> {
    plan: &'a Plan<'a>,
    linters: &'a Linters,
    files: Vec<File<'a>>,
    /// The `ecmaVersion` that the converted files of each package need. Some rules parse what a file
    /// imports with that file's settings, so all get the same.
    editions: FxHashMap<PackageId, u32>,
}

pub fn edit(out: &mut FollowUp<'_>) {
    let linters = &out.plan.survey.linters;
    globs::follow_renames(out);
    if linters.is_empty() {
        return;
    }
    let mut solver = Solver::new(out);
    let changes = solver.change_in_place();
    let overrides: Vec<_> = solver.overrides().iter().filter_map(|it| solver.write(it)).collect();
    for ((layer, key), (value, _)) in changes {
        let Some((place, dialect)) = &linters.layers[layer].place else { continue };
        let path = key.path(*dialect);
        out.edit(&place.config, |editor| editor.set(&place.value, &path, value, &NEIGHBOURS));
    }
    for (place, path, layer) in overrides {
        out.edit(&place.config, |editor| editor.push(&place.value, path, layer));
    }
}

/// The files that a module ends up as.
fn results(plan: &Plan<'_>, id: ModuleId) -> Vec<(Role, RelPath)> {
    let (module, path) = (plan.graph.module(id), plan.layout.paths[id].clone());
    if plan.layout.stand_ins.contains(&id) {
        vec![(Role::Kept, path), (Role::Converted, module.path.clone())]
    } else if !plan.converts(id) {
        vec![(Role::Kept, path)]
    } else {
        let role = if module.language.is_typescript() { Role::Typed } else { Role::Converted };
        let thin =
            (plan.shape(id).require_view == RequireView::ThinEntry).then(|| plan.thin_entry(id));
        [(role, path)].into_iter().chain(thin.flatten().map(|it| (Role::ThinEntry, it))).collect()
    }
}

fn editions(out: &FollowUp<'_>) -> FxHashMap<PackageId, u32> {
    let mut editions = FxHashMap::default();
    for (id, module) in out.plan.survey.modules() {
        let is_used = |construct| {
            out.constructs[id].contains(&construct)
                || (construct == Construct::StringExportName
                    && out.plan.layout.stand_ins.contains(&id))
        };
        let edition = editions.entry(module.package).or_insert(2015);
        *edition =
            EDITIONS.iter().filter(|it| is_used(it.0)).fold(*edition, |most, it| most.max(it.1));
    }
    editions
}

impl<'a> Solver<'a> {
    fn new(out: &FollowUp<'a>) -> Self {
        let (plan, linters) = (out.plan, &out.plan.survey.linters);
        let mut files = Vec::new();
        for (id, module) in plan.survey.modules() {
            for (linter, before) in linters.of(&module.path) {
                if linter.layers.is_empty()
                    || !globs::is_reached(plan.survey, linter, &before, &module.path)
                {
                    continue;
                }
                let scope =
                    plan.graph.package(plan.graph.scope_of(&linter.folder.child("index.js")));
                let format = out.new_format(&scope.folder).unwrap_or(scope.manifest.format());
                for (role, path) in results(plan, id) {
                    // The project's own globs follow a rename.
                    let is_followed = |it: &Patterns| it.is_own() && role != Role::ThinEntry;
                    let matches = |it: &Patterns| {
                        it.matches(&path) || (is_followed(it) && it.matches(&module.path))
                    };
                    let after = linters.settings(linters.layers_for(linter, format, matches));
                    let drops_out = !globs::is_reached(plan.survey, linter, &after, &path);
                    files.push(File {
                        id,
                        role,
                        path,
                        linter,
                        before: before.clone(),
                        after,
                        drops_out,
                        takes_whole_package: role == Role::Typed
                            && out.constructs[id].contains(&Construct::AmbiguousDefault),
                    });
                }
            }
        }
        Self { plan, linters, files, editions: editions(out) }
    }

    fn wishes(&self, file: &File<'_>, settings: &Settings) -> Vec<Wish> {
        let (plan, linted) = (self.plan, Linted { id: file.id, linter: file.linter, settings });
        let edition = self.editions[&plan.graph.module(file.id).package];
        let mut wishes = match file.role {
            Role::Converted => wishes::of_converted(plan, linted, &file.before, edition),
            Role::Typed => typescript::wishes(plan.survey, linted),
            Role::Kept => wishes::of_kept(plan, linted, &file.before, edition),
            Role::ThinEntry => {
                [wishes::of_script(linted, &file.before), wishes::of_specifiers(settings)].concat()
            }
        };
        wishes.extend(wishes::of_raised_edition(&file.before, settings));
        wishes
    }

    fn change_in_place(&mut self) -> Changes {
        let (mut changes, original) = (Changes::new(), self.settled(&Changes::new()));
        self.add_changes(&original, &mut changes);
        // One change may call for another.
        self.add_changes(&self.settled(&changes), &mut changes);
        // A change is not worth more exceptions than it serves files. `.cjs` is a single exception.
        let mut harmed: BTreeMap<(LayerId, Key), usize> = BTreeMap::new();
        for (file, settings) in self.files.iter().zip(self.settled(&changes)) {
            if file.role.converts() || file.path.extension() == "cjs" {
                continue;
            }
            for (key, _) in self.wishes(file, &settings) {
                settings
                    .layer_of(&key)
                    .inspect(|layer| *harmed.entry((*layer, key)).or_default() += 1);
            }
        }
        changes.retain(|change, (_, served)| harmed.get(change).is_none_or(|it| it <= served));
        for (settings, file) in self.settled(&changes).into_iter().zip(&mut self.files) {
            file.after = settings;
        }
        changes
    }

    fn add_changes(&self, current: &[Arc<Settings>], changes: &mut Changes) {
        let mut editable = FxHashMap::default();
        // What tsc checks for TypeScript, the linter has to go on checking for other files.
        let untyped = self.files.iter().filter(|it| !self.is_typescript(it));
        let shared: FxHashSet<_> = untyped.flat_map(|it| &it.after.layers).collect();
        for (file, settings) in self.files.iter().zip(current).filter(|it| it.0.role.converts()) {
            for (key, value) in self.wishes(file, settings) {
                let is_fit = |layer: &LayerId| file.role != Role::Typed || !shared.contains(layer);
                let Some(layer) = self.home_of(&key, settings).filter(is_fit) else { continue };
                let can_set = || self.can_set(layer, &key, &value);
                if *editable.entry((layer, key.clone())).or_insert_with(can_set) {
                    changes.entry((layer, key)).or_insert((value, 0)).1 += 1;
                }
            }
        }
    }

    fn is_typescript(&self, file: &File<'_>) -> bool {
        self.plan.graph.module(file.id).language.is_typescript()
    }

    /// Each file's settings with these changes.
    fn settled(&self, changes: &Changes) -> Vec<Arc<Settings>> {
        let mut layers = self.linters.layers.clone();
        for ((layer, key), (value, _)) in changes {
            layers[*layer].values.push((key.clone(), value.clone()));
        }
        let mut known = FxHashMap::default();
        let settle = |file: &File<'_>| {
            let entry = known.entry(file.after.layers.clone());
            entry.or_insert_with_key(|ids| Arc::new(Settings::of(ids, &layers))).clone()
        };
        self.files.iter().map(settle).collect()
    }

    /// The project's own layer in which a reader would look for `key`, and where it would count.
    fn home_of(&self, key: &Key, settings: &Settings) -> Option<LayerId> {
        let layers = &self.linters.layers;
        let position =
            |key: &Key| settings.layers.iter().position(|it| Some(*it) == settings.layer_of(key));
        let last_word = position(key).max(wishes::twin_of(key).and_then(|twin| position(&twin)));
        let later = &settings.layers[last_word.unwrap_or(0)..];
        let own = || {
            later
                .iter()
                .filter(|id| !layers[**id].is_doubtful)
                .filter_map(|id| Some((id, layers[*id].place.as_ref()?)))
        };
        let has_section = |(place, dialect): &(Place, Dialect)| {
            key.path(*dialect)
                .first()
                .is_some_and(|section| place.value.get(section).found().is_some())
        };
        let is_general = |id: &LayerId| layers[*id].files.is_empty();
        let (_, (home, _)) = own()
            .next()
            .filter(|(id, _)| last_word.is_some() && **id == later[0])
            .or_else(|| {
                own().find(|(id, it)| has_section(it) && (it.1 == Dialect::Flat || is_general(id)))
            })
            .or_else(|| own().find(|(id, it)| it.1 == Dialect::Legacy && is_general(id)))?;
        // What an object extends has its place too, and the object itself comes last.
        own().rfind(|(_, (place, _))| place.is(home)).map(|(id, _)| *id)
    }

    fn can_set(&self, layer: LayerId, key: &Key, value: &Json) -> bool {
        self.linters.layers[layer].place.as_ref().is_some_and(|(place, dialect)| {
            let path = key.path(*dialect);
            !path.is_empty()
                && Editor::new(&place.config).set(&place.value, &path, value.clone(), &[]).is_ok()
        })
    }

    fn overrides(&self) -> Vec<Override<'_>> {
        let mut overrides: Vec<Override<'_>> = Vec::new();
        for file @ File { linter, role, .. } in &self.files {
            let linted = Linted { id: file.id, linter, settings: &file.after };
            let mut own = Vec::from_iter(wishes::of_renamed(self.plan, linted));
            if file.takes_whole_package {
                own.extend(typescript::of_default_imports(linted));
            }
            if *role == Role::Typed {
                own.extend(typescript::of_passed_on_names(self.plan, linted));
            }
            let is_exclusive = !own.is_empty();
            let values: Vec<_> = self.wishes(file, &file.after).into_iter().chain(own).collect();
            if values.is_empty() && !file.drops_out {
                continue;
            }
            let suits = |it: &Override<'_>| {
                std::ptr::eq(it.linter, *linter)
                    && (it.role, it.is_exclusive) == (*role, is_exclusive)
                    && values
                        .iter()
                        .all(|(key, value)| it.values.get(key).is_none_or(|it| it == value))
            };
            let index = overrides.iter().position(suits).unwrap_or_else(|| {
                let (values, files) = Default::default();
                overrides.push(Override { linter, role: *role, is_exclusive, values, files });
                overrides.len() - 1
            });
            overrides[index].values.extend(values);
            overrides[index].files.insert(&file.path);
        }
        overrides
    }

    /// The files that the override must not match.
    fn outsiders<'s>(&'s self, new: &Override<'s>) -> Vec<&'s RelPath> {
        let (plan, linter) = (self.plan, new.linter);
        let is_indifferent = |file: &File<'_>| {
            let is_harmless = |(key, value): (&Key, &Json)| match key {
                Key::Rule(_) if file.after.get(key) == Some(value) => true,
                Key::Rule(_) if new.role.converts() => file.after.enables(key),
                Key::Rule(_) => file.role == Role::Kept && file.before.get(key) == Some(value),
                _ => true,
            };
            let is_module =
                file.role.converts() || (file.role == Role::Kept && plan.ends_as_esm(file.id));
            !new.is_exclusive
                && (new.role == Role::Typed || is_module == (new.role == Role::Converted))
                && new.values.iter().all(is_harmless)
        };
        let linted: Vec<_> =
            self.files.iter().filter(|it| std::ptr::eq(it.linter, linter)).collect();
        let is_passed_over = |id: &ModuleId| {
            linted.binary_search_by_key(id, |it| it.id).is_err()
                && !linter.ignores.iter().any(|it| it.matches(&plan.graph.module(*id).path))
        };
        let passed_over = plan.graph.inside(&linter.folder).filter(is_passed_over);
        let others =
            linted.iter().filter(|it| !new.files.contains(&it.path) && !is_indifferent(it));
        others.map(|it| &it.path).chain(passed_over.map(|id| &plan.layout.paths[id])).collect()
    }

    /// Where the override goes, and what it says.
    fn write<'s>(
        &'s self,
        new: &Override<'s>,
    ) -> Option<(&'s Place, &'static [&'static str], Json)> {
        let (linter, place) = (new.linter, new.linter.overrides.as_ref()?);
        let files =
            globs::covering(linter, new.files.iter().copied(), self.outsiders(new).into_iter());
        let mut layer = json!({ "files": files });
        let only_reaches = new.values.is_empty().then_some((&Key::NodeEnv, &Json::Bool(true)));
        for (key, value) in new.values.iter().chain(only_reaches) {
            let path = key.path(linter.dialect);
            if !path.is_empty() {
                *path.iter().fold(&mut layer, |object, name| &mut object[*name]) = value.clone();
            }
        }
        Some((place, if linter.dialect == Dialect::Flat { &[] } else { &["overrides"] }, layer))
    }
}
