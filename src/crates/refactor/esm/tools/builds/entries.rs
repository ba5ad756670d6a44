//! Loading a build's output gives the value that it gave.
//!
//! ```js
//! module.exports = widget;   // export default widget; and webpack gets `library.export: 'default'`
//! ```

use regraft_js::graph::{Module, ModuleId};
use regraft_js::tools::builds::{Build, Exports, OutputFormat, Remedy};

use super::BUILD;
use crate::esm::constraints::{Constraint, Constraints, Reason};
use crate::esm::findings::Remark;
use crate::esm::plan::Plan;
use crate::esm::plan::shapes::ShapeKind;
use crate::esm::plan::structure::Structure;
use crate::esm::rules::{Rule, Stage};
use crate::esm::survey::Survey;
use crate::esm::survey::builds::Surveyed;

pub const RULE: Rule = Rule::on_facts(check);
pub const SAME_VALUE: Rule = Rule::on_plan(Stage::Shapes, keep_changed_entries);

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    for Surveyed { build, exposed, .. } in survey.builds.all() {
        // The ES module that is built from CommonJS has all the exports as its default.
        let is_for_import = build.outputs.iter().any(|it| it.format == OutputFormat::Module);
        let entries = if is_for_import { &build.inputs } else { exposed };
        for &id in entries {
            let module = survey.graph.module(id);
            let is_replaced =
                module.facts.exports.statements.iter().any(|it| it.replaces_exports());
            let is_one_value = match build.exports {
                Exports::LoneDefault => is_replaced && build.reader.bundles,
                _ => is_for_import && has_commonjs_exports(module),
            };
            if is_one_value {
                out.add(
                    id,
                    Constraint::OneObject,
                    Reason::Tool(build.reader.name, "exports it whole"),
                );
            }
            // The output gains `__esModule`, so a compiled default import reads `.default`.
            if !is_one_value
                && is_published_as_commonjs(survey, build)
                && has_commonjs_exports(module)
            {
                let why = Reason::Tool(build.reader.name, "builds it for the package's users");
                out.add(id, Constraint::DefaultImported, why.clone());
                if !is_replaced || Structure::of(&module.facts).is_literal() {
                    out.add(id, Constraint::NamesImported, why);
                }
            }
            if let Some(Remedy::Install(spec)) = build.unwrap_default
                && is_replaced
                && !Structure::of(&module.facts).is_literal()
            {
                out.ask_for(
                    build.package,
                    spec,
                    "it has `require` of the build give a default export",
                    &[],
                );
            }
        }
    }
}

fn is_published_as_commonjs(survey: &Survey<'_>, build: &Build) -> bool {
    survey.is_published(build.package)
        && build.outputs.iter().any(|it| it.format == OutputFormat::CommonJs)
}

fn has_commonjs_exports(module: &Module) -> bool {
    !module.facts.exports.references.is_empty()
}

pub fn needs_unwrapping(plan: &Plan<'_>, surveyed: &Surveyed) -> bool {
    // A bundler can give the very object, which is better than its names beside a `default`.
    let is_exact = surveyed.build.reader.bundles && !surveyed.exposed.is_empty();
    (is_exact || surveyed.exposed.iter().any(|id| is_wrapped(plan, *id)))
        && can_unwrap(plan, surveyed)
}

/// Its value has become its default export, and its names do not make up for that.
fn is_wrapped(plan: &Plan<'_>, id: ModuleId) -> bool {
    let (module, shape) = (plan.graph.module(id), plan.shape(id));
    let has_every_name = || {
        let structure = Structure::of(&module.facts);
        structure.is_literal() && structure.names.len() == shape.names.len()
    };
    plan.converts(id)
        && has_commonjs_exports(module)
        && shape.has_default
        && shape.kind != ShapeKind::Declarations
        && !has_every_name()
}

/// A bundler's setting holds for all its entries, and Babel's plugin for each lone default export.
fn can_unwrap(plan: &Plan<'_>, Surveyed { build, exposed, .. }: &Surveyed) -> bool {
    let suits = |id: &ModuleId| {
        let module = plan.graph.module(*id);
        if build.reader.bundles {
            plan.converts(*id) && has_commonjs_exports(module) && plan.shape(*id).has_default
        } else {
            !module.facts.exports.declared.iter().any(|name| name == "default")
        }
    };
    matches!(build.unwrap_default, Some(Remedy::Flags(_) | Remedy::Settings(_)))
        && exposed.iter().all(suits)
}

fn keep_changed_entries(plan: &mut Plan<'_>) {
    for surveyed @ Surveyed { build, exposed, .. } in plan.survey.builds.all() {
        let can_unwrap = can_unwrap(plan, surveyed);
        for &id in exposed {
            let shape = plan.shape(id);
            let is_lone =
                shape.names.is_empty() && !shape.forwards_names && !shape.has_require_view();
            let is_same = match build.exports {
                Exports::LoneDefault => is_lone,
                _ => can_unwrap && (is_lone || build.reader.bundles),
            };
            if !is_same && is_wrapped(plan, id) {
                let name = build.reader.name;
                let reason =
                    format!("What {name} builds from it would give its value as `.default`.");
                plan.stay_commonjs(id, || Remark::new(&BUILD, 0, reason));
            }
        }
    }
}
