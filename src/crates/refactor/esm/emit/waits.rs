//! Makes the functions around a test's new `await import()` asynchronous.
//!
//! ```js
//! jest.isolateModules(() => { db = require('./db'); });
//! await jest.isolateModulesAsync(async () => { db = await import('./db.js'); });
//! ```

use std::collections::BTreeSet;

use regraft_base::edit::Range;
use regraft_js::facts::{SiteId, WaitChange};

use super::Emitter;
use super::scope::name_for_path;
use crate::esm::construct::Construct;
use crate::esm::plan::links::Link;
use crate::esm::plan::loads::Load;

impl Emitter<'_> {
    pub(super) fn make_callers_wait(&mut self) {
        let (plan, mut changes) = (self.plan, BTreeSet::new());
        for wait in &self.facts.waits {
            let Load::Awaited(link) = plan.load(self.id, wait.site) else { continue };
            changes.extend(&wait.changes);
            if wait.changes == [WaitChange::Lift] {
                self.lift(wait.site, link);
            }
            if let Some(WaitChange::Resolves { callback, .. }) = wait.changes.first() {
                let (site, target) = self.module.site(wait.site);
                let call = self.import_call(site, target, link);
                self.buffer.replace(*callback, call.trim_start_matches("await "));
                changes.remove(&WaitChange::Async(callback.start));
            }
        }
        for change in changes {
            match change {
                WaitChange::Async(start) => self.buffer.insert(start, "async "),
                WaitChange::Await { call, is_operand: false } => {
                    self.buffer.insert(call.start, "await ")
                }
                WaitChange::Await { call, is_operand: true } => self.await_operand(call),
                WaitChange::Lift => {}
                WaitChange::Isolate(method) => self.buffer.insert(method.end, "Async"),
                WaitChange::Rejects(end) => self.buffer.insert(end, ".rejects"),
                WaitChange::Resolves { matcher, .. } => {
                    self.buffer.replace(matcher, ".resolves.toBeDefined()")
                }
            }
        }
    }

    /// Leaves a variable in the place of the `await import()` that has been written for the site.
    fn lift(&mut self, id: SiteId, link: &Link) {
        let (site, target) = self.module.site(id);
        let mut statements = self.facts.statements.iter();
        let (Some(suite), Ok(written)) =
            (statements.find(|it| it.contains(site.range)), self.buffer.take(site.range))
        else {
            return;
        };
        self.uses(Construct::TopLevelAwait);
        let call = self.import_call(site, target, link);
        let stem = name_for_path(site.specifier.fixed().unwrap_or_default());
        let name = self.unique_name(&format!("{stem}Module"));
        let declaration = self.statement(&format!("const {name} = {call}"));
        let at = self.source.attached_start(suite.start);
        let is_first = self.facts.statements.first() == Some(suite);
        self.buffer.insert(
            if is_first { suite.start } else { at },
            declaration + &self.style.newline.repeat(2),
        );
        self.buffer.overwrite(
            site.range,
            written.replace(&format!("({call})"), &call).replace(&call, &name),
        );
    }

    fn await_operand(&mut self, call: Range) {
        let source = self.source;
        let before = source.slice(0, source.previous_token_end(call.start));
        let starts_statement = source.starts_line(call.start)
            && !before.ends_with(['(', '[', ',', '=', '>', ':', '?', '&', '|', '+']);
        let guard = if starts_statement && !self.style.semicolons { ";" } else { "" };
        self.uses(Construct::AwaitedMember);
        self.buffer.insert(call.start, format!("{guard}(await "));
        self.buffer.insert(call.end, ")");
    }
}
