//! Keeps Jest's mocks applying, now that what they replace is imported.
//!
//! ```js
//! const api = require('./api');   // const actualDb = await import('./db.js');
//! jest.mock('./db');              // jest.mock('./db.js', () => automock(actualDb, jest.fn));
//!                                 // jest.unstable_mockModule('./db.js', () => jest.requireMock('./db.js'));
//!                                 // const api = await import('./api.js');
//! ```
//!
//! Jest runs the factory of `unstable_mockModule` once for each importer that it links at the same
//! time. Going by way of `jest.mock`, all of them get the same mock.

use regraft_base::edit::Range;
use regraft_js::facts::SiteKind;
use regraft_js::graph::ModuleId;
use regraft_js::syntax::names::capitalised;
use regraft_js::syntax::print;
use regraft_js::tools::jest::{Jest, RUNNER};

use super::automock;
use super::calls::{Call, calls, factory_around};
use super::forms::{Form, form_of};
use super::mocks::uses_meta_jest;
use crate::esm::construct::Construct;
use crate::esm::emit::Emitter;
use crate::esm::plan::links::Provider;
use crate::esm::plan::loads::Load;

/// A mock that needs the real module, which is imported on the line above it.
struct Actual {
    module: ModuleId,
    variable: String,
    mock: Range,
    /// The statement that imports it.
    import: String,
}

pub fn convert_mocks(file: &mut Emitter<'_>, jest: &Jest) {
    let has_meta_jest = provide_jest(file, jest);
    let (plan, id) = (file.plan, file.id);
    let form = |call: Call<'_>| {
        call.target.module().filter(|it| plan.converts(*it)).and(form_of(plan, id, call))
    };
    let calls: Vec<_> = calls(file.module).map(|call| (call, form(call))).collect();
    let actuals = name_actuals(file, &calls);
    let actual_of =
        |call: Call<'_>| actuals.iter().find(|it| Some(it.module) == call.target.module());
    let helper =
        calls.iter().any(|(_, form)| *form == Some(Form::Automock)).then(|| automock::import(file));
    for &(call, _) in calls.iter().filter(|(_, form)| *form == Some(Form::Actual)) {
        actual_of(call)
            .into_iter()
            .for_each(|it| file.buffer.replace(call.site.range, &it.variable));
    }
    for &(call, form) in &calls {
        // Babel's plugin would move these above the import of `jest`, by way of a `require`.
        match call.method() {
            "mock" if !has_meta_jest => file.buffer.replace(call.mock.method_range, "doMock"),
            "unmock" if !has_meta_jest => file.buffer.replace(call.mock.method_range, "dontMock"),
            _ => {}
        }
        match (form, call.target.module()) {
            (Some(form), Some(mocked)) => {
                let copy = helper.as_ref().zip(actual_of(call));
                let copy =
                    copy.map(|(helper, actual)| format!("{helper}({}, jest.fn)", actual.variable));
                mock_own(file, call, mocked, form, copy);
            }
            (_, None) if call.replaces() => mock_outsider(file, call),
            _ => {}
        }
    }
    place_mocks(file, jest, actuals);
}

/// An ES module has no `jest` of its own accord. Returns whether it now comes from `import.meta`.
fn provide_jest(file: &mut Emitter<'_>, jest: &Jest) -> bool {
    if !file.facts.uses_global("jest") {
        return false;
    }
    file.uses(Construct::RunnerVariable);
    let has_meta_jest = uses_meta_jest(jest, file.plan.constraints, file.id);
    if has_meta_jest {
        file.uses(Construct::ImportMeta);
        let pattern = print::braces(&["jest".to_owned()], 0, file.style);
        file.add_to_prelude(&format!("const {pattern} = import.meta"));
    } else {
        file.helper(RUNNER.own_module, "jest");
    }
    has_meta_jest
}

