//! What is done with each module's exports, by its importers and by theirs.

use std::cell::LazyCell;

use oxc_index::IndexVec;
use regraft_js::modules::ModuleId;
use regraft_js::modules::facts::{Form, Pattern, Site, SiteId, SiteKind};
use rustc_hash::{FxHashMap, FxHashSet};
use swc_atoms::Atom;

use super::Plan;
use super::loads::Load;

/// What the users of a module need from it.
#[derive(Clone, Default)]
pub struct Demand {
    pub object: bool,
    pub changed: bool,
    /// Some file is seen to change it, and does not just have the chance.
    pub written: bool,
    /// It is required by code that needs more than some names.
    pub required: bool,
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
    pub awaited: bool,
    pub anonymous: Vec<Atom>,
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

    /// Or each link of a chain would carry the uses of all before it.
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
    /// Unless it `is_own`, the part that a forwarding module passes on to its target.
    pub(super) fn gather(
        &self,
        id: ModuleId,
        is_own: bool,
        forwards: &IndexVec<ModuleId, Option<SiteId>>,
        passed_on: &FxHashMap<ModuleId, Demand>,
    ) -> Demand {
        let mut demand = Demand::default();
        let (module, role) = (self.graph.module(id), self.survey.role(id));
        let has_exports = !module.facts.exports.references.is_empty()
            || module.facts.exports.assignment.is_some();
        let is_open = role.public && (has_exports || role.is_entry);
        let is_required =
            has_exports && (role.required_blindly || (is_open && !self.survey.esm_only));
        demand.object |= is_open || is_required;
        demand.all_names |= is_open || role.required_blindly;
        demand.required |= is_required && is_own;
        if role.mocked
            || (self.survey.role(id).runs_under_jest
                && module.path.parent().file_name() == "__mocks__")
        {
            self.gather_mocks(id, &mut demand);
        }
        let is_whole = |&&(from, site): &&(ModuleId, SiteId)| {
            let site = self.graph.module(from).site(site).0;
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
            let site = self.graph.module(from).site(site_id).0;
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
            } else if site.kind == SiteKind::Require {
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

    /// Unless every factory gives all the names that are read, the mock has to be one object.
    fn gather_mocks(&self, id: ModuleId, demand: &mut Demand) {
        let module = self.graph.module(id);
        let sites =
            || module.referrers.iter().map(|(from, site)| self.graph.module(*from).site(*site).0);
        let is_covered = |keys: &[Atom]| {
            sites().all(|site| site.usage.names.iter().all(|name| keys.contains(name)))
        };
        let has_gaps = sites().any(|site| {
            matches!(&site.kind, SiteKind::Mock(call) if call.factory.as_ref().is_some_and(|factory| !factory.keys.as_deref().is_some_and(is_covered)))
        });
        if has_gaps || !self.survey.role(id).mocked || self.survey.manual_mock(id).is_some() {
            (demand.object, demand.changed) = (true, true);
        }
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
