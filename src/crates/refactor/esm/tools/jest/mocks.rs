//! What a mock asks of the module that it replaces, and of the files that load that.
//!
//! ```js
//! jest.mock('./db', () => ({ get }));   // db.js has named exports only if `get` is all that is read
//! jest.mock('fs');                      // fs is imported whole, as its mock may lack a name
//! ```

use regraft_base::edit::{Code, Level};
use regraft_js::facts::{Site, SiteKind, SymbolKind};
use regraft_js::graph::{Graph, Module, ModuleId, Target};
use regraft_js::project::{Format, Rules};
use regraft_js::tools::jest::{self, Ability, Jest, RUNNER};
use rustc_hash::FxHashSet;

use super::calls::{Call, calls, calls_on, factory_around};
use super::package_mocks;
use super::sandbox::{Sandbox, is_manual_mock, is_suite};
use crate::esm::constraints::{Constraint, Constraints, Reason, SiteConstraint};
use crate::esm::construct::Construct;
use crate::esm::findings::Remark;
use crate::esm::plan::Plan;
use crate::esm::rules::{Rule, Stage};
use crate::esm::survey::names_any;

pub const JEST_MOCK: Code = Code {
    name: "jest-mock",
    level: Level::Left,
    meaning: "A mock of it, or in it, has no ES module form. See \
              [Jest](migration-tools.md#jest)",
    next_step: "Mock it with a factory, in a top-level jest.mock call in each test that needs it; \
                then convert the file.",
};

pub const RULE: Rule =
    Rule::on_plan(Stage::Start, keep_what_escapes_mocks).with_codes(&[JEST_MOCK]);

/// The builtins that converted code uses in place of `__dirname` and `require`.
const OWN_HELPERS: [&str; 3] = ["module", "path", "url"];

const ONLY_FOR_REQUIRE: &str = "A Jest mock of it only applies to `require`.";

/// A builtin, package or asset, with the calls that mock it.
struct Outsider<'a> {
    target: &'a Target,
    calls: Vec<(ModuleId, Call<'a>)>,
}

pub fn constrain(sandbox: &Sandbox<'_>, out: &mut Constraints) {
    let graph = sandbox.survey.graph;
    let mut outsiders: Vec<Outsider<'_>> = Vec::new();
    let mut virtual_mocks = FxHashSet::default();
    for (id, module) in sandbox.modules() {
        for call in calls(module) {
            match call.target {
                Target::Module(mocked) => constrain_own(sandbox, id, call, *mocked, out),
                Target::Computed if call.replaces() || call.method() == "enableAutomock" => {
                    let remark =
                        Remark::new(&JEST_MOCK, 0, format!("{} may mock it.", module.path))
                            .held_by(id);
                    let loaded = sandbox.survey.reach([id]).into_iter();
                    let scripts = loaded.filter(|it| !graph.module(*it).language.is_typescript());
                    scripts.for_each(|it| out.stay_commonjs(it, remark.clone()));
                }
                Target::Missing => virtual_mocks.extend(call.site.specifier.fixed()),
                Target::Computed => {}
                _ if !call.replaces() && !call.restores() => {}
                target => match outsiders.iter_mut().find(|it| it.target.is_same(target)) {
                    Some(outsider) => outsider.calls.push((id, call)),
                    None => outsiders.push(Outsider { target, calls: vec![(id, call)] }),
                },
            }
            if !sandbox.compiles && sandbox.jest.runs_babel && !can_hoist(module, call) {
                let reason = "Babel moves this call up, which it cannot do in an ES module.";
                out.stay_commonjs(id, Remark::new(&JEST_MOCK, call.site.range.start, reason));
            }
        }
    }
    for id in sandbox.files.iter().copied() {
        if !sandbox.compiles && out.has(id, Constraint::Mocked) && needs_one_object(graph, id) {
            out.add(id, Constraint::OneObject, "its mock may lack a name that is read");
        }
    }
    package_mocks::constrain(sandbox, out);
    if !sandbox.compiles {
        for outsider in &outsiders {
            constrain_outsider(sandbox, outsider, out);
        }
        keep_required(sandbox, &virtual_mocks, out);
        keep_first_importers_of_jest(sandbox, out);
    }
}

/// The file in `__mocks__` that stands in for a module.
pub fn manual_mock(graph: &Graph, id: ModuleId) -> Option<ModuleId> {
    graph.id_of(&jest::manual_mock_of(&graph.module(id).path))
}

/// Whether `import` gets another module for it than `require` does, and so misses `jest.mock`.
fn import_misses_mock(graph: &Graph, module: &Module, site: &Site, target: &Target) -> bool {
    let Target::Foreign(file) = target else { return true };
    let specifier = site.specifier.fixed().unwrap_or_default();
    let imported = graph.resolver.resolve(&module.path, specifier, Rules::Import);
    file.format != Some(Format::CommonJs)
        || graph.resolver.path_of(imported).is_some_and(|path| path != file.path)
}

