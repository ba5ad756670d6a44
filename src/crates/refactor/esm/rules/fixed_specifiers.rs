//! A file keeps its name if a specifier that leads to it cannot follow a rename.
//!
//! ```js
//! require('#lib/a');              // goes through package.json
//! require('./link/a');            // goes through a symbolic link
//! proxyquire(`${root}/a`, {});    // is left as it is written
//! ```

use regraft_js::facts::SiteKind;
use regraft_js::project::is_relative;

use super::Rule;
use crate::esm::constraints::{Constraint, Constraints, Reason};
use crate::esm::survey::Survey;

pub const RULE: Rule = Rule::on_facts(check);

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    for (id, module) in survey.modules() {
        let is_untouched = out.has(id, Constraint::KeepText);
        for (_, site, target) in module.sites() {
            let (Some(target), Some(specifier)) = (target.module(), site.specifier.fixed()) else {
                continue;
            };
            let why = if is_untouched {
                "is not edited, and names it"
            } else if site.kind == SiteKind::Loader && site.is_built(&module.text.content) {
                "builds its path for a loader"
            } else if !is_relative(specifier) {
                "names it through a package.json or an alias"
            } else if survey.crosses_symlink(module, specifier) {
                "names it through a link"
            } else {
                continue;
            };
            out.add(target, Constraint::KeepPath, Reason::by(&module.path, why));
        }
    }
}
