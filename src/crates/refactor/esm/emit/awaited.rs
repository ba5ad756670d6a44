//! Turns a `require` that cannot load any earlier into `await import()`.
//!
//! ```js
//! if (debug) require('./trace').start();   // if (debug) (await import('./trace.js')).start();
//! ```

use regraft_base::edit::{Code, Level, Range};
use regraft_js::facts::{Form, LOAD, Pattern, Site};
use regraft_js::graph::Target;
use regraft_js::syntax::print;

use super::Emitter;
use super::import_block::json_attribute;
use crate::esm::construct::Construct;
use crate::esm::plan::links::Link;

pub const AWAITED_IMPORT: Code = Code {
    name: "awaited-import",
    level: Level::Review,
    meaning: "A `require` in a program became `await import()`, to keep its place in the order or \
              its condition",
    next_step: "Check that nothing depends on this load being synchronous.",
};

impl Emitter<'_> {
    pub(super) fn await_import(&mut self, site: &Site, target: &Target, link: &Link) {
        // A test runner's loader waits for the whole file, so nothing is left to check.
        if self.plan.constraints.loader(self.id).is_none() {
            self.remark(
                &AWAITED_IMPORT,
                site.range.start,
                "It cannot load any earlier, so it is now `await import()`.",
            );
        }
        let call = self.import_call(site, target, link);
        let (pattern, declarator) = match &site.form {
            Form::Declarator { declaration, index, pattern } => {
                (Some(pattern), self.facts.declarations[*declaration].declarators[*index as usize])
            }
            _ => (None, site.range),
        };
        let has_names = match (pattern, &site.member) {
            (Some(Pattern::Names { names, .. }), _) => {
                names.iter().all(|name| self.offers(&link.provider, target, &name.key))
            }
            (_, Some(member)) => {
                !member.is_method_call
                    && !member.is_written
                    && self.offers(&link.provider, target, &member.name)
            }
            _ => false,
        };
        let is_namespace = has_names
            || self.is_namespace(&link.provider)
            || (pattern.is_none() && !site.usage.is_used() && !self.is_initialiser(site));
        let after = self.source.slice(self.source.next_token(site.range.end), self.source.end());
        let is_operand = site.member.is_some() || after.starts_with(['.', '[', '(', '?', '`']);
        let guard = if site.starts_statement && !self.style.semicolons { ";" } else { "" };
        let text = match pattern {
            Some(Pattern::Name(symbol)) if !is_namespace && site.member.is_none() => {
                let name = Range::new(
                    declarator.start,
                    declarator.start + self.facts.symbol(*symbol).name.len() as u32,
                );
                let pattern = print::braces(
                    &[format!("default: {}", self.scope.name_of(*symbol))],
                    0,
                    self.style,
                );
                self.buffer.overwrite(name, pattern);
                call
            }
            _ if is_namespace && !is_operand => call,
            _ => {
                self.uses(Construct::AwaitedMember);
                format!("{guard}({call}){}", if is_namespace { "" } else { ".default" })
            }
        };
        self.buffer.replace(site.range, &text);
    }

    fn is_initialiser(&self, site: &Site) -> bool {
        matches!(site.form, Form::Inline { hint: Some(_), .. })
    }

    pub(super) fn import_call(&mut self, site: &Site, target: &Target, link: &Link) -> String {
        self.uses(if site.routine == LOAD {
            Construct::TopLevelAwait
        } else {
            Construct::DynamicImport
        });
        if let Some(each) =
            self.facts.folder_loops.iter().find(|it| it.statement.contains(site.range))
            && matches!(target, Target::Computed)
        {
            return format!("await import({})", self.listed_specifier(each));
        }
        let line = self.empty_line(site, target, link);
        let options = print::braces(
            &[json_attribute(self.style).replacen(" with", "with:", 1)],
            0,
            self.style,
        );
        if line.is_json {
            format!("await import({}, {options})", line.specifier)
        } else {
            format!("await import({})", line.specifier)
        }
    }
}