/// Whether the file takes `jest` from `import.meta`, which needs no dependency on `@jest/globals`.
pub fn uses_meta_jest(jest: &Jest, constraints: &Constraints, id: ModuleId) -> bool {
    jest.has(Ability::MetaJest) && constraints.objection_to(id, Construct::ImportMeta).is_none()
}

fn constrain_own(
    sandbox: &Sandbox<'_>,
    id: ModuleId,
    call: Call<'_>,
    mocked: ModuleId,
    out: &mut Constraints,
) {
    let (graph, usage) = (sandbox.survey.graph, &call.site.usage);
    let module = graph.module(id);
    if call.replaces() {
        out.add(mocked, Constraint::Mocked, Reason::by(&module.path, "mocks it"));
    }
    if call.site.kind.loads() {
        let remark = Remark::new(&JEST_MOCK, call.site.range.start, "It loads for a mock.");
        out.add_for_site(id, call.id, SiteConstraint::LeftToTool, remark);
    }
    if graph.module(mocked).language.is_typescript() {
        return;
    }
    let is_changed = usage.written || usage.may_be_stubbed || is_manual_mock(module);
    if is_changed {
        out.add(
            mocked,
            Constraint::OneObject,
            Reason::by(&module.path, "needs it whole for a mock"),
        );
    }
    if let Some(manual) = manual_mock(graph, mocked) {
        for id in [mocked, manual] {
            out.add(id, Constraint::KeepPath, "a manual mock has the name of its module");
            out.add(id, Constraint::OneObject, "a manual mock may lack a name that is read");
        }
    }
}

/// Whether the call can be put where Babel has been putting it.
fn can_hoist(module: &Module, call: Call<'_>) -> bool {
    let (facts, site) = (&module.facts, call.site);
    if !call.is_hoisted() {
        return true;
    }
    let is_chained =
        calls(module).any(|it| it.id != call.id && it.site.range.start == site.range.start);
    let mut loads = facts.sites.iter().filter(|it| it.kind.loads() && it.routine == site.routine);
    let first_load = loads.find(|it| it.range.end < site.range.start);
    // Babel also moves the constants that a factory uses.
    let uses_later_constant = |load: &Site| {
        let factory = call.mock.factory.as_ref().map_or("", |it| it.range.of(&module.text.content));
        let mut words = factory.split(|it: char| !it.is_alphanumeric() && it != '_');
        let is_later = |name: &str| {
            facts.symbols.iter().any(|it| {
                it.name == name
                    && it.top_level
                    && it.kind == SymbolKind::Lexical
                    && it.statement.is_some_and(|at| {
                        at.start > load.range.end && !at.of(&module.text.content).contains('(')
                    })
            })
        };
        words.any(is_later)
    };
    !is_chained
        && first_load
            .is_none_or(|load| call.top_level_statement().is_some() && !uses_later_constant(load))
}

/// A named import that a factory lacks is a link error, where a property was just `undefined`.
fn needs_one_object(graph: &Graph, id: ModuleId) -> bool {
    let sites = graph.module(id).referrers.iter().map(|(from, site)| graph.site(*from, *site));
    let read = names_read(sites);
    !calls_on(graph, id).all(|(from, call)| has_names(graph.module(from), call, read.as_ref()))
}

/// `None` if some site needs more than fixed names.
fn names_read<'a>(sites: impl Iterator<Item = &'a Site>) -> Option<FxHashSet<&'a str>> {
    let mut names = FxHashSet::default();
    for site in sites.filter(|site| !matches!(site.kind, SiteKind::Mock(_))) {
        if site.usage.whole {
            return None;
        }
        names.extend(site.usage.names.iter().map(|name| &**name));
    }
    Some(names)
}

fn has_names(module: &Module, call: Call<'_>, names: Option<&FxHashSet<&str>>) -> bool {
    let Some(factory) = &call.mock.factory else { return true };
    let (Some(keys), Some(names)) = (&factory.keys, names) else { return false };
    let spreads_actual = || {
        let mut actuals = calls(module).filter(|it| it.method() == "requireActual");
        factory.spreads == 1
            && actuals.any(|it| {
                it.target.is_same(call.target)
                    && it.site.member.is_none()
                    && factory_around(module, it.site.range).is_some_and(|own| own.id == call.id)
            })
    };
    names.iter().all(|name| keys.iter().any(|key| key == name)) || spreads_actual()
}

