//! Keeps Jest's mocks applying, now that what they replace is imported.
//!
//! ```js
//! const api = require('./api');                   // jest.unstable_mockModule('./db.js', () => ({ get: jest.fn() }));
//! jest.mock('./db', () => ({ get: jest.fn() }));  // const api = await import('./api.js');
//! ```

use regraft_base::edit::{Code, Level, Range};
use regraft_js::facts::{LOAD, MockCall, Site, SiteId, SiteKind};
use regraft_js::graph::{ModuleId, Target};
use regraft_js::syntax::print;
use regraft_js::tools::jest::RUNNER;

use super::mocks::manual_mock;
use crate::esm::emit::Emitter;
use crate::esm::plan::loads::Load;

pub const MOCK_REWRITTEN: Code = Code {
    name: "mock-rewritten",
    level: Level::Review,
    meaning: "`jest.mock` became `jest.unstable_mockModule`",
    next_step: "Run the tests.",
};

pub fn convert_mocks(file: &mut Emitter<'_>) {
    let Some(jest) = file.plan.survey.toolchain(file.id).jest.as_ref() else { return };
    if file.facts.uses_global("jest") {
        file.helper(RUNNER.own_module, "jest");
    }
    let is_left_in_place = |(id, site, _): &(SiteId, &Site, &Target)| {
        site.kind == SiteKind::Require
            && site.routine == LOAD
            && !matches!(file.plan.load(file.id, *id), Load::Static(_))
    };
    let first_load =
        file.module.sites().find(is_left_in_place).and_then(|(_, site, _)| {
            file.facts.statements.iter().find(|it| it.contains(site.range))
        });
    for (_, site, target) in file.module.sites() {
        let SiteKind::Mock(call) = &site.kind else { continue };
        // Babel's plugin would move these above the import of `jest`, by way of a `require`.
        match &*call.method {
            "mock" => file.buffer.replace(call.method_range, "doMock"),
            "unmock" => file.buffer.replace(call.method_range, "dontMock"),
            _ => continue,
        }
        let Some(statement) = call.statement else {
            continue;
        };
        match target {
            Target::Module(mocked) if file.plan.converts(*mocked) => {
                mock_module(file, site, call, *mocked)
            }
            Target::Builtin(_) if call.method == "mock" => {
                mock_builtin_import(file, site, statement)
            }
            _ => {}
        }
        if let Some(first) =
            first_load.filter(|first| jest.hoists_mocks && first.start < statement.start)
        {
            move_above(file, statement, *first);
        }
    }
}

fn mock_module(file: &mut Emitter<'_>, site: &Site, call: &MockCall, mocked: ModuleId) {
    file.remark(
        &MOCK_REWRITTEN,
        site.range.start,
        "`jest.mock` does not apply to ES modules, so this is now `jest.unstable_mockModule`.",
    );
    file.buffer.replace(call.method_range, "unstable_mockModule");
    let (shape, style) = (file.plan.shape(mocked), file.style);
    let (open, close) =
        if style.brace_spaces { ("{ default: ", " }") } else { ("{default: ", "}") };
    if let Some(factory) = &call.factory {
        let (Some(mut result), true) = (factory.result, shape.has_default) else { return };
        if factory.is_arrow_body
            && result.of(file.source.text).starts_with("({")
            && result.of(file.source.text).ends_with("})")
            && factory.keys.is_some()
        {
            result = Range::new(result.start + 1, result.end - 1);
        } else if factory.is_arrow_body {
            file.buffer.insert(result.start, format!("({open}"));
            return file.buffer.insert(result.end, format!("{close})"));
        }
        file.buffer.insert(result.start, open);
        return file.buffer.insert(result.end, close);
    }
    let result = match manual_mock(file.plan.graph, mocked) {
        Some(manual) => format!(
            "import({})",
            print::string(
                &file.plan.layout.paths[manual].relative_to(&file.module.path.parent()),
                style.quote
            )
        ),
        None => {
            let functions: Vec<_> = shape
                .names
                .iter()
                .map(|name| format!("{}: jest.fn()", print::key(name, style)))
                .collect();
            let object = print::braces(&functions, 60, style);
            if shape.has_default {
                format!("({open}{object}{close})")
            } else {
                format!("({object})")
            }
        }
    };
    file.buffer.insert(site.argument.end, format!(", () => {result}"));
}

/// The old mock stays for the dependencies that require the builtin, and imports get the same mock.
fn mock_builtin_import(file: &mut Emitter<'_>, site: &Site, statement: Range) {
    let name = site.argument.of(file.source.text);
    let namespace = print::braces(&[format!("default: jest.requireMock({name})")], 0, file.style);
    let call = file.statement(&format!("jest.unstable_mockModule({name}, () => ({namespace}))"));
    file.buffer
        .insert(file.source.trailing_end(statement.end), format!("{}{call}", file.style.newline));
}

fn move_above(file: &mut Emitter<'_>, statement: Range, anchor: Range) {
    let extent = Range::new(
        file.source.attached_start(statement.start),
        file.source.trailing_end(statement.end),
    );
    let text = file.buffer.take(extent).expect("the edits within one mock do not overlap");
    file.buffer.remove_statement(extent);
    let is_first = file.facts.statements.first() == Some(&anchor);
    file.buffer.insert(
        if is_first { anchor.start } else { file.source.attached_start(anchor.start) },
        text + file.style.newline,
    );
}
