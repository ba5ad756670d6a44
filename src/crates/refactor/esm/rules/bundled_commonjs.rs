//! A file that only runs after some unknown tool stays if it uses CommonJS's own names, since
//! that tool may not know `import.meta`.
//!
//! ```js
//! import logo from './logo';
//! export const folder = __dirname;
//! ```

use regraft_js::graph::ModuleId;

use super::Rule;
use super::compiled_together::COMPILED;
use crate::esm::findings::Remark;
use crate::esm::plan::Plan;
use crate::esm::plan::loads::is_bundled;

pub const RULE: Rule = Rule::on_file(check);

fn check(plan: &Plan<'_>, id: ModuleId) -> Option<Remark> {
    let module = plan.graph.module(id);
    let used = module.facts.runtime.first()?;
    let reason = "A bundler or Babel has to see this in its CommonJS form.";
    (is_bundled(module) && !plan.survey.builds.reads(id))
        .then(|| Remark::new(&COMPILED, used.range.start, reason))
}
