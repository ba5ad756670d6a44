//! Reads a dependency to see whether anything could notice it being loaded.
//!
//! If nothing could, `function f() { require('left-pad'); }` can become an `import` at the top of
//! its file.

use std::path::PathBuf;

use oxc_index::{IndexVec, index_vec};
use rustc_hash::FxHashSet;

use super::{Graph, Interface};
use crate::facts::effects::Resources;
use crate::facts::{Facts, ImportUse, LOAD, SiteId, Step};
use crate::facts::{builtins, collect};
use crate::project::{Resolved, Rules};
use crate::syntax::{Goal, Language, parse};

/// A dependency with more to load than this is worth loading lazily anyway.
const MAX_FILES: usize = 24;
const MAX_BYTES: usize = 256 << 10;

pub fn loads_inertly(graph: &Graph, entry: &Interface) -> bool {
    *entry.inert.get_or_init(|| probe(graph, entry).unwrap_or(false))
}

/// `None` if the dependency cannot be read in full.
fn probe(graph: &Graph, entry: &Interface) -> Option<bool> {
    let mut seen: FxHashSet<PathBuf> = FxHashSet::from_iter([entry.path.clone()]);
    let mut queue = vec![entry.path.clone()];
    let mut bytes = 0;
    while let Some(path) = queue.pop() {
        if path.extension().is_some_and(|extension| extension == "json") {
            continue;
        }
        let text = graph.resolver.read(&path)?;
        bytes += text.len();
        if seen.len() > MAX_FILES || bytes > MAX_BYTES {
            return None;
        }
        let _file = regraft_base::in_flight::enter(&path.to_string_lossy());
        let facts = collect(&text, parse(&text, Language::JavaScript, Goal::CommonJs).ok()?);
        let mut builtin_of = index_vec![None; facts.sites.len()];
        for (index, site) in facts.sites.iter_enumerated() {
            if facts.load_time(site.routine, 0).is_none() || !site.kind.loads() {
                continue;
            }
            let rules = if site.import().is_some() { Rules::Import } else { Rules::Require };
            match graph.resolver.resolve_from(&path, site.specifier.fixed()?, rules) {
                Resolved::Builtin(name) if builtins::loads_quietly(&name) => {
                    builtin_of[index] = Some(name)
                }
                other => {
                    let file = graph.resolver.path_of(other)?;
                    if seen.insert(file.clone()) {
                        queue.push(file);
                    }
                }
            }
        }
        if !facts.obstacles.is_empty() || !runs_inertly(&facts, &builtin_of) {
            return Some(false);
        }
    }
    Some(true)
}

fn runs_inertly(facts: &Facts, builtin_of: &IndexVec<SiteId, Option<String>>) -> bool {
    let routines = facts.routines.iter_enumerated();
    let mut steps = routines
        .filter(|(id, routine)| *id == LOAD || routine.first_run.is_some())
        .flat_map(|(_, routine)| &routine.steps);
    steps.all(|(_, step)| match step {
        Step::Effect(effects) => effects.is_inert(),
        Step::Use { site, how, .. } => match (&builtin_of[*site], how) {
            (Some(name), _) => {
                let effects = builtins::effects_of_use(name, how);
                effects.writes.is_empty()
                    && !effects.reads.meets(Resources::FILES.and(Resources::PROCESS))
            }
            (None, ImportUse::Write | ImportUse::Call { discarded: true, .. }) => false,
            (None, _) => true,
        },
        Step::ChangeState { .. } | Step::Run { .. } => true,
    })
}
