//! Whether an import that has lost its last name is still needed, for what loading its module does.
//!
//! ```js
//! globalThis.fetch = polyfill;             // outward: every importer may count on it
//! export default model('User', schema);    // inward: it is enough that something loads it
//! ```

use std::collections::BTreeSet;
use std::sync::{Arc, PoisonError};

use regraft_base::edit::RelPath;
use regraft_js::components::is_component;
use regraft_js::module::{Import, ImportForm, Module, Nature, Statement, StatementKind};
use regraft_js::project::{is_relative, package_name};
use regraft_js::symbols::index::Request;
use regraft_js::syntax::names::words;

use super::Drafts;
use crate::esm::conventions::is_test_or_fixture;

/// A package with one of these in its name does something when it is loaded, whatever it exports.
const LOADED_FOR_EFFECT: [&str; 9] = [
    "core-js",
    "dotenv",
    "polyfill",
    "reflect-metadata",
    "register",
    "shim",
    "should",
    "source-map-support",
    "zone.js",
];
const STYLES: [&str; 4] = [".css", ".less", ".sass", ".scss"];

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Effect {
    #[default]
    None,
    Inward,
    Outward,
}

/// What happens when one file is loaded.
#[derive(Default)]
pub struct Loading {
    effect: Effect,
    /// The own files that are loaded first.
    pub targets: Vec<RelPath>,
    /// Those of them that it has a use for.
    needed: Vec<RelPath>,
}

fn is_package_with_effect(specifier: &str) -> bool {
    let name = package_name(specifier);
    let mut parts = name.split(['-', '/']).chain(specifier.split('/').skip(1)).chain([name]);
    !is_relative(specifier) && (name == "colors" || parts.any(|it| LOADED_FOR_EFFECT.contains(&it)))
}

fn effect_of(module: &Module, statement: &Statement) -> Effect {
    let is_own = |name: &str| module.declares(&name.into()) && module.binding(name).is_none();
    let subject = words(statement.range.of(&module.text)).next().unwrap_or_default();
    match statement.kind {
        // A component's script runs for each instance.
        _ if statement.nature < Nature::Acts || is_component(&module.path) => Effect::None,
        StatementKind::Import => Effect::None,
        StatementKind::Other if !is_own(subject) => Effect::Outward,
        _ => Effect::Inward,
    }
}

impl Drafts<'_> {
    pub fn loading(&self, path: &RelPath) -> Arc<Loading> {
        let known = || self.loadings.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(loading) = known().get(path) {
            return loading.clone();
        }
        let loading = Arc::new(match self.module(path) {
            Ok(module) => self.read_loading(&module),
            Err(_) if self.files.id(path).is_some() => {
                Loading { effect: Effect::Outward, ..Loading::default() }
            }
            Err(_) => Loading::default(),
        });
        known().insert(path.clone(), loading.clone());
        loading
    }

    fn read_loading(&self, module: &Module) -> Loading {
        let (used, loaded) =
            (module.used_names(), module.imports.iter().filter(|it| module.loads(it)));
        let of_import = |import: &Import| match import.is_bare() {
            true if STYLES.iter().any(|it| import.specifier.ends_with(it)) => Effect::Inward,
            true => Effect::Outward,
            false => Effect::None,
        };
        let effects = module
            .statements
            .iter()
            .map(|it| effect_of(module, it))
            .chain(loaded.clone().map(of_import));
        let has_use = |import: &&Import| {
            import.is_bare()
                || import.form == ImportForm::Reexport
                || import.bindings.iter().any(|it| used.contains(&it.local))
        };
        let target = |import: &Import| self.target(&module.path, &import.specifier);
        // `app.use(require('./routes'))` loads it too.
        let runs = |request: &&Request| {
            let mut running = module
                .statements
                .iter()
                .filter(|it| it.kind != StatementKind::Import && it.nature == Nature::Acts);
            module.is_commonjs() && running.any(|it| it.range.contains(request.range))
        };
        let inline = module
            .index
            .requests
            .iter()
            .filter(runs)
            .filter_map(|it| self.target(&module.path, &it.specifier));
        Loading {
            effect: effects.max().unwrap_or_default(),
            targets: loaded.clone().filter_map(target).chain(inline.clone()).collect(),
            needed: loaded.filter(has_use).filter_map(target).chain(inline).collect(),
        }
    }

    /// `starts`, and all that they load by way of files for which `goes_on` holds.
    fn closure(
        &self,
        starts: impl IntoIterator<Item = RelPath>,
        goes_on: impl Fn(&RelPath) -> bool,
    ) -> BTreeSet<RelPath> {
        let (mut all, mut fresh) = (BTreeSet::new(), Vec::from_iter(starts));
        while let Some(path) = fresh.pop() {
            if !all.contains(&path) && goes_on(&path) {
                fresh.extend_from_slice(&self.loading(&path).targets);
                all.insert(path);
            }
        }
        all
    }

    /// Whether loading it, with all that it loads, changes something that other code may read.
    pub fn has_outward_effects(&self, from: &RelPath, specifier: &str) -> bool {
        match self.target(from, specifier) {
            Some(target) => self
                .closure([target], |_| true)
                .iter()
                .any(|it| self.loading(it).effect == Effect::Outward),
            None => is_package_with_effect(specifier),
        }
    }

    pub(super) fn is_needed_for_effects(&self, module: &Module, import: &Import) -> bool {
        let others =
            module.imports.iter().filter(|it| it.range != import.range && module.loads(it));
        let Some(target) = self.target(&module.path, &import.specifier) else {
            return is_package_with_effect(&import.specifier)
                && others.clone().all(|it| it.specifier != import.specifier);
        };
        let mut lost = self.closure([target.clone()], |it| *it != module.path);
        if lost.iter().all(|it| self.loading(it).effect == Effect::None) {
            return false;
        }
        let staying = others.filter_map(|it| self.target(&module.path, &it.specifier));
        lost = &lost - &self.closure(staying, |it| *it != module.path);
        let is_loaded_elsewhere = |path: &RelPath| {
            let importers = self.files.importers_of(path);
            let importers =
                importers.into_iter().map(|it| self.files.path(it)).chain(self.texts.keys());
            let mut others = importers
                .filter(|it| **it != module.path && !lost.contains(*it) && !is_test_or_fixture(it));
            others.any(|it| self.loading(it).needed.contains(path))
        };
        lost.contains(&target) && self.loading(&target).effect == Effect::Outward
            || self
                .closure([target], |it| lost.contains(it) && !is_loaded_elsewhere(it))
                .iter()
                .any(|it| self.loading(it).effect > Effect::None)
    }
}
