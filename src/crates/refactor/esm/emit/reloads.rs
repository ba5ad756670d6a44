//! Has a test import a file under a new URL, where it used to drop it from `require.cache`.
//!
//! ```js
//! delete require.cache[require.resolve('../config')];   // reloads += 1;
//! config = require('../config');                        // config = await importAgain('../config.js');
//! ```

use regraft_js::graph::Target;
use regraft_js::graph::reloads::Call;
use regraft_js::syntax::print;

use super::Emitter;
use crate::esm::construct::Construct;

impl Emitter<'_> {
    pub(super) fn convert_reloads(&mut self) {
        let Some(reloads) = self.plan.survey.reloads.get(&self.id) else { return };
        let is_test = self.plan.survey.is_test(self.id);
        self.uses(if is_test { Construct::DynamicImport } else { Construct::TopLevelAwait });
        let counter = self.scope.unique(&["reloads", "reloadCount"]);
        let load = self.scope.unique(&["importAgain"]);
        self.declare_loader(&load, &counter, reloads.drops.is_empty());
        for &statement in &reloads.tools {
            self.buffer.remove_statement(statement);
        }
        for &drop in &reloads.drops {
            self.buffer.replace(drop, &format!("{counter} += 1"));
        }
        for &start in &reloads.functions {
            self.buffer.insert(start, "async ");
        }
        for &(call, target) in &reloads.loads {
            let path =
                print::string(&self.path_to(&Target::Module(target), true), self.style.quote);
            self.buffer.replace(call.range, &format!("{load}({path})"));
            self.wait_for(call);
        }
        reloads.helper_calls.iter().for_each(|call| self.wait_for(*call));
    }

    fn declare_loader(&mut self, name: &str, counter: &str, counts_itself: bool) {
        // Tests may share a process, and so each needs URLs of its own.
        let own = self.plan.survey.path_in_package(self.id).trim_end_matches(".js");
        let key = own.replace(|it: char| !it.is_ascii_alphanumeric(), "-");
        let pattern = print::braces(&["default: value".to_owned()], 0, self.style);
        let body = [
            counts_itself.then(|| format!("{counter} += 1")),
            Some(format!("const url = `${{file}}?{key}=${{{counter}}}`")),
            Some(format!("const {pattern} = await import(url)")),
            Some("return value".to_owned()),
        ];
        let newline = self.style.newline;
        let lines = body.into_iter().flatten();
        let body: String = lines
            .map(|it| format!("{}{}{newline}", self.style.indent, self.statement(&it)))
            .collect();
        let space = self.style.after_name();
        let declarations = [
            self.statement(&format!("let {counter} = 0")),
            format!("{newline}async function {name}{space}(file) {{{newline}{body}}}"),
        ];
        self.block.prelude.extend(declarations);
    }

    fn wait_for(&mut self, Call { range, is_operand }: Call) {
        let before = self.source.slice(0, self.source.previous_token_end(range.start));
        if !is_operand {
            // Linters object to `return await`, which only matters inside a `try`.
            let is_result = (before.ends_with("return") || before.ends_with("=>"))
                && (self.source.ends_line(range.end)
                    || self.source.slice(range.end, self.source.end()).starts_with([';', ')']));
            if !is_result || self.source.text.contains("try {") {
                self.buffer.insert(range.start, "await ");
            }
            return;
        }
        let may_join = self.source.starts_line(range.start)
            && !self.style.semicolons
            && !before.ends_with(['(', '[', ',', '=', '>', '?', ':', '&', '|']);
        self.uses(Construct::AwaitedMember);
        self.buffer.insert(range.start, if may_join { ";(await " } else { "(await " });
        self.buffer.insert(range.end, ")");
    }
}
