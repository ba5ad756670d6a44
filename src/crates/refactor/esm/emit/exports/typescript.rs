//! TypeScript's `export =`, in sources and in hand-written declarations.
//!
//! ```ts
//! declare namespace parse { interface Options {} }
//! export = parse;   // export default parse;
//!                   // export import Options = parse.Options;
//! ```

use regraft_base::edit::Range;
use regraft_js::facts::TsExportAssignment;
use regraft_js::syntax::names::words;
use regraft_js::syntax::{Language, print};
use swc_atoms::Atom;

use super::Emitter;

impl Emitter<'_> {
    pub fn convert_export_assignment(&mut self, assignment: &TsExportAssignment) {
        let head = Range::new(assignment.statement.start, assignment.value.start);
        let is_declarations = self.module.language == Language::Declarations;
        let wants_view = self.plan.shape(self.id).has_require_view() && !is_declarations;
        let holder = match &assignment.variable {
            None if wants_view => {
                let holder = self.holder_name(&[], false);
                self.buffer.replace(head, &format!("const {holder} = "));
                self.buffer.append(self.statement(&format!("export default {holder}")));
                holder
            }
            variable => {
                self.buffer.replace(head, "export default ");
                variable.as_deref().unwrap_or_default().to_owned()
            }
        };
        self.buffer.ending_is_tight = self.facts.statements.last() == Some(&assignment.statement);
        if !holder.is_empty() {
            self.export_members(assignment, &holder);
        }
        if wants_view {
            let view: Vec<_> = self.require_view(&holder).into_iter().collect();
            self.append_list(&view);
        }
    }

    /// With `export =`, the members of its namespace and its properties could be imported by name.
    fn export_members(&mut self, assignment: &TsExportAssignment, holder: &str) {
        let code = self.plan.survey.typings.described_by(self.id);
        let at_runtime = code.map(|code| self.plan.exported_names(code)).unwrap_or_default();
        let mut seen = vec!["default"];
        let is_isolated = self.module.language != Language::Declarations
            && self.plan.compiles_file_by_file(self.id);
        for member in &assignment.members {
            if (!member.is_value || at_runtime.contains(&member.name))
                && !seen.contains(&&*member.name)
            {
                seen.push(&member.name);
                let alias = |local: &str| format!("import {local} = {holder}.{}", member.name);
                self.export_as(&member.name, is_isolated && !member.is_value, alias);
            }
        }
        let text = self.source.text;
        let is_mentioned = |name: &&Atom| words(text).any(|word| word == &***name);
        for name in at_runtime.iter().filter(|name| !seen.contains(&&***name)).filter(is_mentioned)
        {
            // The declarations may lack it after all, and that must not be an error in them.
            let value = format!("typeof {holder} extends {{ {name}: infer T }} ? T : never");
            self.export_as(name, false, |local| format!("declare const {local}: {value}"));
        }
    }

    fn export_as(&mut self, name: &str, marks_type: bool, declaration: impl Fn(&str) -> String) {
        let is_free = self.scope.is_free(name) && !self.declares_type(name);
        if is_free && !marks_type {
            return self.buffer.append(self.statement(&format!("export {}", declaration(name))));
        }
        let local =
            if is_free { name.to_owned() } else { self.scope.unique(&[&format!("{name}Export")]) };
        let specifier = print::export_specifier(&local, name, self.style);
        self.buffer.append(self.statement(&declaration(&local)));
        let list = print::braces(&[specifier], 0, self.style);
        let keywords = if marks_type { "export type" } else { "export" };
        self.buffer.append(self.statement(&format!("{keywords} {list}")));
    }

    /// The scope only knows the names of values.
    fn declares_type(&self, name: &str) -> bool {
        self.facts.statements.iter().any(|statement| {
            let words = statement.of(self.source.text).split([' ', '<', '{', '=', '\n']);
            let mut words = words.skip_while(|word| matches!(*word, "declare" | "export"));
            matches!(words.next(), Some("interface" | "namespace" | "type"))
                && words.next() == Some(name)
        })
    }
}
