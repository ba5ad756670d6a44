//! The ladder for a `require`: the highest rung that keeps behaviour.
//!
//! ```js
//! const a = require('./a');          // import a from './a.js';
//! if (x) require('./b');             // if (x) await import('./b.js');
//! function f() { require('./c'); }   // left, through createRequire
//! ```

use oxc_index::{IndexVec, index_vec};
use regraft_base::edit::{Code, Level};
use regraft_js::facts::{Form, LOAD, Site, SiteId, SiteKind};
use regraft_js::graph::{Module, ModuleId, Target};
use regraft_js::syntax::Language;

use super::Plan;
use super::links::Link;
use super::order::Timeline;
use crate::esm::constraints::{Constraint, SiteConstraint};
use crate::esm::construct::Construct;
use crate::esm::findings::Remark;

pub const LAZY_REQUIRE: Code = Code {
    name: "lazy-require",
    level: Level::Left,
    meaning: "It may not run, and loading its target has effects, may fail, or closes a cycle",
    next_step: "Import it at the top if loading it early is fine, or use await import().",
};

pub const LOAD_ORDER: Code = Code {
    name: "load-order",
    level: Level::Left,
    meaning: "It would run before code that it may depend on or affect. The reason names the line \
              and what they share",
    next_step: "Move the code that must run first into a module, and import that first.",
};

#[derive(Clone, Debug)]
pub enum Load {
    /// Nothing to decide: it is not a `require`, or its file stays CommonJS.
    AsIs,
    Static(Link),
    Awaited(Link),
    /// A JSON file, which is read and parsed where the call was.
    Read,
    Bridged(Remark),
    /// No rung will do, so the file has to stay.
    Impossible(Remark),
}

impl Load {
    pub fn link(&self) -> Option<&Link> {
        match self {
            Self::Static(link) | Self::Awaited(link) => Some(link),
            _ => None,
        }
    }
}

