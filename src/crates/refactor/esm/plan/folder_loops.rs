//! A loop over a folder waits for each file, if all of them can be imported.
//! One that is nested in another, or is inside a function, keeps its `require`.
//!
//! ```js
//! for (const file of files) add(require(`./routes/${file}`));
//! for (const file of files) add((await import(`./routes/${file}`)).default);
//! ```

use oxc_index::IndexVec;
use regraft_js::facts::{FolderLoop, LOAD, SiteId};
use regraft_js::graph::ModuleId;

use super::Plan;
use super::links::{COMPUTED_REQUIRE, Link, Provider};
use super::loads::Load;
use super::order::Timeline;
use crate::esm::construct::Construct;
use crate::esm::findings::Remark;

impl Plan<'_> {
    /// Gives the load of its `require`, and puts those of its files in `loads`.
    pub(super) fn decide_folder_loop<'a>(
        &'a self,
        id: ModuleId,
        each: &FolderLoop,
        timeline: &mut Timeline<'a>,
        loads: &mut IndexVec<SiteId, Load>,
    ) -> Load {
        let module = self.graph.module(id);
        let call = &module.facts.sites[each.site];
        let links: Option<Vec<_>> = each.files.iter().map(|it| self.listed_link(id, *it)).collect();
        let can_wait = self.can_wait_at_top(id) && self.can_use(id, Construct::AwaitInLoop);
        for (site, target) in each.files.iter().map(|file| module.site(*file)) {
            // The files of a `forEach` are among the effects of its callback.
            if site.routine == LOAD {
                timeline.record(site, target, &Load::AsIs);
            }
        }
        match links {
            Some(links) if can_wait && !timeline.has_pending_work_by(each.statement.end) => {
                for (file, link) in each.files.iter().zip(links) {
                    loads[*file] = Load::Awaited(link);
                }
                Load::Awaited(Link::new(Some(each.folder.clone()), Provider::Default))
            }
            _ => {
                let reason = "It loads each file of a folder, and cannot wait for them here.";
                Load::Bridged(Remark::new(&COMPUTED_REQUIRE, call.range.start, reason))
            }
        }
    }

    /// One line loads them all, so each has to give its value as the default export.
    fn listed_link(&self, id: ModuleId, file: SiteId) -> Option<Link> {
        let (site, target) = self.graph.module(id).site(file);
        let link = self.link(id, file, target).ok()?;
        let has_value = !site.usage.is_used() || !self.is_namespace(&link.provider);
        (has_value && self.can_import_in_place(id, site, target)).then_some(link)
    }
}
