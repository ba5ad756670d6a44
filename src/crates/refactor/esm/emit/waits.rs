//! Makes the functions around a test's new `await import()` asynchronous.
//!
//! ```js
//! jest.isolateModules(() => { db = require('./db'); });
//! await jest.isolateModulesAsync(async () => { db = await import('./db.js'); });
//! ```

use std::collections::BTreeSet;

use regraft_base::edit::Range;
use regraft_js::facts::WaitChange;

use super::Emitter;
use crate::esm::plan::loads::Load;

impl Emitter<'_> {
    pub(super) fn make_callers_wait(&mut self) {
        let (plan, mut changes) = (self.plan, BTreeSet::new());
        for wait in &self.facts.waits {
            let Load::Awaited(link) = plan.load(self.id, wait.site) else { continue };
            changes.extend(&wait.changes);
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
                WaitChange::Isolate(method) => self.buffer.insert(method.end, "Async"),
                WaitChange::Rejects(end) => self.buffer.insert(end, ".rejects"),
                WaitChange::Resolves { matcher, .. } => {
                    self.buffer.replace(matcher, ".resolves.toBeDefined()")
                }
            }
        }
    }

    fn await_operand(&mut self, call: Range) {
        let source = self.source;
        let before = source.slice(0, source.previous_token_end(call.start));
        let starts_statement = source.starts_line(call.start)
            && !before.ends_with(['(', '[', ',', '=', '>', ':', '?', '&', '|', '+']);
        let guard = if starts_statement && !self.style.semicolons { ";" } else { "" };
        self.buffer.insert(call.start, format!("{guard}(await "));
        self.buffer.insert(call.end, ")");
    }
}
