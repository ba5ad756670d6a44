//! `require.main` is only set under a CommonJS entry, so each program that loads a reader of it stays.
//!
//! ```js
//! const root = path.dirname(require.main.filename);   // main.js, which requires this file, stays
//! ```

use regraft_js::facts::Obstacle;
use regraft_js::graph::{Graph, ModuleId};
use rustc_hash::FxHashSet;

use super::Rule;
use super::no_equivalent::COMMONJS_WRAPPER;
use crate::esm::constraints::{Constraint, Constraints};
use crate::esm::findings::Remark;
use crate::esm::survey::Survey;
use crate::esm::survey::importers;

pub const RULE: Rule = Rule::on_facts(check);

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    for (id, module) in survey.commonjs_modules() {
        let is_reader = module.facts.obstacles.iter().any(|(_, it)| *it == Obstacle::MainModule);
        if is_reader && !out.has(id, Constraint::KeepText) {
            keep_programs_above(survey.graph, id, &reads_main(module.path.as_str()), out);
        }
    }
}

/// `name` is a file or a dependency.
pub fn reads_main(name: &str) -> Remark {
    let reason = format!("{name} reads `require.main`, which is only set under a CommonJS entry.");
    Remark::new(&COMMONJS_WRAPPER, 0, reason)
}

/// Keeps each program that is `reader` or loads it.
pub fn keep_programs_above(graph: &Graph, reader: ModuleId, why: &Remark, out: &mut Constraints) {
    let (mut stack, mut seen) = (vec![reader], FxHashSet::from_iter([reader]));
    while let Some(id) = stack.pop() {
        let module = graph.module(id);
        stack.extend(importers(module).filter(|from| seen.insert(*from)));
        if (module.referrers.is_empty() || out.has(id, Constraint::Program))
            && !out.has(id, Constraint::Public)
            && !out.has(id, Constraint::DefaultImported)
        {
            out.stay_commonjs(id, why.clone());
        }
    }
}
