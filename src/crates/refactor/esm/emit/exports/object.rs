//! A variable takes the place of `module.exports`, whatever is done to it.
//!
//! ```js
//!                                  // const verbs = {};
//! for (const verb of all)          // for (const verb of all)
//!   exports[verb] = make(verb);    //   verbs[verb] = make(verb);
//!                                  // export default verbs;
//! ```

use regraft_base::edit::Range;
use regraft_js::facts::{ExportReference, Via};

use super::Emitter;
use crate::esm::plan::structure::Structure;

impl Emitter<'_> {
    pub(super) fn export_object(&mut self, structure: &Structure<'_>) {
        let exports = &self.facts.exports;
        let references = &exports.references;
        let places: Vec<Range> = references.iter().map(|reference| reference.range).collect();
        let is_replaced =
            |via| references.iter().any(|reference| reference.via == via && reference.replaces());
        let is_used = |via| references.iter().any(|reference| reference.via == via);
        let holder = self.holder_name(&places, false);

        let is_first_object_unseen = references.iter().all(ExportReference::replaces)
            && !is_used(Via::Exports)
            && references.iter().any(|it| !it.conditional);
        let keyword = if is_replaced(Via::ModuleExports) { "let" } else { "const" };
        self.block.prelude.push(self.statement(&format!(
            "{keyword} {holder}{}",
            if is_first_object_unseen { "" } else { " = {}" }
        )));
        // Once either is replaced, the names that were one object can part ways.
        let keeps_exports =
            is_used(Via::Exports) && (is_replaced(Via::Exports) || is_replaced(Via::ModuleExports));
        if keeps_exports {
            let is_declared = exports.statements.iter().any(|it| it.declares_exports)
                || self.facts.symbols.iter().any(|it| it.top_level && it.name == "exports");
            let keyword = if is_declared {
                "var"
            } else if is_replaced(Via::Exports) {
                "let"
            } else {
                "const"
            };
            self.block.prelude.push(self.statement(&format!("{keyword} exports = {holder}")));
        }
        let this = (is_used(Via::This) && is_replaced(Via::ModuleExports))
            .then(|| self.scope.fresh(&["firstExports"], &places));
        self.block.prelude.extend(
            this.as_ref().map(|this| format!("const {this} = {holder}{}", self.style.semicolon())),
        );

        for reference in references {
            match reference.via {
                Via::Exports if keeps_exports => {}
                Via::This => self.replace_reference(reference, this.as_ref().unwrap_or(&holder)),
                Via::Exports | Via::ModuleExports => self.replace_reference(reference, &holder),
            }
        }
        self.buffer.append(self.statement(&format!("export default {holder}")));
        for statement in self.names_beside(&holder, structure) {
            self.buffer.append(statement);
        }
    }
}
