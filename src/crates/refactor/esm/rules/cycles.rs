//! Cycles, which only convert if no member looks at another before that one has finished.
//!
//! ```js
//! // shape.js
//! module.exports = Shape;
//! const Circle = require('./circle');   // circle.js extends Shape, which an import would not have run yet.
//! ```

use regraft_base::edit::{Code, Level};
use regraft_js::facts::{ExportStatementId, Form, LOAD, Pattern, SiteId};
use regraft_js::graph::{Module, ModuleId};
use rustc_hash::FxHashSet;

use super::{Rule, Stage};
use crate::esm::constraints::Constraint;
use crate::esm::findings::Remark;
use crate::esm::plan::Plan;
use crate::esm::plan::compiled_cycles::is_plain_import;
use crate::esm::plan::cycles::{Edge, Knot, finishing_order};

pub const CYCLE: Code = Code {
    name: "cycle",
    level: Level::Left,
    meaning: "A member of its cycle looks at another before that has finished loading, or has to \
              `require` one",
    next_step: "Move what the files share into a module of its own, then convert them.",
};

pub const RULE: Rule = Rule::on_plan(Stage::Loads, check).with_codes(&[CYCLE]);

/// Each entry into a cycle takes one simulation. Past this many steps in all, the cycle stays.
const BUDGET: usize = 20_000_000;

fn check(plan: &mut Plan<'_>) {
    let graph = plan.graph;
    for (id, remark) in std::mem::take(&mut plan.compiled_cycles.hazards) {
        plan.stay_commonjs(id, || remark);
    }
    let is_plain =
        |(from, site): &Edge| is_plain_import(graph.module(*from), graph.site(*from, *site));
    for knot in plan.cycles.knots() {
        let changes =
            |id: &ModuleId| plan.converts(*id) && !plan.has(*id, Constraint::OnlyCompiled);
        if !knot.members.iter().any(changes) || knot.edges.iter().flatten().all(is_plain) {
            continue;
        }
        let Some(why) = why_unsafe(plan, knot) else { continue };
        for (&id, edges) in knot.members.iter().zip(&knot.edges) {
            let own = edges.iter().find(|(from, _)| *from == id);
            let offset = own.map_or(0, |(_, site)| graph.site(id, *site).range.start);
            plan.stay_commonjs(id, || {
                Remark::new(&CYCLE, offset, format!("It is in a cycle, and {why}."))
            });
        }
    }
}

fn why_unsafe(plan: &Plan<'_>, knot: &Knot) -> Option<String> {
    let graph = plan.graph;
    let path = |id: ModuleId| &graph.module(id).path;
    if let Some((from, _)) =
        knot.edges.iter().flatten().find(|(from, site)| plan.requires(*from, *site))
    {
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
    let entries = entries(plan, knot);
    let size: usize = knot.edges.iter().chain(&knot.uses).map(Vec::len).sum();
    if size.saturating_mul(entries.len()) > BUDGET {
        return Some("it is too large to check".into());
    }
    let successors: Vec<Vec<usize>> =
        knot.edges.iter().map(|edges| edges.iter().map(|edge| index_of(*edge)).collect()).collect();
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
            for edge in
                knot.edges[index].iter().filter(is_unfinished).filter(|edge| checked.insert(**edge))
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

/// The indexes of the members at which loading may start.
fn entries(plan: &Plan<'_>, knot: &Knot) -> Vec<usize> {
    let graph = plan.graph;
    let from_outside = |(from, site): &Edge| {
        let site = graph.site(*from, *site);
        site.is_needed_at_runtime()
            && (knot.members.binary_search(from).is_err() || site.routine != LOAD)
    };
    let is_entry = |id: ModuleId| {
        let module = graph.module(id);
        (plan.has(id, Constraint::Public) && !module.is_compiled())
            || plan.has(id, Constraint::Entry)
            || plan.has(id, Constraint::RequiredUnseen)
            || module.referrers.iter().any(from_outside)
    };
    // A script at the top of its package may be a program that its own modules require back.
    let may_be_program = |id: &ModuleId| {
        let module = graph.module(*id);
        module.path.parent() == graph.package(module.package).folder && !module.is_compiled()
    };
    let all = 0..knot.members.len();
    let entries: Vec<_> = all.clone().filter(|index| is_entry(knot.members[*index])).collect();
    if entries.is_empty() || knot.members.iter().any(may_be_program) {
        all.collect()
    } else {
        entries
    }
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
    let is_early = |id: ExportStatementId| exports.statements[id].statement.end <= first_require;
    holds_object
        && exports.assignment.is_none()
        && replacements.all(|reference| reference.statement.is_some_and(is_early))
}
