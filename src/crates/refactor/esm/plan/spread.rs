//! How one file's staying CommonJS, or one site's staying a `require`, holds back others.

use regraft_js::modules::effects::Resources;
use regraft_js::modules::facts::{LOAD, SiteId, SiteKind, ValueKind};
use regraft_js::modules::{ModuleId, Target};

use super::Plan;
use super::loads::Load;
use crate::esm::findings::{Code, Remark};
use crate::esm::target::Feature;

impl Plan<'_> {
    pub(super) fn spread(&mut self) {
        let (graph, survey) = (self.graph, self.survey);
        for id in graph.ids() {
            let impossible = self.loads[id].iter().find_map(|load| match load {
                Load::Impossible(remark) => Some(remark.clone()),
                _ => None,
            });
            if let Some(remark) = impossible.or_else(|| self.own_reason_to_stay(id)) {
                self.keep(id, || remark);
            }
        }
        for &(from, to) in
            survey.blind_loads.iter().filter(|(from, _)| !survey.can_require_esm(*from))
        {
            self.keep(to, || {
                cannot_require(&graph.module(from).path, survey.role(from).runs_under_jest)
            });
        }
        let mut imported_duals: Vec<Target> = Vec::new();
        for (module, loads) in graph.modules.iter().zip(&self.loads) {
            for (target, load) in module.targets.iter().zip(loads) {
                if load.link().is_some_and(|link| link.is_second_copy)
                    && !imported_duals.iter().any(|known| known.is_same(target))
                {
                    imported_duals.push(target.clone());
                }
            }
        }
        let mut queue: Vec<ModuleId> = graph.modules.indices().rev().collect();
        while let Some(id) = queue.pop() {
            let module = graph.module(id);
            for (site, facts, target) in module.sites() {
                let is_mock = matches!(facts.kind, SiteKind::Mock(_)) && !self.ends_as_esm(id);
                if !self.requires(id, site) && !is_mock {
                    continue;
                }
                match *target {
                    Target::Module(target) if !survey.can_require_esm(id) => {
                        let mut remark =
                            cannot_require(&module.path, survey.role(id).runs_under_jest);
                        if let Load::Bridged(cause) = self.load(id, site) {
                            remark.reason += &format!(" There: {}", cause.reason);
                        }
                        if self.keep(target, || remark) {
                            queue.push(target);
                        }
                    }
                    // Node's lexer does not follow a re-export into an ES module.
                    Target::Module(target)
                        if !self.converts(id)
                            && survey.role(id).public
                            && forwards(module, site) =>
                    {
                        let reason = format!(
                            "{} stays CommonJS and re-exports it, which would hide its names from `import`.",
                            module.path
                        );
                        if survey.is_selected(&module.path)
                            && self.keep(target, || Remark::new(Code::Required, 0, reason))
                        {
                            queue.push(target);
                        }
                    }
                    Target::Foreign(_) if !survey.role(id).frozen => {
                        let is_among =
                            |list: &[Target]| list.iter().any(|known| known.is_same(target));
                        if is_among(&imported_duals) && !is_among(&self.required_duals) {
                            self.required_duals.push(target.clone());
                        }
                    }
                    _ => {}
                }
            }
        }
    }

    fn own_reason_to_stay(&self, id: ModuleId) -> Option<Remark> {
        let (module, role) = (self.graph.module(id), self.survey.role(id));
        if !self.converts(id) {
            return None;
        }
        if role.required_blindly && !self.survey.target.has(Feature::RequireEsm) {
            return Some(Remark::new(
                Code::Required,
                0,
                format!(
                    "A tool or a computed `require` may load it, and Node {} cannot `require` an ES module.",
                    self.survey.target
                ),
            ));
        }
        if let Some(used) =
            module.facts.runtime.first().filter(|_| super::loads::is_bundled(module))
        {
            return Some(Remark::new(
                Code::Compiled,
                used.range.start,
                "A bundler or Babel has to see this in its CommonJS form.",
            ));
        }
        let is_retried = |(from, site): &(ModuleId, SiteId)| {
            let site = self.graph.module(*from).site(*site).0;
            site.in_try && (site.routine != LOAD || site.in_loop || module.referrers.len() > 1)
        };
        if self.footprints.of_body(id).writes.meets(Resources::EXIT)
            && module.referrers.iter().any(is_retried)
        {
            return Some(Remark::new(
                Code::RequireCache,
                0,
                "It may throw and be required again, and an ES module that has thrown never runs again.",
            ));
        }
        let exports = &module.facts.exports;
        let is_required = role.required_blindly
            || module.referrers.iter().any(|(from, site)| self.requires(*from, *site));
        if is_required
            && (exports.assignment.is_some() || !exports.references.is_empty())
            && !self.can_name_require_view(id)
        {
            return Some(Remark::new(
                Code::Compiled,
                0,
                "It is required, and TypeScript before 5.6 cannot say what `require` gets.",
            ));
        }
        let queues = self.footprints.of_tree(id).writes;
        let is_imported = module.referrers.iter().any(|(from, site)| {
            self.graph.module(*from).site(*site).0.routine == LOAD
                && !self.cycles.are_linked(*from, id)
                && !self.survey.role(*from).is_test
        });
        let is_program = !is_imported && !role.is_test;
        (is_program && queues.meets(Resources::TICKS) && queues.meets(Resources::PROMISES)).then(|| {
            Remark::new(Code::TickOrder, 0, "It queues both `nextTick` and promise callbacks as it starts, whose order an ES module entry reverses.")
        })
    }

    /// The `"module.exports"` export takes a string for a name.
    pub fn can_name_require_view(&self, id: ModuleId) -> bool {
        !self.graph.module(id).language.is_typescript()
            || self.survey.role(id).indifferent
            || self.survey.toolchain(id).typescript_has((5, 6))
    }

    /// A mock without a factory can only be spelled out for a module that is all plain functions.
    pub(super) fn keep_unfit_mocks(&mut self) {
        for id in self.graph.ids().filter(|id| self.survey.role(*id).mocked) {
            let manual = self.survey.manual_mock(id);
            let automocks = self.graph.module(id).referrers.iter().find(|(from, site)| {
                matches!(&self.graph.module(*from).site(*site).0.kind, SiteKind::Mock(call) if call.factory.is_none())
            });
            let is_fit = match manual {
                Some(manual) => self.converts(manual),
                None => automocks.is_none() || self.shape(id).is_all_functions,
            };
            if !is_fit {
                let test = automocks.map_or(id, |(from, _)| *from);
                let reason = format!(
                    "{} mocks it without a factory, which Jest cannot do for an ES module.",
                    self.graph.module(test).path
                );
                self.keep(id, || Remark::new(Code::JestMock, 0, reason));
            }
            if let Some(manual) = manual.filter(|_| !self.converts(id)) {
                self.keep(manual, || {
                    Remark::new(
                        Code::JestMock,
                        0,
                        "The module that it stands in for stays CommonJS.",
                    )
                });
            }
        }
    }
}

fn forwards(module: &regraft_js::modules::Module, site: SiteId) -> bool {
    let mut statements = module.facts.exports.statements.iter();
    statements.any(|statement| {
        statement.replaces_exports()
            && matches!(statement.value.kind, ValueKind::Require(it) if it == site)
    })
}

fn cannot_require(requirer: &regraft_base::edit::RelPath, under_jest: bool) -> Remark {
    let runtime = if under_jest { "Jest" } else { "the target Node" };
    Remark::new(
        Code::Required,
        0,
        format!("{requirer} still requires it, and {runtime} cannot `require` an ES module."),
    )
}
