//! Finds the few changes that would free the most files.
//!
//! A file that stays for the sake of another is counted for that one's reason, and files with the
//! same reason are counted together.

use std::cmp::Reverse;

use regraft_base::edit::Finding;
use regraft_js::graph::ModuleId;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::constraints::Constraint;
use super::findings::{self, Remark};
use super::plan::{Fate, Plan};
use super::rules::tool_configs::TOOL_CONFIG;

const MAX_HOLDS: usize = 3;

#[derive(Clone, Debug, Serialize)]
pub struct Hold {
    /// How many files stay CommonJS for it.
    pub files: usize,
    #[serde(flatten)]
    pub finding: Finding,
}

pub fn largest(plan: &Plan<'_>) -> Vec<Hold> {
    let mut roots = FxHashMap::default();
    let mut groups: FxHashMap<_, (usize, ModuleId, &Remark)> = FxHashMap::default();
    for id in plan.graph.ids().filter(|id| is_worth_freeing(plan, *id)) {
        let Some((root, remark)) = root_of(plan, id, &mut roots) else { continue };
        // A reason with a place is about that file alone.
        let key = (remark.code.name, &*remark.reason, (remark.offset > 0).then_some(root));
        groups.entry(key).or_insert((0, root, remark)).0 += 1;
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_unstable_by_key(|(files, root, _)| (Reverse(*files), *root));
    let hold = |(files, root, remark): (usize, ModuleId, &Remark)| {
        let path = &plan.graph.module(root).path;
        let finding = findings::locate(plan.graph.workspace(), path, vec![remark.clone()]).pop()?;
        Some(Hold { files, finding })
    };
    groups.into_iter().take(MAX_HOLDS).filter_map(hold).collect()
}

fn reason_to_stay<'a>(plan: &'a Plan<'_>, id: ModuleId) -> Option<&'a Remark> {
    match &plan.fates[id] {
        Fate::Stays(remark) => remark.as_ref(),
        _ => None,
    }
}

/// Fixtures, generated files and the settings of tools are as they should be.
fn is_worth_freeing(plan: &Plan<'_>, id: ModuleId) -> bool {
    !plan.has(id, Constraint::KeepText)
        && reason_to_stay(plan, id).is_some_and(|it| it.code.name != TOOL_CONFIG.name)
}

/// `known` has the roots found so far, which keeps a long chain linear.
fn root_of<'a>(
    plan: &'a Plan<'_>,
    start: ModuleId,
    known: &mut FxHashMap<ModuleId, ModuleId>,
) -> Option<(ModuleId, &'a Remark)> {
    let (mut chain, mut id) = (FxHashSet::default(), start);
    while chain.insert(id) {
        let cause = known.get(&id).copied().or(reason_to_stay(plan, id)?.cause);
        id = cause.filter(|cause| reason_to_stay(plan, *cause).is_some()).unwrap_or(id);
    }
    known.extend(chain.into_iter().map(|link| (link, id)));
    Some((id, reason_to_stay(plan, id)?))
}