fn constrain_outsider(sandbox: &Sandbox<'_>, outsider: &Outsider<'_>, out: &mut Constraints) {
    let (graph, target) = (sandbox.survey.graph, outsider.target);
    let is_mapped =
        |&(id, site, _): &(ModuleId, _, _)| graph.module(id).site(site).1.is_same(target);
    if out.swaps.iter().any(is_mapped)
        && outsider.calls.iter().all(|it| it.1.mock.factory.is_none())
    {
        return;
    }
    let sites = sandbox.modules().flat_map(|(id, module)| module.sites().map(move |it| (id, it)));
    let sites: Vec<_> = sites
        .filter(|(_, (_, site, it))| site.kind == SiteKind::Require && it.is_same(target))
        .map(|(id, (site, ..))| (id, site))
        .collect();
    let read = names_read(sites.iter().map(|(id, site)| graph.site(*id, *site)));
    let (first, call) = outsider.calls[0];
    let misses_mock = import_misses_mock(graph, graph.module(first), call.site, target);
    // The ES module entry of a package may have no default export, and its automock has all names.
    let has_names = |&(id, call): &(ModuleId, Call<'_>)| {
        (misses_mock || call.mock.factory.is_some())
            && has_names(graph.module(id), call, read.as_ref())
    };
    if matches!(target, Target::Builtin(_)) || !outsider.calls.iter().all(has_names) {
        out.add_patched(target);
    }
    if !misses_mock {
        return;
    }
    let is_json =
        matches!(target, Target::Asset(_)) || matches!(target, Target::Foreign(it) if it.is_json());
    let can_mock_import = sandbox.jest.has(Ability::MockModule)
        && !is_json
        && outsider.calls.iter().all(|(_, call)| call.replaces() && call.mock.statement.is_some());
    if !can_mock_import {
        for &(id, site) in &sites {
            let remark =
                Remark::new(&JEST_MOCK, graph.site(id, site).range.start, ONLY_FOR_REQUIRE);
            out.add_for_site(id, site, SiteConstraint::Required, remark);
        }
        return;
    }
    if matches!(target, Target::Builtin(name) if OWN_HELPERS.contains(&&**name)) {
        for id in sandbox.survey.reach(outsider.calls.iter().map(|(id, _)| *id)) {
            if !graph.module(id).facts.runtime.is_empty() {
                let why = "a test mocks a builtin that it would need for that";
                out.add(id, Constraint::Without(Construct::ImportMeta), why);
            }
        }
    }
    out.mocked_imports.push((target.clone(), sites));
}

/// An import would miss a virtual mock. Before 28, and in a browser's environment, it would also
/// get other files of a package from Jest than from Node.
fn keep_required(sandbox: &Sandbox<'_>, virtual_mocks: &FxHashSet<&str>, out: &mut Constraints) {
    let resolves_as_node = sandbox.jest.has(Ability::ExportMaps)
        && !sandbox.jest.emulates_browser
        && !sandbox.modules().any(|(_, it)| it.text.content.contains("@jest-environment jsdom"));
    for (id, module) in sandbox.modules() {
        for (site_id, site, target) in module.sites() {
            let specifier = site.specifier.fixed().unwrap_or_default();
            let why = match target {
                Target::Missing if virtual_mocks.contains(specifier) => ONLY_FOR_REQUIRE,
                Target::Foreign(file)
                    if !(resolves_as_node || file.is_json() || specifier == RUNNER.own_module)
                        && import_misses_mock(sandbox.survey.graph, module, site, target) =>
                {
                    "Jest would import another file of this package than Node does."
                }
                _ => continue,
            };
            let remark = Remark::new(&JEST_MOCK, site.range.start, why);
            out.add_for_site(id, site_id, SiteConstraint::Required, remark);
        }
    }
}

/// Jest makes `@jest/globals` once, and its `jest` resolves paths from the file that imported it first.
fn keep_first_importers_of_jest(sandbox: &Sandbox<'_>, out: &mut Constraints) {
    let takes_jest_from_it = |out: &Constraints, id, module: &Module| {
        !module.facts.uses_global("jest") || !uses_meta_jest(sandbox.jest, out, id)
    };
    let names_own_files = |module| calls(module).any(|call| call.target.module().is_some());
    if !sandbox.modules().any(|(id, it)| names_own_files(it) && takes_jest_from_it(out, id, it)) {
        return;
    }
    for (id, module) in sandbox.modules().filter(|(id, _)| !is_suite(sandbox.survey, *id)) {
        let imports_it = names_any(module, &[RUNNER.own_module])
            || (module.facts.uses_global("jest") && takes_jest_from_it(out, id, module));
        if imports_it && !is_manual_mock(module) {
            let why = "If it imported `@jest/globals`, the paths of the tests' mocks would start from it.";
            out.stay_commonjs(id, Remark::new(&JEST_MOCK, 0, why));
        }
    }
}

/// A setup file or helper that stays CommonJS cannot mock what the files of its tests import.
fn keep_what_escapes_mocks(plan: &mut Plan<'_>) {
    let (survey, constraints) = (plan.survey, plan.constraints);
    for (id, module) in survey.modules().filter(|_| !constraints.mocked_imports.is_empty()) {
        for call in calls(module).filter(|call| call.replaces()) {
            if plan.ends_as_esm(id) || is_suite(survey, id) {
                continue;
            }
            let mocked = constraints.mocked_imports.iter().filter(|it| it.0.is_same(call.target));
            for &(importer, _) in mocked.flat_map(|(_, sites)| sites) {
                plan.stay_commonjs(importer, || {
                    let reason = format!("An import would miss a mock that {} sets.", module.path);
                    Remark::new(&JEST_MOCK, 0, reason)
                });
            }
        }
    }
}
