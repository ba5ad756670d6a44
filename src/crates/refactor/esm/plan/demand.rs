//! What is done with each module's exports, by its importers and by theirs.
//!
//! ```js
//! const { parse } = require('./a');   // wants the name `parse`
//! register(require('./b'));           // needs the object, and may change it
//! ```

use std::cell::LazyCell;

use oxc_index::IndexVec;
use regraft_js::facts::{Form, Pattern, Site, SiteId, SiteKind};
use regraft_js::graph::ModuleId;
use rustc_hash::{FxHashMap, FxHashSet};
use swc_atoms::Atom;

use super::Plan;
use super::loads::Load;
use crate::esm::constraints::Constraint;
use crate::esm::conventions;

/// What the users of a module need from it.
#[derive(Clone, Default)]
pub struct Demand {
    /// The exports as one value: `use(require('./a'))`.
    pub object: bool,
    /// The object goes where it could be changed.
    pub changed: bool,
    /// Some file is seen to change it, and does not just have the chance.
    pub written: bool,
    /// It is required by a file that needs more than some names.
    pub required: bool,
    /// It may be required by code that cannot be seen.
    pub required_from_outside: bool,
    /// The namespace has to do for such code, so it has each property as a name.
    pub needs_every_name: bool,
    /// Names that `require` reads.
    pub required_names: Vec<Atom>,
    /// Names that converted files read.
    pub read_names: Vec<Atom>,
    /// Those among them that could be named imports.
    pub wanted_names: Vec<Atom>,
    /// Names that are imported already.
    pub imported_names: Vec<Atom>,
    /// Every name that `import` could see before has to stay.
    pub all_names: bool,
    /// It is loaded by `await import()`, which would call an export named `then`.
    pub awaited: bool,
    /// The functions whose `.name` is read.
    pub anonymous: Vec<Atom>,
    /// The functions that are called with no `this`.
    pub called_plainly: Vec<Atom>,
}

impl Demand {
    /// What is `required` of a forwarding module, that module answers itself.
    fn inherit(&mut self, passed: &Self) {
        self.object |= passed.object;
        self.changed |= passed.changed;
        self.written |= passed.written;
        self.all_names |= passed.all_names;
        self.awaited |= passed.awaited;
        self.read_names.extend_from_slice(&passed.read_names);
        self.wanted_names.extend_from_slice(&passed.wanted_names);
        self.imported_names.extend_from_slice(&passed.imported_names);
        self.anonymous.extend_from_slice(&passed.anonymous);
        self.called_plainly.extend_from_slice(&passed.called_plainly);
    }

    /// Keeps a long chain of forwarding modules from piling up the same names.
    pub fn without_repeats(mut self) -> Self {
        for names in [
            &mut self.read_names,
            &mut self.wanted_names,
            &mut self.imported_names,
            &mut self.anonymous,
            &mut self.called_plainly,
        ] {
            let mut seen = FxHashSet::default();
            names.retain(|name| seen.insert(name.clone()));
        }
        self
    }
}

impl Plan<'_> {
    /// The demand on a module or, without `is_own`, the part of it that
    /// `module.exports = require('./next')` passes on to its target.
    pub(super) fn gather(
        &self,
        id: ModuleId,
        is_own: bool,
        forwards: &IndexVec<ModuleId, Option<SiteId>>,
        passed_on: &FxHashMap<ModuleId, Demand>,
    ) -> Demand {
        let mut demand = Demand::default();
        let module = self.graph.module(id);
        let has_exports = !module.facts.exports.references.is_empty()
            || module.facts.exports.assignment.is_some();
        let is_open =
            self.has(id, Constraint::Public) && (has_exports || self.has(id, Constraint::Entry));
        let is_required = has_exports
            && (self.has(id, Constraint::RequiredUnseen) || (is_open && !self.survey.esm_only));
        demand.object |= is_open || is_required;
        // A tool takes its configuration as one value.
        let is_config = conventions::is_config(self.survey.path_in_package(id));
        demand.all_names |= is_open || (self.has(id, Constraint::RequiredUnseen) && !is_config);
        demand.object |= has_exports && self.has(id, Constraint::DefaultImported);
        demand.all_names |= self.has(id, Constraint::NamesImported);
        demand.required_from_outside = is_required && is_own;
        if self.has(id, Constraint::OneObject) {
            (demand.object, demand.changed) = (true, true);
        }
        let is_whole = |&&(from, site): &&(ModuleId, SiteId)| {
            let site = self.graph.site(from, site);
            site.member.is_none() && site.usage.whole
        };
        let need_whole: LazyCell<FxHashSet<_>, _> = LazyCell::new(|| {
            module.referrers.iter().filter(is_whole).map(|(from, _)| *from).collect()
        });
        for &(from, site_id) in &module.referrers {
            if forwards[from] == Some(site_id) {
                passed_on.get(&from).into_iter().for_each(|passed| demand.inherit(passed));
                continue;
            }
            let site = self.graph.site(from, site_id);
            let usage = &site.usage;
            demand.changed |= usage.written || usage.escapes;
            demand.written |= usage.written;
            demand.anonymous.extend_from_slice(&usage.function_names);
            demand.called_plainly.extend_from_slice(&usage.plain_calls);
            if self.requires(from, site_id) {
                demand.required |= is_own && (usage.whole || site.import().is_some());
                demand.object |= usage.whole || !is_own;
                demand.required_names.extend_from_slice(if is_own { &usage.names } else { &[] });
            } else if let Some(import) = site.import() {
                let is_whole = import.namespace.is_some() || import.exports_all;
                demand.object |= import.default.is_some()
                    || is_whole
                    || import.names.iter().any(|name| name.name == "default");
                demand.all_names |= is_whole;
                demand.imported_names.extend(
                    import
                        .names
                        .iter()
                        .filter(|name| {
                            name.used_as_value || !self.graph.module(from).language.is_typescript()
                        })
                        .map(|name| name.name.clone()),
                );
            } else if site.kind == SiteKind::DynamicImport {
                (demand.object, demand.all_names) = (true, true);
            } else if matches!(site.kind, SiteKind::Require | SiteKind::Listed) {
                demand.object |= usage.whole;
                demand.awaited |= matches!(self.load(from, site_id), Load::Awaited(_));
                demand.read_names.extend_from_slice(&usage.names);
                demand.wanted_names.extend_from_slice(
                    if takes_names(site, || need_whole.contains(&from)) {
                        &usage.names
                    } else {
                        &[]
                    },
                );
            }
        }
        demand
    }
}

/// Whether the site picks names out at once, and does not keep the object.
fn takes_names(site: &Site, file_needs_whole: impl Fn() -> bool) -> bool {
    match &site.form {
        Form::Declarator { pattern: Pattern::Names { .. }, .. } => true,
        Form::Inline { .. } if file_needs_whole() => false,
        _ => {
            site.member.as_ref().is_some_and(|member| !member.is_method_call && !member.is_written)
        }
    }
}
