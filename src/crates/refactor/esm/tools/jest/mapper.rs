//! A module that `moduleNameMapper` swaps for another goes on being swapped.
//!
//! ```js
//! '^\\./db$': '<rootDir>/test/db.js'   // '^\\./db(?:\\.js)?$', since the import says './db.js'
//! ```

use regraft_js::config::Editor;
use regraft_js::facts::{Site, SiteId, SiteKind};
use regraft_js::graph::{Graph, Module, ModuleId, Target};
use regraft_js::project::{Format, is_relative, package_name};
use regraft_js::tools::jest::{Jest, Mapping};

use super::mocks::JEST_MOCK;
use super::sandbox::each_jest;
use crate::esm::constraints::{Constraint, Constraints, Reason, SiteConstraint};
use crate::esm::findings::Remark;
use crate::esm::follow_up::FollowUp;
use crate::esm::plan::Plan;
use crate::esm::rules::{Rule, Stage};
use crate::esm::survey::Survey;

pub const RULE: Rule = Rule::on_plan(Stage::Loads, keep_required_stubs);

/// Constrains the sites of one file that a pattern matches, and returns the modules that they get.
pub fn follow(
    survey: &Survey<'_>,
    jest: &Jest,
    id: ModuleId,
    out: &mut Constraints,
) -> Vec<ModuleId> {
    let (graph, module) = (survey.graph, survey.graph.module(id));
    let mut stubs = Vec::new();
    for (site_id, site, target) in module.sites().filter(|_| !jest.mappings.is_empty()) {
        let Some(old) = site.specifier.fixed() else { continue };
        let mapped = |specifier: &str| {
            let resolved = jest.mapping_for(specifier)?.resolve(graph, &module.path, specifier);
            Some(graph.target(resolved)).filter(|it| !it.is_same(target))
        };
        let (before, new) = (mapped(old), spelled(graph, module, old, target));
        let after = mapped(&new);
        if before.is_none() && after.is_none() {
            continue;
        }
        let is_mapped_alike = before.as_ref().zip(after).is_some_and(|(a, b)| a.is_same(&b))
            || (before.is_some() && widened(jest, old, &new).is_some());
        if !(is_mapped_alike && can_import(site, target)) {
            let reason =
                format!("Jest's `moduleNameMapper` might give another module for {new:?}.");
            let remark = Remark::new(&JEST_MOCK, site.range.start, reason);
            out.add_for_site(id, site_id, SiteConstraint::Required, remark);
        }
        let stub = before.as_ref().and_then(Target::module);
        // Only the default export is the same whichever of the two is loaded.
        for swapped in stub.into_iter().chain(target.module()) {
            let why = Reason::by(&module.path, "has Jest's `moduleNameMapper` swap it");
            out.add(swapped, Constraint::KeepPath, why.clone());
            out.add(swapped, Constraint::OneObject, why);
        }
        if matches!(target, Target::Builtin(_) | Target::Foreign(_)) {
            out.add_patched(target);
        }
        out.swaps.push((id, site_id, stub));
        stubs.extend(stub);
    }
    stubs
}

/// The specifier that an import would have.
fn spelled(graph: &Graph, module: &Module, specifier: &str, target: &Target) -> String {
    match target {
        Target::Module(id)
            if is_relative(specifier) || graph.module(*id).package == module.package =>
        {
            graph.module(*id).path.relative_to(&module.path.parent())
        }
        _ => specifier.to_owned(),
    }
}

fn can_import(site: &Site, target: &Target) -> bool {
    let is_whole_package = || site.specifier.fixed().is_some_and(|it| it == package_name(it));
    match target {
        Target::Module(_) | Target::Builtin(_) => true,
        Target::Foreign(file) => file.format == Some(Format::CommonJs) && is_whole_package(),
        Target::Asset(_) | Target::Missing | Target::Computed => false,
    }
}

/// The mapping of `old`, with a pattern that takes `new` too, if that can be written.
fn widened<'a>(jest: &'a Jest, old: &str, new: &str) -> Option<(&'a Mapping, String)> {
    let mapping = jest.mapping_for(old).filter(|_| jest.mapping_for(new).is_none())?;
    let start = mapping.pattern.as_str().strip_suffix('$').filter(|it| !it.contains('|'))?;
    let ending = new.strip_prefix(old)?.replace('.', r"\.");
    let (config, key) = mapping.key.as_ref()?;
    let pattern = format!("{start}(?:{ending})?$");
    // With a wildcard, two sites could need two endings.
    let is_editable = !start.contains(['*', '+']) || ending == r"\.js";
    (is_editable && Editor::new(config).replace(key, &*pattern).is_ok())
        .then_some((mapping, pattern))
}

fn is_imported(plan: &Plan<'_>, id: ModuleId, site: SiteId) -> bool {
    let kind = &plan.graph.site(id, site).kind;
    plan.load(id, site).link().is_some() || *kind == SiteKind::DynamicImport
}

fn keep_required_stubs(plan: &mut Plan<'_>) {
    for &(id, site, stub) in &plan.constraints.swaps {
        if let Some(stub) = stub.filter(|_| !is_imported(plan, id, site)) {
            let path = &plan.graph.module(id).path;
            plan.stay_commonjs(stub, || {
                let reason = format!("{path} requires it by way of Jest's `moduleNameMapper`.");
                Remark::new(&JEST_MOCK, 0, reason)
            });
        }
    }
}

pub fn widen_patterns(out: &mut FollowUp<'_>) {
    let plan = out.plan;
    for &(id, site, _) in plan.constraints.swaps.iter().filter(|it| is_imported(plan, it.0, it.1)) {
        let module = plan.graph.module(id);
        let (site, target) = module.site(site);
        let old = site.specifier.fixed().unwrap_or_default();
        let new = spelled(plan.graph, module, old, target);
        for (mapping, pattern) in each_jest(plan.survey).filter_map(|it| widened(it, old, &new)) {
            if let Some((config, key)) = &mapping.key {
                out.edit(config, |editor| editor.replace(key, pattern));
            }
        }
    }
}
