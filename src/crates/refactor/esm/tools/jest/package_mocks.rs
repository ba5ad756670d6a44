//! Jest gives `require('axios')` the file `__mocks__/axios.js` unasked, and does no such thing for
//! an import. A mapper does the same for both.
//!
//! ```js
//! moduleNameMapper: { '^axios$': '<rootDir>/__mocks__/axios.js' }
//! ```

use regraft_js::facts::{SiteId, SiteKind};
use regraft_js::graph::{Graph, Module, ModuleId, Sharing, Target};
use regraft_js::project::package_name;
use regraft_js::tools::jest;
use rustc_hash::FxHashMap;

use super::mocks::JEST_MOCK;
use super::sandbox::{Sandbox, jest_of};
use crate::esm::constraints::{Constraint, Constraints, SiteConstraint};
use crate::esm::findings::Remark;
use crate::esm::follow_up::FollowUp;
use crate::esm::plan::Plan;
use crate::esm::rules::{Rule, Stage};

pub const RULE: Rule = Rule::on_plan(Stage::Loads, keep_importers);

/// The name of the package or builtin that a file stands in for.
fn mocked_name<'a>(graph: &Graph, module: &'a Module) -> Option<&'a str> {
    let (_, inner) = module.path.as_str().rsplit_once("__mocks__/")?;
    let has_original = jest::mocked_by(&module.path).is_some_and(|it| graph.id_of(&it).is_some());
    (!has_original).then(|| inner.rsplit_once('.').map_or(inner, |(name, _)| name))
}

pub fn constrain(sandbox: &Sandbox<'_>, out: &mut Constraints) {
    let graph = sandbox.survey.graph;
    let named =
        sandbox.modules().filter_map(|(id, module)| Some((mocked_name(graph, module)?, id)));
    let mocks: Vec<_> = named.collect();
    let mut sites: FxHashMap<_, Vec<_>> =
        mocks.iter().map(|(name, _)| (*name, Vec::new())).collect();
    for (id, module) in sandbox.modules().filter(|_| !mocks.is_empty()) {
        for (site_id, site, _) in module.sites() {
            let named = site.specifier.fixed().map(|it| it.trim_start_matches("node:"));
            if let Some(sites) = named.and_then(|name| sites.get_mut(name)) {
                sites.push((id, site_id));
            }
        }
    }
    for (name, mock) in mocks {
        let sites = &sites[name];
        if can_map(sandbox, name, mock, sites) {
            out.add(mock, Constraint::OneObject, "it stands in for a package");
            for &(id, site) in sites.iter().filter(|(id, site)| graph.site(*id, *site).kind.loads())
            {
                out.add_patched(&graph.module(id).targets[site]);
                out.swaps.push((id, site, Some(mock)));
            }
        } else {
            keep_required(sandbox, mock, sites, out);
        }
    }
}

/// A mapper also catches the calls that mean the real package, and the requires of dependencies.
fn can_map(
    sandbox: &Sandbox<'_>,
    name: &str,
    mock: ModuleId,
    sites: &[(ModuleId, SiteId)],
) -> bool {
    let (graph, jest) = (sandbox.survey.graph, sandbox.jest);
    let wants_mock = |&(id, site): &(ModuleId, SiteId)| {
        let (site, target) = graph.module(id).site(site);
        let is_plain = match &site.kind {
            SiteKind::Mock(call) => call.method == "mock" && call.factory.is_none(),
            kind => *kind == SiteKind::Require,
        };
        is_plain
            && id != mock
            && matches!(target, Target::Foreign(it) if it.tree().sharing == Sharing::None)
    };
    !sandbox.compiles
        && jest.can_add_mapping
        && name == package_name(name)
        && !sites.is_empty()
        && sites.iter().all(wants_mock)
        && jest.mapping_for(name).is_none()
}

fn keep_required(
    sandbox: &Sandbox<'_>,
    mock: ModuleId,
    sites: &[(ModuleId, SiteId)],
    out: &mut Constraints,
) {
    let graph = sandbox.survey.graph;
    // With importers and no such package, it is a helper that only lies there.
    let is_used = !sites.is_empty() || graph.module(mock).referrers.is_empty();
    if is_used && !keeps_its_value(graph.module(mock)) {
        let why = "Jest loads the mock of a package with `require`.";
        out.stay_commonjs(mock, Remark::new(&JEST_MOCK, 0, why));
    }
    for &(id, site_id) in sites.iter().filter(|_| !sandbox.compiles) {
        let (site, target) = graph.module(id).site(site_id);
        // The mock of a builtin has to be asked for, and that call can be made to apply to imports.
        if !matches!(target, Target::Builtin(_)) {
            let why = "Only `require` finds its mock in `__mocks__`.";
            let remark = Remark::new(&JEST_MOCK, site.range.start, why);
            out.add_for_site(id, site_id, SiteConstraint::Required, remark);
        }
    }
}

/// TypeScript is compiled to the same exports as before, unless it has `export =`.
fn keeps_its_value(mock: &Module) -> bool {
    mock.language.is_typescript() && mock.facts.exports.assignment.is_none()
}

/// Each site that needs a new mapper, with the mock and the name of its package.
fn mapped<'a>(
    plan: &Plan<'a>,
) -> impl Iterator<Item = (ModuleId, SiteId, ModuleId, &'a str)> + use<'a> {
    let (graph, survey, constraints) = (plan.graph, plan.survey, plan.constraints);
    constraints.swaps.iter().filter_map(move |&(id, site, mock)| {
        let name = mocked_name(graph, graph.module(mock?))?;

        let is_new = graph.site(id, site).specifier.fixed() == Some(name)
            && jest_of(survey, constraints, mock?)?.mapping_for(name).is_none();
        is_new.then_some((id, site, mock?, name))
    })
}

/// Mapped, a mock that stays CommonJS would be loaded once for imports and once for requires.
fn keep_importers(plan: &mut Plan<'_>) {
    for (id, site, mock, name) in mapped(plan) {
        if !plan.converts(mock) && plan.load(id, site).link().is_some() {
            let reason =
                format!("Only `require` finds the mock of {name:?}, which stays CommonJS.");
            plan.stay_commonjs(id, || Remark::new(&JEST_MOCK, 0, reason).held_by(mock));
        }
    }
}

pub fn add_mappings(out: &mut FollowUp<'_>) {
    let plan = out.plan;
    let mut mocks: Vec<_> = mapped(plan).map(|(.., mock, name)| (mock, name)).collect();
    mocks.sort_unstable();
    mocks.dedup();
    for (mock, name) in mocks.into_iter().filter(|(mock, _)| plan.converts(*mock)) {
        let homes =
            jest_of(plan.survey, plan.constraints, mock).into_iter().flat_map(|it| &it.homes);
        for home in homes {
            let path = plan.graph.module(mock).path.below(&home.config.path.parent());
            let key = format!("^{}$", name.replace('.', r"\."));
            let value = format!("<rootDir>/{}", path.unwrap_or_default()).into();
            out.edit(&home.config, |editor| home.add(editor, "moduleNameMapper", &key, value));
        }
    }
}