impl Plan<'_> {
    pub(super) fn decide_loads(&self, id: ModuleId) -> IndexVec<SiteId, Load> {
        if self.revisits.contains_key(&id) {
            return self.decide_revisit(id);
        }
        if !self.converts(id) {
            return IndexVec::new();
        }
        let module = self.graph.module(id);
        let mut loads = index_vec![Load::AsIs; module.facts.sites.len()];
        let mut timeline = Timeline::new(self, id);
        let is_lazy =
            |index, site: &Site| site.routine != LOAD && module.facts.folder_loop(index).is_none();
        let written = || module.sites().filter(|(_, site, _)| site.kind != SiteKind::Listed);
        // What loads on the way down the file decides what a function's `require` would add.
        for lazy in [false, true] {
            for (index, site, target) in
                written().filter(|(index, site, _)| is_lazy(*index, site) == lazy)
            {
                if self.survey.is_reload(id, site.range) {
                    continue;
                }
                let load = match &site.kind {
                    SiteKind::Require if self.has(id, Constraint::OnlyCompiled) => Load::AsIs,
                    SiteKind::Require if module.language.is_typescript() => {
                        self.decide_typed_require(id, index, &mut timeline)
                    }
                    SiteKind::Require if let Some(each) = module.facts.folder_loop(index) => {
                        self.decide_folder_loop(id, each, &mut timeline, &mut loads)
                    }
                    SiteKind::Require => self.decide_require(id, index, target, &mut timeline),
                    SiteKind::SetUp { package, .. }
                        if matches!(loads[*package], Load::Static(_)) =>
                    {
                        self.decide_set_up(id, index, *package, &mut timeline)
                    }
                    SiteKind::Import(_) | SiteKind::ImportEquals(_) => {
                        self.decide_import(id, index, &mut timeline)
                    }
                    SiteKind::DynamicImport | SiteKind::TypeImport
                        if let Some(load) = self.decide_import_call(id, index) =>
                    {
                        load
                    }
                    SiteKind::DynamicImport => self.decide_dynamic_import(id, site, target),
                    _ => Load::AsIs,
                };
                if !lazy && site.is_needed_at_runtime() {
                    timeline.record(site, target, &load);
                }
                loads[index] = match load {
                    Load::Bridged(remark) if is_bundled(module) => Load::Impossible(Remark {
                        reason: format!("{} A bundler has no `createRequire`.", remark.reason)
                            .into(),
                        ..remark
                    }),
                    Load::Bridged(remark)
                        if let Some(why) =
                            self.constraints.objection_to(id, Construct::CreateRequire) =>
                    {
                        let reason =
                            format!("{} It cannot use `createRequire`: {why}.", remark.reason);
                        Load::Impossible(Remark { reason: reason.into(), ..remark })
                    }
                    load => load,
                };
            }
        }
        loads
    }

    /// As an import, `dotenv.config()` no longer stands in the way of the imports below it.
    fn decide_set_up(
        &self,
        id: ModuleId,
        site_id: SiteId,
        package: SiteId,
        timeline: &mut Timeline<'_>,
    ) -> Load {
        let module = self.graph.module(id);
        let (site, target) = module.site(site_id);
        let is_in_the_way = module.load_sites().any(|(later, _, _)| later > site_id);
        let is_free = !module.is_compiled()
            && !self.constraints.is_patched(&module.targets[package])
            && self.constraints.on_site(id, site_id, SiteConstraint::InPlace).is_none();
        match self.link(id, site_id, target) {
            Ok(link) if is_in_the_way && is_free && timeline.obstacle(site, target).is_none() => {
                timeline.skip(site.range);
                Load::Static(link)
            }
            _ => Load::AsIs,
        }
    }

    pub(super) fn decide_require(
        &self,
        id: ModuleId,
        site_id: SiteId,
        target: &Target,
        timeline: &mut Timeline<'_>,
    ) -> Load {
        let site = self.graph.site(id, site_id);
        let remark = |code, reason: &str| Remark::new(code, site.range.start, reason);
        if self.reads_json(id, site_id) {
            return Load::Read;
        }
        let link = match self.link(id, site_id, target) {
            Ok(link) => link,
            Err(remark) => return Load::Bridged(remark),
        };
        let is_certain = site.routine == LOAD && !site.conditional;
        let obstacle = if let Some(why) =
            self.constraints.on_site(id, site_id, SiteConstraint::InPlace)
        {
            if site.routine == LOAD && site.can_await && self.can_use(id, Construct::TopLevelAwait)
            {
                return Load::Awaited(link);
            }
            Some(why.clone())
        } else if is_certain {
            timeline.obstacle(site, target).map(|reason| remark(&LOAD_ORDER, &reason))
        } else {
            let has_purpose = site.usage.is_used()
                || matches!(site.form, Form::Declarator { .. } | Form::Statement(_));
            let reason = if site.routine == LOAD {
                "It may not run, and loading has effects or may fail."
            } else {
                "It runs on demand, and loading has effects or may fail."
            };
            (!has_purpose || !timeline.can_load_early(site, target))
                .then(|| remark(&LAZY_REQUIRE, reason))
        };
        match obstacle {
            None => Load::Static(link),
            Some(_) if self.runner_waits(id, site_id) => Load::Awaited(link),
            Some(_) if self.can_await(id, site, target, timeline) => Load::Awaited(link),
            Some(why) => Load::Bridged(why),
        }
    }

    fn runner_waits(&self, id: ModuleId, site: SiteId) -> bool {
        let is_top_level = self.graph.site(id, site).routine == LOAD;
        let needs = if is_top_level { Construct::TopLevelAwait } else { Construct::DynamicImport };
        self.constraints.on_site(id, site, SiteConstraint::MayWait).is_some()
            && self.can_use(id, needs)
    }
}

/// It only runs after a compiler or bundler has been through it.
pub fn is_bundled(module: &Module) -> bool {
    !module.language.is_typescript()
        && (module.facts.has_jsx || module.facts.has_module_syntax)
        && module.language != Language::Flow
}
