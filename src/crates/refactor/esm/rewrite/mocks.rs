//! Keeps Jest's mocks applying, now that what they replace is imported.
//!
//! ```js
//! const api = require('./api');                   // jest.unstable_mockModule('./db.js', () => ({ get: jest.fn() }));
//! jest.mock('./db', () => ({ get: jest.fn() }));  // const api = await import('./api.js');
//! ```

use regraft_base::edit::Range;
use regraft_js::modules::facts::{LOAD, MockCall, Site, SiteId, SiteKind};
use regraft_js::modules::{ModuleId, Target};
use regraft_js::syntax::print;

use super::Rewriter;
use crate::esm::findings::Code;

impl Rewriter<'_> {
    pub(super) fn convert_mocks(&mut self) {
        let Some(jest) = self.plan.survey.toolchain(self.id).jest.as_ref() else { return };
        if self.facts.uses_global("jest") {
            self.helper("@jest/globals", "jest");
        }
        let is_left_in_place = |(id, site, _): &(SiteId, &Site, &Target)| {
            site.kind == SiteKind::Require
                && site.routine == LOAD
                && !matches!(self.plan.load(self.id, *id), crate::esm::plan::loads::Load::Static(_))
        };
        let first_load = self.module.sites().find(is_left_in_place).and_then(|(_, site, _)| {
            self.facts.statements.iter().find(|it| it.contains(site.range))
        });
        for (_, site, target) in self.module.sites() {
            let SiteKind::Mock(call) = &site.kind else { continue };
            // Babel's plugin would move these above the import of `jest`, by way of a `require`.
            match &*call.method {
                "mock" => self.buffer.replace(call.method_range, "doMock"),
                "unmock" => self.buffer.replace(call.method_range, "dontMock"),
                _ => {}
            }
            let Some(statement) =
                call.statement.filter(|_| matches!(&*call.method, "mock" | "unmock"))
            else {
                continue;
            };
            match target {
                Target::Module(mocked) if self.plan.converts(*mocked) => {
                    self.mock_module(site, call, *mocked)
                }
                Target::Builtin(_) if call.method == "mock" => {
                    self.mock_builtin_import(site, statement)
                }
                _ => {}
            }
            if let Some(first) =
                first_load.filter(|first| jest.hoists_mocks && first.start < statement.start)
            {
                self.move_above(statement, *first);
            }
        }
    }

    fn mock_module(&mut self, site: &Site, call: &MockCall, mocked: ModuleId) {
        self.remark(
            Code::MockRewritten,
            site.range.start,
            "`jest.mock` does not apply to ES modules, so this is now `jest.unstable_mockModule`.",
        );
        self.buffer.replace(call.method_range, "unstable_mockModule");
        let (shape, style) = (self.plan.shape(mocked), self.style);
        let (open, close) =
            if style.brace_spaces { ("{ default: ", " }") } else { ("{default: ", "}") };
        if let Some(factory) = &call.factory {
            let Some(mut result) = factory.result.filter(|_| shape.has_default) else { return };
            if factory.is_arrow_body
                && result.of(self.source.text).starts_with("({")
                && result.of(self.source.text).ends_with("})")
                && factory.keys.is_some()
            {
                result = Range::new(result.start + 1, result.end - 1);
            } else if factory.is_arrow_body {
                self.buffer.insert(result.start, format!("({open}"));
                return self.buffer.insert(result.end, format!("{close})"));
            }
            self.buffer.insert(result.start, open);
            return self.buffer.insert(result.end, close);
        }
        let result = match self.plan.survey.manual_mock(mocked) {
            Some(manual) => format!(
                "import({})",
                print::string(
                    &self.plan.layout.paths[manual].relative_to(&self.module.path.parent()),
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
        self.buffer.insert(site.argument.end, format!(", () => {result}"));
    }

    /// The old mock stays for the dependencies that require the builtin, and imports get the same mock.
    fn mock_builtin_import(&mut self, site: &Site, statement: Range) {
        let name = site.argument.of(self.source.text);
        let namespace =
            print::braces(&[format!("default: jest.requireMock({name})")], 0, self.style);
        let call =
            self.statement(&format!("jest.unstable_mockModule({name}, () => ({namespace}))"));
        self.buffer.insert(
            self.source.trailing_end(statement.end),
            format!("{}{call}", self.style.newline),
        );
    }

    fn move_above(&mut self, statement: Range, anchor: Range) {
        let extent = Range::new(
            self.source.attached_start(statement.start),
            self.source.trailing_end(statement.end),
        );
        let text = self.buffer.take(extent).expect("the edits within one mock do not overlap");
        self.buffer.remove_statement(extent);
        let is_first = self.facts.statements.first() == Some(&anchor);
        self.buffer.insert(
            if is_first { anchor.start } else { self.source.attached_start(anchor.start) },
            text + self.style.newline,
        );
    }
}
