//! What each call that names one of the project's modules becomes. If it has no form, that module
//! stays CommonJS.
//!
//! ```js
//! jest.mock('./db');     // gets the factory `() => ({ get: jest.fn() })`
//! jest.dontMock('./db'); // has none
//! ```

use regraft_js::facts::LOAD;
use regraft_js::graph::ModuleId;
use regraft_js::tools::jest::Ability;

use super::calls::{Call, calls, calls_on, factory_around, mocks_of};
use super::mocks::{JEST_MOCK, manual_mock};
use super::sandbox::{is_compiled, is_setup, is_suite, jest_of};
use crate::esm::findings::Remark;
use crate::esm::plan::Plan;
use crate::esm::rules::{Rule, Stage};
use crate::esm::survey::{importers, imports};

pub const RULE: Rule = Rule::on_plan(Stage::Shapes, keep_what_has_no_form);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Unchanged,
    /// It stays, and a second call gives imports what `jest.requireMock` gives.
    Factory,
    /// A factory imports the file in `__mocks__`.
    Manual(ModuleId),
    /// A factory lists the functions that are all that the module exports.
    Functions,
    /// A helper copies the real module, which is imported first.
    Automock,
    /// A variable with the real module, which is imported before it is mocked.
    Actual,
}

/// `None` if this call of the file `id` could not work on an ES module.
pub fn form_of(plan: &Plan<'_>, id: ModuleId, call: Call<'_>) -> Option<Form> {
    let (module, mocked) = (plan.graph.module(id), call.target.module()?);
    let jest = jest_of(plan.survey, plan.constraints, id)?;
    let manual = manual_mock(plan.graph, mocked);
    if !plan.converts(id) {
        return None;
    }
    if is_compiled(plan.constraints, id) {
        let uses_manual = call.replaces() && call.mock.factory.is_none();
        return manual
            .is_none_or(|it| !uses_manual || plan.converts(it))
            .then_some(Form::Unchanged);
    }
    let own_mocks = || mocks_of(module, call.target);
    let can_copy = || can_import_actual(plan, id, call);
    match call.method() {
        _ if call.restores() => (own_mocks().next().is_none()
            && !is_mocked_beforehand(plan, id, mocked))
        .then_some(Form::Unchanged),
        _ if !jest.has(Ability::MockModule) => None,
        "requireMock" => {
            let is_registered = |it: Call<'_>| it.mock.factory.is_some() || manual.is_none();
            (own_mocks().all(is_registered) && own_mocks().next().is_some())
                .then_some(Form::Unchanged)
        }
        "requireActual" => {
            let is_renewed = jest.resets_modules || calls(module).any(Call::resets);
            let in_other_factory = factory_around(module, call.site.range)
                .is_some_and(|other| !other.target.is_same(call.target));
            (!is_renewed && !in_other_factory && can_import_actual(plan, id, call))
                .then_some(Form::Actual)
        }
        _ if !call.replaces() || call.mock.statement.is_none() => None,
        _ if call.mock.factory.is_some() => Some(Form::Factory),
        _ if let Some(manual) = manual => plan.converts(manual).then_some(Form::Manual(manual)),
        // Loading the real module counts towards coverage.
        _ if plan.shape(mocked).is_all_functions && !(jest.has_thresholds && can_copy()) => {
            Some(Form::Functions)
        }
        _ => can_copy().then_some(Form::Automock),
    }
}

/// Whether a setup file mocks it, or a helper that may load with the file `id`.
fn is_mocked_beforehand(plan: &Plan<'_>, id: ModuleId, mocked: ModuleId) -> bool {
    let survey = plan.survey;
    let mockers =
        calls_on(plan.graph, mocked).filter(|(from, call)| *from != id && call.replaces());
    mockers.map(|(from, _)| from).filter(|from| !is_suite(survey, *from)).any(|from| {
        let mut users = importers(plan.graph.module(from));
        is_setup(survey, from)
            || !is_suite(survey, id)
            || users.any(|it| it == id || !is_suite(survey, it))
    })
}

/// Jest has no way to import the real module once it is mocked, so that has to be done just before.
fn can_import_actual(plan: &Plan<'_>, id: ModuleId, call: Call<'_>) -> bool {
    let Some(mocked) = call.target.module() else { return false };
    let (graph, module) = (plan.graph, plan.graph.module(id));
    let mocks: Vec<_> = mocks_of(module, call.target).collect();
    let is_mocked_once = matches!(mocks[..], [only] if only.top_level_statement().is_some())
        && !is_mocked_beforehand(plan, id, mocked);
    // The other files of a cycle would keep the real module.
    let is_in_cycle = imports(graph.module(mocked)).any(|it| plan.cycles.are_linked(mocked, it));
    let reads_environment = |id: ModuleId| graph.module(id).text.content.contains("process.env");
    let is_loaded_late = module.sites().all(|(_, site, target)| {
        site.routine != LOAD || !site.kind.loads() || target.module().is_none()
    });
    let loads_too_early = is_loaded_late
        && reads_environment(id)
        && plan.survey.reach([mocked]).into_iter().any(reads_environment);
    is_mocked_once && !is_in_cycle && !loads_too_early
}

fn keep_what_has_no_form(plan: &mut Plan<'_>) {
    for (id, module) in plan.survey.modules() {
        for call in calls(module) {
            let Some(mocked) = call.target.module() else { continue };
            if plan.graph.module(mocked).language.is_typescript() {
                continue;
            }
            if plan.converts(mocked) && form_of(plan, id, call).is_none() {
                let (path, method) = (&module.path, call.method());
                let reason = format!(
                    "{path} uses `jest.{method}` on it in a way that has no ES module form."
                );
                plan.stay_commonjs(mocked, || Remark::new(&JEST_MOCK, 0, reason).held_by(id));
            }
            if let Some(manual) =
                manual_mock(plan.graph, mocked).filter(|_| !plan.ends_as_esm(mocked))
            {
                let reason = "The module that it stands in for stays CommonJS.";
                plan.stay_commonjs(manual, || Remark::new(&JEST_MOCK, 0, reason));
            }
        }
    }
}
