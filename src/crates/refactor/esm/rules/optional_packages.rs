//! Under a `catch` that looks for `MODULE_NOT_FOUND`, a package that may be missing is still
//! required. A failed `import` has another code.
//!
//! ```js
//! try { require('./native'); }   // native.js requires an optional dependency
//! catch (error) { if (error.code !== 'MODULE_NOT_FOUND') throw error; }
//! ```

use regraft_js::facts::SiteKind;
use regraft_js::graph::Target;
use regraft_js::project::package_name;

use super::Rule;
use crate::esm::constraints::{Constraints, SiteConstraint};
use crate::esm::findings::Remark;
use crate::esm::plan::links::NEEDS_REQUIRE;
use crate::esm::survey::Survey;

pub const RULE: Rule = Rule::on_facts(check);

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    let catchers = survey.modules().filter(|(_, it)| it.facts.traits.checks_not_found_code);
    let tried = catchers.flat_map(|(_, module)| module.sites()).filter(|(_, site, _)| site.in_try);
    for id in survey.reach(tried.filter_map(|(.., target)| target.module())) {
        let module = survey.graph.module(id);
        let manifest = &survey.graph.package(module.package).manifest;
        for (site_id, site, target) in module.sites() {
            if let (SiteKind::Require, Target::Foreign(_), Some(specifier)) =
                (&site.kind, target, site.specifier.fixed())
                && !manifest.always_has(package_name(specifier))
            {
                let reason = format!(
                    "{specifier:?} may be missing, and a caller expects the error that `require` gives."
                );
                let why = Remark::new(&NEEDS_REQUIRE, site.range.start, reason);
                out.add_for_site(id, site_id, SiteConstraint::Required, why);
            }
        }
    }
}
