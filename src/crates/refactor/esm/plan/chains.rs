//! Modules that each forward the next: `module.exports = require('./next')`.

use std::cmp::Reverse;

use oxc_index::{IndexVec, index_vec};
use regraft_js::facts::SiteId;
use regraft_js::graph::{Graph, ModuleId};

/// For each module that forwards, the last module of its chain and the steps to it.
pub struct Chains(IndexVec<ModuleId, Option<(ModuleId, usize)>>);

impl Chains {
    pub fn new(graph: &Graph, forwards: &IndexVec<ModuleId, Option<SiteId>>) -> Self {
        let mut ends: IndexVec<ModuleId, Option<(ModuleId, usize)>> =
            index_vec![None; forwards.len()];
        for start in graph.ids() {
            let (mut way, mut at) = (Vec::new(), start);
            while let (None, Some(site)) = (ends[at], forwards[at]) {
                // So it stays if it forwards a package, and so a circle ends here.
                ends[at] = Some((at, 0));
                let Some(next) = graph.module(at).site(site).1.module() else { break };
                way.push(std::mem::replace(&mut at, next));
            }
            let (end, known) = ends[at].unwrap_or((at, 0));
            for (steps, id) in (known + 1..).zip(way.into_iter().rev()) {
                ends[id] = Some((end, steps));
            }
        }
        Self(ends)
    }

    pub fn end_of(&self, id: ModuleId) -> ModuleId {
        self.0[id].map_or(id, |(end, _)| end)
    }

    /// Each before the one that it forwards.
    pub fn furthest_first(&self) -> impl Iterator<Item = ModuleId> {
        let mut links: Vec<_> = self
            .0
            .iter_enumerated()
            .filter_map(|(id, end)| Some((Reverse((*end)?.1), id)))
            .collect();
        links.sort_unstable();
        links.into_iter().map(|(_, id)| id)
    }
}
