//! TypeScript's `export =`, in sources and in hand-written declarations.
//!
//! ```ts
//! declare namespace parse { interface Options {} }
//! export = parse;   // export default parse;
//!                   // export import Options = parse.Options;
//! ```

use regraft_base::edit::Range;
use regraft_js::facts::TsExportAssignment;
use regraft_js::syntax::Language;

use super::Emitter;

impl Emitter<'_> {
    pub(super) fn convert_export_assignment(&mut self, assignment: &TsExportAssignment) {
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
        // With `export =`, the members of the namespace could be imported by name.
        let at_runtime = self
            .plan
            .described_by(self.id)
            .map(|code| self.plan.exported_names(code))
            .unwrap_or_default();
        let mut seen = Vec::new();
        for member in assignment
            .members
            .iter()
            .filter(|member| !member.is_value || at_runtime.contains(&member.name))
        {
            if !seen.contains(&&member.name) && self.scope.is_free(&member.name) {
                seen.push(&member.name);
                self.buffer.append(
                    self.statement(&format!("export import {0} = {holder}.{0}", member.name)),
                );
            }
        }
        if wants_view {
            let view: Vec<_> = self.require_view(&holder).into_iter().collect();
            self.append_list(&view);
        }
    }
}