fn name_actuals(file: &mut Emitter<'_>, calls: &[(Call<'_>, Option<Form>)]) -> Vec<Actual> {
    let mut actuals = Vec::new();
    for &(call, form) in calls.iter().filter(|(call, _)| call.replaces()) {
        let (Some(module), Some(mock)) = (call.target.module(), call.top_level_statement()) else {
            continue;
        };
        let is_read = |(other, form): &(Call<'_>, _)| {
            *form == Some(Form::Actual) && other.target.is_same(call.target)
        };
        let is_read = calls.iter().any(is_read);
        if !is_read && form != Some(Form::Automock) {
            continue;
        }
        let variable =
            file.unique_name(&format!("actual{}", capitalised(&file.name_of_module(module))));
        let pattern = if file.plan.shape(module).has_default {
            print::braces(&[format!("default: {variable}")], 0, file.style)
        } else {
            variable.clone()
        };
        file.uses(Construct::TopLevelAwait);
        let import =
            file.statement(&format!("const {pattern} = await import({})", specifier(file, module)));
        actuals.push(Actual { module, variable, mock, import });
    }
    actuals
}

fn specifier(file: &Emitter<'_>, module: ModuleId) -> String {
    let path = file.plan.layout.paths[module].relative_to(&file.module.path.parent());
    print::string(&path, file.style.quote)
}

/// `copy` is the call that makes an automock of the real module.
fn mock_own(
    file: &mut Emitter<'_>,
    call: Call<'_>,
    mocked: ModuleId,
    form: Form,
    copy: Option<String>,
) {
    let (shape, style) = (file.plan.shape(mocked), file.style);
    let object = |properties: &[String]| format!("({})", print::braces(properties, 0, style));
    let function = |name: &_| format!("{}: jest.fn()", print::key(name, style));
    let new_factory = match form {
        Form::Unchanged | Form::Actual => return,
        Form::Manual(manual) => {
            file.uses(Construct::DynamicImport);
            file.buffer.replace(call.mock.method_range, "unstable_mockModule");
            let factory = format!(", () => import({})", specifier(file, manual));
            return file.buffer.insert(call.site.argument.end, factory);
        }
        Form::Factory => None,
        Form::Functions => {
            Some(object(&shape.names.iter().map(|it| function(it)).collect::<Vec<_>>()))
        }
        Form::Automock => copy,
    };
    if let Some(result) = new_factory {
        file.buffer.insert(call.site.argument.end, format!(", () => {result}"));
    }
    add_module_mock(file, call, &specifier(file, mocked), shape.has_default, !shape.has_default);
}

/// The old mock stays for the dependencies that require it, and imports get the same mock.
fn mock_outsider(file: &mut Emitter<'_>, call: Call<'_>) {
    let plan = file.plan;
    let mocked = plan.constraints.mocked_imports.iter().filter(|it| it.0.is_same(call.target));
    let links =
        mocked.flat_map(|(_, sites)| sites).filter_map(|(id, site)| plan.load(*id, *site).link());
    let (names, defaults): (Vec<_>, Vec<_>) =
        links.partition(|link| matches!(link.provider, Provider::Namespace(_)));
    let specifier =
        print::string(call.site.specifier.fixed().unwrap_or_default(), file.style.quote);
    add_module_mock(file, call, &specifier, !defaults.is_empty(), !names.is_empty());
}

/// Gives imports the mock that `call` sets for `require`, as the default export or as the names.
fn add_module_mock(
    file: &mut Emitter<'_>,
    call: Call<'_>,
    specifier: &str,
    as_default: bool,
    as_names: bool,
) {
    let Some(statement) = call.mock.statement else { return };
    let (source, style) = (file.source, file.style);
    let mock = format!("jest.requireMock({specifier})");
    let object = |properties: &[String]| format!("({})", print::braces(properties, 0, style));
    let result = match (as_default, as_names) {
        (false, false) => return,
        (false, true) => mock,
        (true, false) => object(&[format!("default: {mock}")]),
        (true, true) => object(&[format!("...{mock}"), format!("default: {mock}")]),
    };
    let added = file.statement(&format!("jest.unstable_mockModule({specifier}, () => {result})"));
    let separator = if source.ends_line(source.trailing_end(statement.end)) {
        format!("{}{}", style.newline, source.indentation(statement.start))
    } else if statement.of(source.text).ends_with(';') {
        " ".to_owned()
    } else {
        "; ".to_owned()
    };
    file.buffer.insert(source.trailing_end(statement.end), separator + &added);
}

