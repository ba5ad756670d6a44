//! Compiled exports are a plain object, and a namespace has no prototype.
//!
//! ```ts
//! handlers.hasOwnProperty(name);   // Object.prototype.hasOwnProperty.call(handlers, name);
//! ```

use regraft_base::edit::Range;
use regraft_js::graph::Declared;
use regraft_js::syntax::print;

use super::Emitter;
use crate::esm::plan::links::Provider;

const CALL: &str = ".hasOwnProperty(";

impl Emitter<'_> {
    pub(super) fn keep_own_key_tests(&mut self) {
        let plan = self.plan;
        for (site, name, place) in &self.facts.typed.own_key_tests {
            let Some(target) = self.module.targets[*site].module() else { continue };
            let is_namespace = match name {
                Some(name) => matches!(plan.origins.of(target, name), Some((_, Declared::Module))),
                None => plan.is_namespace(&Provider::Own(target)),
            };
            if !is_namespace || !plan.runs_as_module(self.id) {
                continue;
            }
            let namespace = place.of(self.source.text);
            if self.source.slice(place.end, self.source.end()).starts_with(CALL) {
                let head = Range::new(place.start, place.end + CALL.len() as u32);
                self.buffer
                    .replace(head, &format!("Object.prototype.hasOwnProperty.call({namespace}, "));
            } else {
                // As in `(handlers as any).hasOwnProperty(name)`.
                let copy = print::braces(&[format!("...{namespace}")], 0, self.style);
                self.buffer.replace(*place, &copy);
            }
        }
    }
}
