//! Which of Jest's mocks have an ES module form. The target of any other stays CommonJS.
//!
//! ```js
//! jest.mock('./db', () => ({ get: jest.fn() }));   // has one, if the requires below it load in place
//! it('a', () => { jest.doMock('./db'); });         // has none, so db.js stays
//! ```

use regraft_base::edit::{Code, Level};
use regraft_js::facts::{MockCall, MockFactory, Site, SiteKind};
use regraft_js::graph::{Graph, Module, ModuleId, Target};
use regraft_js::tools::jest;

use super::sandbox;
use crate::esm::constraints::{Constraint, Constraints, Reason, SiteConstraint};
use crate::esm::findings::Remark;
use crate::esm::plan::Plan;
use crate::esm::rules::{Rule, Stage};
use crate::esm::survey::Survey;
use crate::esm::survey::importers;

pub const JEST_MOCK: Code = Code {
    name: "jest-mock",
    level: Level::Left,
    meaning: "A mock of it, or in it, has no ES module form. See [Jest](migration.md#jest)",
    next_step: "Mock it with a factory, in a top-level jest.mock call in each test that needs it; \
                then convert the file.",
};

pub const RULE: Rule = Rule::on_facts(check).with_codes(&[JEST_MOCK]);
pub const WITHOUT_FACTORY: Rule = Rule::on_plan(Stage::Shapes, keep_what_has_no_factory);

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    let sandboxed: Vec<_> =
        survey.graph.ids().filter(|id| sandbox::runs_in_jest(out, *id)).collect();
    // The builtins, assets and packages whose mock only applies to Jest's `require`.
    let mut mocked_for_require = Vec::new();
    for &id in &sandboxed {
        mocked_for_require.extend(follow_manual_mock(survey, id, out));
        for (call, target) in mock_calls(survey.graph.module(id)) {
            keep_caller(survey, id, call, out);
            mocked_for_require.extend(follow_target(survey, id, call, target, out));
        }
    }
    // Hundreds of tests may mock one package, and each site is compared with all of these.
    let mut distinct: Vec<&Target> = Vec::new();
    for target in mocked_for_require {
        if !distinct.iter().any(|known| known.is_same(target)) {
            distinct.push(target);
        }
    }
    for id in sandboxed {
        for (site_id, site, target) in survey.graph.module(id).sites() {
            if let Some(specifier) = site.specifier.fixed()
                && distinct.iter().any(|mocked| mocked.is_same(target))
            {
                let reason = format!("A Jest mock of {specifier:?} only applies to `require`.");
                out.add_for_site(
                    id,
                    site_id,
                    SiteConstraint::MockedForRequire,
                    Remark::new(&JEST_MOCK, site.range.start, reason),
                );
            }
        }
    }
    for (id, module) in survey.modules() {
        load_after_mocks(id, module, out);
        if out.has(id, Constraint::Mocked) && needs_one_object(survey.graph, id) {
            out.add(id, Constraint::OneObject, "its mock may lack a name that is read");
        }
    }
}

/// The file in `__mocks__` that stands in for a module.
pub fn manual_mock(graph: &Graph, id: ModuleId) -> Option<ModuleId> {
    graph.id_of(&jest::manual_mock_of(&graph.module(id).path))
}

fn mock_calls(module: &Module) -> impl Iterator<Item = (&MockCall, &Target)> {
    module.sites().filter_map(|(_, site, target)| Some((as_mock(site)?, target)))
}

fn as_mock(site: &Site) -> Option<&MockCall> {
    match &site.kind {
        SiteKind::Mock(call) => Some(call),
        _ => None,
    }
}

/// Returns the package that a file such as `__mocks__/fs.js` stands in for.
fn follow_manual_mock<'a>(
    survey: &Survey<'a>,
    id: ModuleId,
    out: &mut Constraints,
) -> Option<&'a Target> {
    let path = &survey.graph.module(id).path;
    let (_, inner) = path.as_str().rsplit_once("__mocks__/")?;
    if let Some(original) = jest::mocked_by(path) {
        out.add(id, Constraint::OneObject, "it is a manual mock");
        if survey.graph.id_of(&original).is_some() {
            return None;
        }
    }
    out.stay_commonjs(
        id,
        Remark::new(&JEST_MOCK, 0, "Jest loads the mock of a package with `require`."),
    );
    let mut sites = survey.modules().flat_map(|(_, module)| module.sites());
    let (.., target) =
        sites.find(|(_, site, _)| site.specifier.fixed() == Some(inner.trim_end_matches(".js")))?;
    out.add_patched(target);
    Some(target)
}

/// A test itself, and no helper or setup file.
fn is_suite(survey: &Survey<'_>, id: ModuleId) -> bool {
    let module = survey.graph.module(id);
    let is_setup =
        survey.toolchain(id).jest.as_ref().is_some_and(|jest| jest.is_setup_file(&module.path));
    survey.is_test(id) && module.referrers.is_empty() && !is_setup
}