/// Moves the mocks that Babel hoisted above the first load. Those that import the real module come
/// as late as they can, since that is when Jest used to load it.
fn place_mocks(file: &mut Emitter<'_>, jest: &Jest, mut actuals: Vec<Actual>) {
    let first_load = first_load(file, false);
    let first_own_load = self::first_load(file, true);
    let mut moved: Vec<(Range, String)> = Vec::new();
    if let Some(anchor) = first_load.filter(|_| jest.runs_babel) {
        let hoisted =
            calls(file.module).filter(|it| it.is_hoisted()).filter_map(Call::top_level_statement);
        for mock in hoisted
            .filter(|it| it.start > anchor.start && actuals.iter().all(|own| own.mock != *it))
        {
            moved.push((anchor, take_out(file, mock)));
        }
    }
    if actuals.len() > 1 {
        // A module reaches more of these than one that it loads, whose mock has to be there by then.
        let modules: Vec<_> = actuals.iter().map(|it| it.module).collect();
        actuals.sort_by_cached_key(|actual| {
            file.plan.survey.reach([actual.module]).iter().filter(|it| modules.contains(it)).count()
        });
    }
    let last_mock = calls(file.module).filter_map(Call::top_level_statement).max();
    let after_mocks = || file.facts.statements.iter().copied().find(|it| Some(*it) > last_mock);
    let anchor = first_own_load.or_else(after_mocks);
    for Actual { mock, import, .. } in actuals {
        let import = import + file.style.newline;
        match anchor {
            Some(anchor) => moved.push((anchor, import + &take_out(file, mock))),
            None => file.buffer.insert(mock.start, import),
        }
    }
    for group in moved.chunk_by(|a, b| a.0 == b.0) {
        let anchor = group[0].0;
        let is_first = file.facts.statements.first() == Some(&anchor);
        let at = if is_first { anchor.start } else { file.source.attached_start(anchor.start) };
        let text: String = group.iter().flat_map(|(_, text)| [text, file.style.newline]).collect();
        // What has been put there already belongs to the statement below.
        let present = file.buffer.take(Range::empty(at)).unwrap_or_default();
        file.buffer.insert(at, text + file.style.newline + &present);
    }
}

/// The first top-level statement, mocks aside, that still loads something where it stands.
fn first_load(file: &Emitter<'_>, only_own: bool) -> Option<Range> {
    let (_, site, _) = file.module.sites().find(|(id, site, target)| {
        let is_in_place = match site.kind {
            SiteKind::Require => !matches!(file.plan.load(file.id, *id), Load::Static(_)),
            _ => site.kind.loads() && site.import().is_none(),
        };
        is_in_place
            && (!only_own || target.module().is_some())
            && factory_around(file.module, site.range).is_none()
    })?;
    file.facts.statements.iter().copied().find(|it| it.contains(site.range))
}

/// The statement with its comments and its edits so far.
fn take_out(file: &mut Emitter<'_>, statement: Range) -> String {
    let is_first = file.facts.statements.first() == Some(&statement);
    // A comment at the top may be the file's own, such as `@jest-environment`.
    let start =
        if is_first { statement.start } else { file.source.attached_start(statement.start) };
    let extent = Range::new(start, file.source.trailing_end(statement.end));
    let text = file.buffer.take(extent).expect("the edits within one mock do not overlap");
    file.buffer.remove_statement(extent);
    text
}
