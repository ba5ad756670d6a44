//! Cycles, which only convert if no member looks at another before that one has finished.
//!
//! ```js
//! // shape.js
//! module.exports = Shape;
//! const Circle = require('./circle');   // circle.js extends Shape, which an import would not have run yet.
//! ```

use oxc_index::{IndexVec, index_vec};
use regraft_js::modules::components::components;
use regraft_js::modules::facts::{Form, LOAD, Pattern, SiteId, SiteKind, Step};
use regraft_js::modules::{Footprints, Graph, Module, ModuleId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Plan;
use super::loads::Load;
use crate::esm::findings::{Code, Remark};

/// Each entry into a cycle takes one simulation. Past this many steps in all, the cycle stays.
const BUDGET: usize = 20_000_000;

type Edge = (ModuleId, SiteId);

pub struct Cycles {
    /// For each module, the group of modules that can all reach one another by any site.
    group_of: IndexVec<ModuleId, u32>,
    /// The groups that can all reach one another while loading.
    knots: Vec<Knot>,
}

struct Knot {
    /// Sorted.
    members: Vec<ModuleId>,
    /// For each member, the sites within the knot that its loading runs.
    edges: Vec<Vec<Edge>>,
    /// For each member, the sites within the knot whose value its loading uses.
    uses: Vec<Vec<Edge>>,
}

impl Cycles {
    pub fn new(graph: &Graph, footprints: &Footprints<'_>) -> Self {
        let loaded = |(from, site): Edge| {
            let (site, target) = graph.module(from).site(site);
            target
                .module()
                .filter(|_| site.is_needed_at_runtime() && site.kind != SiteKind::DynamicImport)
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

    pub fn are_linked(&self, a: ModuleId, b: ModuleId) -> bool {
        self.group_of[a] == self.group_of[b]
    }
}

impl Plan<'_> {
    pub(super) fn keep_unsafe_cycles(&mut self) {
        for index in 0..self.cycles.knots.len() {
            let knot = &self.cycles.knots[index];
            let Some(why) = knot
                .members
                .iter()
                .any(|id| self.converts(*id))
                .then(|| self.why_unsafe(knot))
                .flatten()
            else {
                continue;
            };
            let places: Vec<_> = knot
                .members
                .iter()
                .zip(&knot.edges)
                .map(|(id, edges)| (*id, edges.iter().find(|(from, _)| from == id).copied()))
                .collect();
            for (id, edge) in places {
                let offset =
                    edge.map_or(0, |(_, site)| self.graph.module(id).site(site).0.range.start);
                self.keep(id, || {
                    Remark::new(Code::Cycle, offset, format!("It is in a cycle, and {why}."))
                });
            }
        }
    }

    fn why_unsafe(&self, knot: &Knot) -> Option<String> {
        let graph = self.graph;
        let path = |id: ModuleId| &graph.module(id).path;
        let is_import = |(from, site): &Edge| {
            matches!(self.load(*from, *site), Load::Static(_)) || !self.requires(*from, *site)
        };
        if let Some((from, _)) = knot.edges.iter().flatten().find(|edge| !is_import(edge)) {
            return Some(format!(
                "{} has to `require` a part of it, which fails for an ES module that is still loading",
                path(*from)
            ));
        }
        let index_of = |(from, site): Edge| {
            let target = graph.module(from).site(site).1.module();
            target
                .and_then(|target| knot.members.binary_search(&target).ok())
                .expect("a knot's edges stay within it")
        };
        let is_entry = |id: ModuleId| {
            let (module, role) = (graph.module(id), self.survey.role(id));
            let from_outside = |(from, site): &Edge| {
                let site = graph.module(*from).site(*site).0;
                site.is_needed_at_runtime()
                    && (knot.members.binary_search(from).is_err() || site.routine != LOAD)
            };
            (role.public && !module.is_compiled())
                || role.is_entry
                || role.required_blindly
                || module.referrers.iter().any(from_outside)
        };
        let mut entries: Vec<_> =
            (0..knot.members.len()).filter(|index| is_entry(knot.members[*index])).collect();
        // A program that its own modules require back could be any of them.
        if entries.is_empty()
            || knot.members.iter().any(|id| {
                graph.module(*id).path.parent() == graph.package(graph.module(*id).package).folder
                    && !graph.module(*id).is_compiled()
            })
        {
            entries = (0..knot.members.len()).collect();
        }
        let size: usize = knot.edges.iter().chain(&knot.uses).map(Vec::len).sum();
        if size.saturating_mul(entries.len()) > BUDGET {
            return Some("it is too large to check".into());
        }
        let successors: Vec<Vec<usize>> = knot
            .edges
            .iter()
            .map(|edges| edges.iter().map(|edge| index_of(*edge)).collect())
            .collect();
        let mut checked = FxHashSet::default();
        for entry in entries {
            let finish = finishing_order(&successors, entry);
            for (index, id) in knot.members.iter().enumerate() {
                let is_unfinished = |edge: &&Edge| finish[index_of(**edge)] >= finish[index];
                if let Some(edge) = knot.uses[index].iter().find(is_unfinished) {
                    return Some(format!(
                        "{} uses {} before that has finished loading",
                        path(*id),
                        path(knot.members[index_of(*edge)])
                    ));
                }
                for edge in knot.edges[index]
                    .iter()
                    .filter(is_unfinished)
                    .filter(|edge| checked.insert(**edge))
                {
                    let target = knot.members[index_of(*edge)];
                    if !sees_final_exports(
                        graph.module(edge.0),
                        edge.1,
                        graph.module(target),
                        &knot.edges[index_of(*edge)],
                    ) {
                        return Some(format!(
                            "{} holds on to a half-built {}",
                            path(*id),
                            path(target)
                        ));
                    }
                }
            }
        }
        None
    }
}

/// For each node, how many finish before it when loading starts at `entry`. Both formats agree on that.
fn finishing_order(successors: &[Vec<usize>], entry: usize) -> Vec<usize> {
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

/// Whether a site that runs while `target` is loading gets the object that `target` ends up exporting.
fn sees_final_exports(
    module: &Module,
    site: SiteId,
    target: &Module,
    target_edges: &[Edge],
) -> bool {
    let (site, _) = module.site(site);
    let holds_object = match &site.form {
        Form::Declarator { pattern: Pattern::Name(symbol), .. } => {
            site.member.is_none()
                && module.facts.symbol(*symbol).is_constant()
                && module.facts.symbol(*symbol).top_level
                && !site.usage.early
        }
        Form::Statement(_) => return true,
        _ => site.import().is_some(),
    };
    let first_require = target_edges
        .first()
        .and_then(|(_, site)| target.facts.sites.get(*site))
        .map_or(0, |site| site.range.start);
    let exports = &target.facts.exports;
    let mut replacements = exports.references.iter().filter(|reference| reference.replaces());
    let is_early = |index: u32| exports.statements[index as usize].statement.end <= first_require;
    holds_object
        && exports.assignment.is_none()
        && replacements.all(|reference| reference.statement.is_some_and(is_early))
}
