//! What a tool's own edits can add to a file, besides imports.
//!
//! ```js
//! const { jest } = import.meta;
//! ```

use super::Emitter;

impl Emitter<'_> {
    /// Puts a statement between the imports and the rest.
    pub fn add_to_prelude(&mut self, code: &str) {
        self.block.prelude.push(self.statement(code));
    }

    /// `name`, with a number if anything in the file has that name.
    pub fn unique_name(&mut self, name: &str) -> String {
        self.scope.unique(&[name])
    }
}
