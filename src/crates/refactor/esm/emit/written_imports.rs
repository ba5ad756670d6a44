//! Takes what new code needs from an import that the file has already.
//!
//! ```ts
//! import path from 'path';       // path.dirname(...)
//! import { URL } from 'url';     // import { fileURLToPath, URL } from 'url';
//! ```

use regraft_js::facts::{Import, ImportedName};
use regraft_js::graph::Target;
use regraft_js::syntax::print;

use super::Emitter;

impl Emitter<'_> {
    /// The expression for a builtin's export, if one of the imports that open the file can give it.
    pub(super) fn by_written_import(&mut self, builtin: &str, name: &str) -> Option<String> {
        let import = self.module.sites().find_map(|(id, site, target)| {
            let is_it = matches!(target, Target::Builtin(it) if it == builtin)
                && self.block.statements.contains(&site.range)
                && self.plan.load(self.id, id).link().is_none_or(|link| link.rewrite.is_none());
            site.import().filter(|it| is_it && !(it.type_only || it.is_export || it.is_bare()))
        })?;
        let is_unshadowed = |it: &&ImportedName| {
            self.facts.symbols.iter().filter(|symbol| symbol.name == it.local).count() == 1
        };
        if let Some(known) = import.names.iter().filter(is_unshadowed).find(|it| it.name == name) {
            return Some(known.local.to_string());
        }
        match import.default.iter().chain(&import.namespace).find(is_unshadowed) {
            Some(whole) => Some(format!("{}.{name}", whole.local)),
            None => self.add_name(import, name),
        }
    }

    /// By the alphabet, which any rule on the order of names accepts.
    fn add_name(&mut self, import: &Import, name: &str) -> Option<String> {
        let (source, last) = (self.source, import.names.last()?);
        let local = self.scope.fresh(&[name], &[]);
        let new = print::import_specifier(name, &local, self.style);
        let gap = if source.starts_line(last.range.start) {
            [self.style.newline, source.indentation(last.range.start)].concat()
        } else {
            " ".to_owned()
        };
        match import.names.iter().find(|it| it.name.to_lowercase() > name.to_lowercase()) {
            Some(next) => self.buffer.insert(next.range.start, format!("{new},{gap}")),
            None => self.buffer.insert(last.range.end, format!(",{gap}{new}")),
        }
        Some(local)
    }
}
