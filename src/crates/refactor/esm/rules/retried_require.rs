//! `require` runs a file again after it has thrown, and `import` never does.
//!
//! ```js
//! function connect() { try { return require('./db'); } catch { setTimeout(connect); } }   // db.js stays
//! ```

use regraft_js::facts::effects::Resources;
use regraft_js::facts::{LOAD, SiteId};
use regraft_js::graph::ModuleId;

use super::Rule;
use super::require_cache::REQUIRE_CACHE;
use crate::esm::findings::Remark;
use crate::esm::plan::Plan;

pub const RULE: Rule = Rule::on_file(check);

fn check(plan: &Plan<'_>, id: ModuleId) -> Option<Remark> {
    let module = plan.graph.module(id);
    let is_retried = |&(from, site): &(ModuleId, SiteId)| {
        let site = plan.graph.site(from, site);
        site.in_try
            && !plan.constraints.compiles_both(from, id)
            && (site.routine != LOAD || site.in_loop || module.referrers.len() > 1)
    };
    let may_throw = plan.footprints.of_body(id).writes.meets(Resources::EXIT);
    let reason =
        "It may throw and be required again, and an ES module that has thrown never runs again.";
    (may_throw && module.referrers.iter().any(is_retried))
        .then(|| Remark::new(&REQUIRE_CACHE, 0, reason))
}
