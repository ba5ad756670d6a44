//! The exports of compiled CommonJS can be replaced from outside, and those of an ES module cannot.
//!
//! ```ts
//! import * as db from './db';
//! sinon.stub(db, 'get');
//! require('./limits').max = 2;
//! ```

use regraft_js::facts::{Site, SiteKind, Step};
use regraft_js::graph::{Module, ModuleId};

use super::Rule;
use super::compiled_together::COMPILED;
use crate::esm::findings::Remark;
use crate::esm::plan::Plan;
use crate::esm::plan::links::Provider;

pub const RULE: Rule = Rule::on_file(check);

fn check(plan: &Plan<'_>, id: ModuleId) -> Option<Remark> {
    let module = plan.graph.module(id);
    if !module.is_compiled() || !plan.is_namespace(&Provider::Own(id)) {
        return None;
    }
    let &(from, _) = module.referrers.iter().find(|(from, site)| {
        replaces_an_export(plan.graph.site(*from, *site), module) && plan.runs_as_module(*from)
    })?;
    let reason = format!(
        "{} may replace one of its exports, which an ES module does not allow.",
        plan.graph.module(from).path
    );
    Some(Remark::new(&COMPILED, 0, reason))
}

fn replaces_an_export(site: &Site, target: &Module) -> bool {
    let is_whole = match &site.kind {
        SiteKind::Import(import) => import.namespace.is_some(),
        kind => kind.needs_require(),
    };
    // In `counter.next()`, `this` is the exports.
    let writes_to_this = |name: &swc_atoms::Atom| {
        target.facts.routine_named(name).map(|id| target.facts.routine(id)).is_some_and(|it| {
            it.uses_this && it.steps.iter().any(|step| matches!(step.1, Step::ChangeState { .. }))
        })
    };
    let usage = &site.usage;
    is_whole && (usage.written || usage.may_be_stubbed || usage.methods.iter().any(writes_to_this))
}
