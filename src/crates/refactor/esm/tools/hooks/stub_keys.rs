//! proxyquire tells which import a stub is for by its specifier, so the key follows that.
//!
//! ```ts
//! proxyquire('../src/api', { './db': fake });   // './db.js', as api.ts now says
//! ```

use regraft_base::edit::Range;
use regraft_js::graph::ModuleId;
use regraft_js::recognize::loaders::Action;

use crate::esm::emit::Emitter;
use crate::esm::emit::specifiers::as_emitted;
use crate::esm::plan::Plan;

pub fn follow_specifiers(out: &mut Emitter<'_>) {
    let (plan, module) = (out.plan, out.module);
    let has_own_keys = |action| action == Action::Stubbing { keys_are_the_callers: false };
    let loaded = module.sites().filter_map(|(_, site, target)| {
        target.module().filter(|id| {
            plan.converts(*id) && site.loader.is_some_and(|it| has_own_keys(it.action))
        })
    });
    let mut keys: Vec<_> = loaded.flat_map(|id| respelled(plan, id)).collect();
    keys.sort_unstable();
    keys.dedup_by(|a, b| a.0 == b.0);
    for (old, new) in keys {
        for (at, _) in out.source.text.match_indices(old) {
            let (before, after) = (&out.source.text[..at], &out.source.text[at + old.len()..]);
            let is_key = before.ends_with(['\'', '"'])
                && after.starts_with(['\'', '"'])
                && after[1..].trim_start().starts_with([':', ']']);
            if is_key {
                out.buffer.replace(Range::new(at as u32, (at + old.len()) as u32), &new);
            }
        }
    }
}

/// Each specifier of the file that changes, and what it becomes.
fn respelled<'a>(plan: &Plan<'a>, id: ModuleId) -> Vec<(&'a str, String)> {
    let module = plan.graph.module(id);
    let changes = module.sites().filter_map(|(site_id, site, target)| {
        let (old, link) = (site.specifier.fixed()?, plan.load(id, site_id).link()?);
        let new = link.specifier.clone().or_else(|| {
            let path = as_emitted(&plan.layout.paths[target.module()?]);
            Some(path.relative_to(&module.path.parent()))
        })?;
        (new != old).then_some((old, new))
    });
    changes.collect()
}