fn keep_caller(survey: &Survey<'_>, id: ModuleId, call: &MockCall, out: &mut Constraints) {
    let module = survey.graph.module(id);
    if call.method == "mock" && !is_suite(survey, id) {
        // A helper sets its mocks as it loads, which is too late for the imports beside its own.
        let remark =
            Remark::new(&JEST_MOCK, 0, format!("{} sets mocks for other files.", module.path));
        importers(module).chain([id]).for_each(|it| out.stay_commonjs(it, remark.clone()));
    }
    if matches!(&*call.method, "disableAutomock" | "deepUnmock")
        || (call.method == "mock" && call.statement.is_none())
    {
        let reason = "Babel moves this call up, which it cannot do in an ES module.";
        out.stay_commonjs(id, Remark::new(&JEST_MOCK, call.method_range.start, reason));
    }
}

/// Returns `target` if this mock of it only applies to `require`.
fn follow_target<'a>(
    survey: &Survey<'_>,
    id: ModuleId,
    call: &MockCall,
    target: &'a Target,
    out: &mut Constraints,
) -> Option<&'a Target> {
    let path = &survey.graph.module(id).path;
    let is_plain = call.method == "mock"
        && call.statement.is_some()
        && !call.has_options
        && is_suite(survey, id);
    match *target {
        Target::Module(mocked) => {
            out.add(mocked, Constraint::Mocked, Reason::by(path, "mocks it"));
            if let Some(manual) = manual_mock(survey.graph, mocked) {
                for id in [mocked, manual] {
                    out.add(id, Constraint::KeepPath, "a manual mock has the name of its module");
                }
            }
            if !is_plain || call.factory.as_ref().is_some_and(|factory| factory.result.is_none()) {
                let reason = format!(
                    "{path} uses `jest.{}` on it in a way that has no ES module form.",
                    call.method
                );
                out.stay_commonjs(mocked, Remark::new(&JEST_MOCK, 0, reason));
            }
        }
        Target::Computed if matches!(&*call.method, "mock" | "enableAutomock") => {
            let remark = Remark::new(&JEST_MOCK, 0, format!("{path} may mock it."));
            survey.reach([id]).into_iter().for_each(|it| out.stay_commonjs(it, remark.clone()));
        }
        Target::Computed => {}
        _ if call.method.starts_with("require") => {}
        _ => {
            out.add_patched(target);
            return (!is_plain || !matches!(target, Target::Builtin(_))).then_some(target);
        }
    }
    None
}

/// A declaration would load its module before the file's mocks are set.
fn load_after_mocks(id: ModuleId, module: &Module, out: &mut Constraints) {
    let mocked: Vec<_> = mock_calls(module)
        .filter(|(call, _)| !call.method.starts_with("require"))
        .map(|(_, it)| it)
        .collect();
    if mocked.is_empty() {
        return;
    }
    for (site_id, site, target) in module.sites() {
        let may_meet_a_mock = match target {
            Target::Builtin(_) | Target::Asset(_) => mocked.iter().any(|it| it.is_same(target)),
            Target::Foreign(file) => !file.path.iter().any(|part| part == "@jest"),
            _ => true,
        };
        if may_meet_a_mock {
            let remark = Remark::new(
                &JEST_MOCK,
                site.range.start,
                "It has to load after the mocks are set.",
            );
            out.add_for_site(id, site_id, SiteConstraint::InPlace, remark);
        }
    }
}

/// A named import that a factory lacks is a link error, where a property was just `undefined`.
fn needs_one_object(graph: &Graph, id: ModuleId) -> bool {
    let sites = || graph.module(id).referrers.iter().map(|(from, site)| graph.site(*from, *site));
    let has_all_names = |factory: &MockFactory| {
        factory.keys.as_ref().is_some_and(|keys| {
            sites().flat_map(|site| &site.usage.names).all(|name| keys.contains(name))
        })
    };
    manual_mock(graph, id).is_some()
        || !sites().filter_map(|site| as_mock(site)?.factory.as_ref()).all(has_all_names)
}

/// A factory can be written for `jest.mock('./a')` only from a manual mock, or if all that
/// `a.js` exports are plain functions.
fn keep_what_has_no_factory(plan: &mut Plan<'_>) {
    let (graph, constraints) = (plan.graph, plan.constraints);
    for id in graph.ids().filter(|id| constraints.has(*id, Constraint::Mocked)) {
        let manual = manual_mock(graph, id);
        let automocker = graph.module(id).referrers.iter().find_map(|&(from, site)| {
            as_mock(graph.site(from, site))?.factory.is_none().then_some(from)
        });
        let has_factory = match manual {
            Some(manual) => plan.converts(manual),
            None => automocker.is_none() || plan.shape(id).is_all_functions,
        };
        if !has_factory {
            let test = &graph.module(automocker.unwrap_or(id)).path;
            plan.stay_commonjs(id, || {
                Remark::new(
                    &JEST_MOCK,
                    0,
                    format!(
                        "{test} mocks it without a factory, which Jest cannot do for an ES module."
                    ),
                )
            });
        }
        if let Some(manual) = manual
            && !plan.converts(id)
        {
            plan.stay_commonjs(manual, || {
                Remark::new(&JEST_MOCK, 0, "The module that it stands in for stays CommonJS.")
            });
        }
    }
}
