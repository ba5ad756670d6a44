//! The ladder for a `require`: the highest rung that keeps behaviour.
//!
//! ```js
//! const a = require('./a');          // import a from './a.js';
//! if (x) require('./b');             // if (x) await import('./b.js');
//! function f() { require('./c'); }   // left, through createRequire
//! ```

use oxc_index::{IndexVec, index_vec};
use regraft_js::modules::facts::{Form, LOAD, Site, SiteId, SiteKind};
use regraft_js::modules::{Module, ModuleId, Target};
use regraft_js::syntax::Language;

use super::Plan;
use super::links::{Link, Provider};
use super::order::Timeline;
use crate::esm::findings::{Code, Remark};
use crate::esm::target::Feature;

#[derive(Clone, Debug)]
pub enum Load {
    /// Nothing to decide: it is not a `require`, or its file stays CommonJS.
    AsIs,
    Static(Link),
    Awaited(Link),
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
        if !self.converts(id) {
            return IndexVec::new();
        }
        let module = self.graph.module(id);
        let mut loads = index_vec![Load::AsIs; module.facts.sites.len()];
        let mut timeline = Timeline::new(self, id);
        // What loads on the way down the file decides what a function's `require` would add.
        for lazy in [false, true] {
            for (index, site, target) in
                module.sites().filter(|(_, site, _)| (site.routine != LOAD) == lazy)
            {
                let load = match &site.kind {
                    SiteKind::Require => self.decide_require(id, site, target, &mut timeline),
                    SiteKind::Import(_) | SiteKind::ImportEquals(_) => {
                        self.decide_import(id, site, target, &mut timeline)
                    }
                    SiteKind::DynamicImport => self.decide_dynamic_import(id, site),
                    _ => Load::AsIs,
                };
                if !lazy && site.is_needed_at_runtime() {
                    timeline.record(site, target, &load);
                }
                loads[index] = match load {
                    Load::Bridged(remark) if is_bundled(module) => Load::Impossible(Remark {
                        reason: format!("{} A bundler has no `createRequire`.", remark.reason),
                        ..remark
                    }),
                    load => load,
                };
            }
        }
        loads
    }

    fn decide_require(
        &self,
        id: ModuleId,
        site: &Site,
        target: &Target,
        timeline: &mut Timeline<'_>,
    ) -> Load {
        let module = self.graph.module(id);
        let bridge =
            |code, reason: &str| Load::Bridged(Remark::new(code, site.range.start, reason));
        let link = match self.link(id, site, target) {
            Ok(link) => link,
            Err(remark) => return Load::Bridged(remark),
        };
        if module.language.is_typescript()
            && !matches!(link.provider, Provider::Builtin(_) | Provider::Own(_))
        {
            return bridge(
                Code::NeedsRequire,
                "It has the type `any`, where an import would need declarations.",
            );
        }
        let is_certain = site.routine == LOAD && !site.conditional;
        let obstacle = if timeline.has_mocks && self.waits_for_mocks(id, target) {
            if site.routine == LOAD && site.can_await {
                return Load::Awaited(link);
            }
            Some((Code::JestMock, "It has to load after the mocks are set.".to_owned()))
        } else if is_certain {
            timeline.obstacle(site, target).map(|reason| (Code::LoadOrder, reason))
        } else {
            let has_purpose = site.usage.is_used()
                || matches!(site.form, Form::Declarator { .. } | Form::Statement(_));
            let reason = if site.routine == LOAD {
                "It may not run, and loading has effects or may fail."
            } else {
                "It runs on demand, and loading has effects or may fail."
            };
            (!has_purpose || !timeline.can_load_early(site, target))
                .then(|| (Code::LazyRequire, reason.to_owned()))
        };
        match obstacle {
            None => Load::Static(link),
            Some(_) if self.can_await(id, site, target, timeline) => Load::Awaited(link),
            Some((code, reason)) => bridge(code, &reason),
        }
    }

    pub(super) fn can_await(
        &self,
        id: ModuleId,
        site: &Site,
        target: &Target,
        timeline: &mut Timeline<'_>,
    ) -> bool {
        let (module, role) = (self.graph.module(id), self.survey.role(id));
        // `import()` fails with other codes than `require` does.
        let tells_errors_apart = site.in_try && module.facts.traits.checks_not_found_code;
        // Importers would have to wait too, and a test runner may start without the rest of the file.
        let has_runner = role.is_test
            && (self.survey.toolchain(id).has_test_runner || module.facts.traits.registers_tests);
        let is_program =
            module.referrers.is_empty() && !(role.public || role.required_blindly || has_runner);
        let may_wait = if site.routine == LOAD {
            self.survey.target.has(Feature::TopLevelAwait)
        } else {
            module.facts.routine(site.routine).awaits_freely
        };
        let exports_then = target.module().is_some_and(|target| {
            self.graph.module(target).facts.exports.declared.iter().any(|name| name == "then")
        });
        site.can_await
            && is_program
            && may_wait
            && !tells_errors_apart
            && !exports_then
            && !is_bundled(module)
            && !timeline.has_pending_work(site, target)
    }

    /// In a Jest test, a static import would load before the mocks are there.
    fn waits_for_mocks(&self, id: ModuleId, target: &Target) -> bool {
        let module = self.graph.module(id);
        let mut mocks = module.sites().filter(|(_, site, _)| matches!(&site.kind, SiteKind::Mock(call) if !call.method.starts_with("require")));
        match target {
            Target::Builtin(_) | Target::Asset(_) => {
                mocks.any(|(.., mocked)| mocked.is_same(target))
            }
            Target::Foreign(file)
                if file.path.components().any(|part| part.as_os_str() == "@jest") =>
            {
                false
            }
            _ => mocks.next().is_some(),
        }
    }
}

/// It only runs after a compiler or bundler has been through it.
pub fn is_bundled(module: &Module) -> bool {
    !module.language.is_typescript()
        && (module.facts.has_jsx || module.facts.has_module_syntax)
        && module.language != Language::Flow
}
