//! Finds the modules that can all reach one another, and those that do so while they load.

use oxc_index::{IndexVec, index_vec};
use regraft_js::facts::{SiteId, SiteKind, Step};
use regraft_js::graph::components::components;
use regraft_js::graph::{Footprints, Graph, ModuleId};
use rustc_hash::FxHashMap;

/// A site, with the module that has it.
pub type Edge = (ModuleId, SiteId);

pub struct Cycles {
    /// For each module, the group of modules that can all reach one another by any site.
    group_of: IndexVec<ModuleId, u32>,
    knots: Vec<Knot>,
}

/// A cycle of modules that can all reach one another while loading.
pub struct Knot {
    /// Sorted.
    pub members: Vec<ModuleId>,
    /// For each member, the sites within the knot that its loading runs.
    pub edges: Vec<Vec<Edge>>,
    /// For each member, the sites within the knot whose value its loading uses.
    pub uses: Vec<Vec<Edge>>,
}

impl Cycles {
    pub fn new(graph: &Graph, footprints: &Footprints<'_>) -> Self {
        let loaded = |(from, site): Edge| {
            let (site, target) = graph.module(from).site(site);
            if site.is_needed_at_runtime() && site.kind != SiteKind::DynamicImport {
                target.module()
            } else {
                None
            }
        };
        let all_edges = |id: ModuleId| {
            graph.module(id).sites().filter_map(|(site, ..)| loaded((id, site))).collect::<Vec<_>>()
        };
        let mut group_of = index_vec![0; graph.modules.len()];
        let mut runs: FxHashMap<ModuleId, (Vec<Edge>, Vec<Edge>)> = FxHashMap::default();
        for (index, group) in
            components(graph.modules.len(), graph.ids(), all_edges).iter().enumerate()
        {
            group.iter().for_each(|id| group_of[*id] = index as u32 + 1);
            if group.len() == 1 && !all_edges(group[0]).contains(&group[0]) {
                continue;
            }
            let is_member = |id: ModuleId| group_of[id] == index as u32 + 1;
            for &id in group {
                let (mut edges, mut uses) = (Vec::new(), Vec::new());
                for (module, routine) in footprints.run_while_loading(id, is_member) {
                    let facts = &graph.module(module).facts;
                    edges.extend(
                        graph
                            .module(module)
                            .sites()
                            .filter(|(_, site, _)| site.routine == routine)
                            .map(|(site, ..)| (module, site)),
                    );
                    uses.extend(facts.routine(routine).steps.iter().filter_map(|(_, step)| {
                        match step {
                            Step::Use { site, .. } => Some((module, *site)),
                            _ => None,
                        }
                    }));
                }
                edges.retain(|edge| loaded(*edge).is_some_and(is_member));
                uses.sort_unstable();
                uses.dedup();
                runs.insert(id, (edges, uses));
            }
        }
        let mut roots: Vec<_> = runs.keys().copied().collect();
        roots.sort_unstable();
        let knots = components(graph.modules.len(), roots, |id| {
            runs[&id].0.iter().filter_map(|edge| loaded(*edge)).collect()
        });
        let knots = knots.into_iter().filter_map(|mut members| {
            members.sort_unstable();
            let within = |edges: &[Edge]| -> Vec<Edge> {
                edges
                    .iter()
                    .copied()
                    .filter(|edge| {
                        loaded(*edge).is_some_and(|to| members.binary_search(&to).is_ok())
                    })
                    .collect()
            };
            let (edges, uses): (Vec<_>, Vec<_>) =
                members.iter().map(|id| (within(&runs[id].0), within(&runs[id].1))).unzip();
            edges.iter().any(|edges| !edges.is_empty()).then_some(Knot { members, edges, uses })
        });
        Self { group_of, knots: knots.collect() }
    }

    pub fn knots(&self) -> &[Knot] {
        &self.knots
    }

    pub fn are_linked(&self, a: ModuleId, b: ModuleId) -> bool {
        self.group_of[a] == self.group_of[b]
    }
}

/// For each node, how many finish before it when loading starts at `entry`. Both formats agree on that.
pub fn finishing_order(successors: &[Vec<usize>], entry: usize) -> Vec<usize> {
    let mut finish = vec![usize::MAX; successors.len()];
    let mut seen = vec![false; successors.len()];
    let mut stack = vec![(entry, successors[entry].iter())];
    seen[entry] = true;
    let mut count = 0;
    while let Some((node, rest)) = stack.last_mut() {
        match rest.next() {
            Some(&next) if !std::mem::replace(&mut seen[next], true) => {
                stack.push((next, successors[next].iter()))
            }
            Some(_) => {}
            None => {
                finish[*node] = count;
                count += 1;
                stack.pop();
            }
        }
    }
    finish
}
