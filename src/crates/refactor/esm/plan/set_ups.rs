//! The statements of TypeScript that have to run before an import below them.
//!
//! ```ts
//! process.env.MODE = 'test';
//! import { db } from './db';   // tsc kept this in its place, and Node would run it first.
//! ```

use regraft_base::edit::Range;
use regraft_js::graph::{ModuleId, Target};
use regraft_js::project::Rules;
use regraft_js::syntax::Language;

use super::Plan;
use super::links::{Link, Provider};
use super::loads::Load;
use super::order::Timeline;

impl Plan<'_> {
    /// The last import of the file that cannot load before the code above it.
    pub fn last_held_import(&self, id: ModuleId) -> Option<Range> {
        let module = self.graph.module(id);
        if !self.converts(id) || !matches!(module.language, Language::TypeScript | Language::Tsx) {
            return None;
        }
        let (mut timeline, mut last) = (Timeline::new(self, id), None);
        let hoisted = Load::Static(Link::new(None, Provider::Default));
        for (_, site, target) in
            module.load_sites().filter(|(_, site, _)| site.is_needed_at_runtime())
        {
            if site.import().is_none() {
                timeline.record(site, target, &Load::AsIs);
                continue;
            }
            // The compiler's rules find a dependency's declarations, where Node's find its code.
            let code = site.specifier.fixed().filter(|_| matches!(target, Target::Foreign(_))).map(
                |specifier| {
                    self.graph.target(self.graph.resolver.resolve(
                        &module.path,
                        specifier,
                        Rules::Require,
                    ))
                },
            );
            if timeline.obstacle(site, code.as_ref().unwrap_or(target)).is_some() {
                last = Some(site.range);
            }
            timeline.record(site, target, &hoisted);
        }
        last
    }
}
