//! A hook on `require`, such as ts-node, goes on compiling TypeScript to CommonJS. So stubs,
//! proxyquire and nyc work as they did, and so does a command that the migration cannot edit.
//!
//! ```ts
//! import * as db from '../src/db.js';
//! sinon.stub(db, 'get');   // An ES module would not allow this.
//! ```

mod preload;
pub mod ts_node;

use regraft_js::facts::SiteKind;
use regraft_js::graph::ModuleId;
use regraft_js::project::Version;
use regraft_js::tools::typescript_runners::{Runner, Use};
use rustc_hash::FxHashSet;

use super::Tool;
use crate::esm::constraints::{Constraint, Constraints, SiteConstraint};
use crate::esm::construct::Construct;
use crate::esm::conventions::is_for_development;
use crate::esm::findings::Remark;
use crate::esm::follow_up::FollowUp;
use crate::esm::plan::links::NEEDS_REQUIRE;
use crate::esm::rules::Rule;
use crate::esm::rules::require_hooks::REQUIRE_HOOK;
use crate::esm::survey::runners::Hooked;
use crate::esm::survey::{Survey, names_any};

pub const TOOL: Tool = Tool {
    rules: &[Rule::on_facts(check)],
    edit_script: preload::edit_script,
    edit_settings,
    ..Tool::NONE
};

/// The first of each that can be told to run a file of a module package as CommonJS, and what to install.
const FIRST_VERSIONS: [(Runner, &str, Version, &str); 2] = [
    (Runner::TsNode, "ts-node", (10, 8), "ts-node@10"),
    (Runner::TsNodeDev, "ts-node-dev", (2, 0), "ts-node-dev@2"),
];

/// The tools behind these files refuse TypeScript in a module package, or bring a ts-node of their own.
const COMMONJS_HOSTS: [&str; 2] = ["hardhat.config.ts", "Pulumi.yaml"];

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    for id in survey.graph.ids().filter(|id| survey.runners.runs_as_module(*id)) {
        out.add(
            id,
            Constraint::Without(Construct::ImportRequire),
            "a loader leaves it a `require`",
        );
    }
    for &id in &survey.runners.in_either_format {
        constrain_compiled(id, true, out);
    }
    for hooked in &survey.runners.hooked {
        if let Some(why) = too_old(survey, hooked, out).or_else(|| obstacle(survey, hooked)) {
            keep_package(survey, hooked, &why, out);
        }
        let knows_only_url = hooked.uses.iter().any(|it| matches!(it.runner, Runner::Hook(_)));
        let compiles_javascript = ts_node::compiles_javascript(survey, hooked);
        for &id in &hooked.files {
            if compiles_javascript || survey.graph.module(id).is_compiled() {
                constrain_compiled(id, knows_only_url, out);
            } else {
                out.add(id, Constraint::RequiredUnseen, "a hook compiles its import to `require`");
            }
        }
        for id in only_compiled(survey, hooked) {
            out.add(id, Constraint::OnlyCompiled, "only a hook on `require` runs it");
        }
        keep_requires(survey, hooked, out);
    }
}

fn constrain_compiled(id: ModuleId, knows_only_url: bool, out: &mut Constraints) {
    let always = [Construct::NodeInterop, Construct::TopLevelAwait];
    for construct in always.into_iter().chain(knows_only_url.then_some(Construct::MetaDirname)) {
        out.add(id, Constraint::Without(construct), "a hook compiles it to CommonJS");
    }
}

fn too_old(survey: &Survey<'_>, hooked: &Hooked, out: &mut Constraints) -> Option<String> {
    let (_, name, (major, minor), spec) =
        FIRST_VERSIONS.iter().find(|(runner, name, first, _)| {
            hooked.has(*runner)
                && survey.graph.version_of(hooked.package, name).is_some_and(|it| it < *first)
        })?;
    out.ask_for(hooked.package, *spec, "it runs TypeScript in a module package", &[REQUIRE_HOOK]);
    Some(format!("{name} before {major}.{minor} cannot run TypeScript in a module package"))
}

fn obstacle(survey: &Survey<'_>, hooked: &Hooked) -> Option<String> {
    let (graph, folder) = (survey.graph, &survey.graph.package(hooked.package).folder);
    let exists = |name: &&str| graph.workspace().kind(folder.child(name).as_str()).is_some();
    let host = COMMONJS_HOSTS.into_iter().find(exists);
    host.map(|name| format!("the tool that reads {name} needs its TypeScript to be CommonJS"))
        .or_else(|| ts_node::obstacle(survey, hooked))
        .or_else(|| preload::obstacle(survey, hooked))
}

fn keep_package(survey: &Survey<'_>, hooked: &Hooked, why: &str, out: &mut Constraints) {
    let remark = Remark::new(&REQUIRE_HOOK, 0, format!("A hook on `require` runs it, and {why}."));
    for &id in hooked.files.iter().filter(|id| survey.graph.module(**id).language.is_typescript()) {
        out.stay_commonjs(id, remark.clone());
    }
    out.commonjs_folders
        .push((survey.graph.package(hooked.package).folder.clone(), why.to_owned()));
}

/// The tests, and the scripts and configurations that no build takes, unless other code loads them.
fn only_compiled(survey: &Survey<'_>, hooked: &Hooked) -> Vec<ModuleId> {
    let graph = survey.graph;
    let is_chore =
        |it: &Use, id| !it.starts_programs || is_for_development(survey.path_in_package(id));
    let chores = hooked.uses.iter().flat_map(|it| it.named.iter().filter(|id| is_chore(it, **id)));
    let named: FxHashSet<_> = chores.collect();
    let is_only_hooked = |id: &ModuleId| {
        let module = graph.module(*id);
        let is_left_to_hook = if survey.is_test(*id) {
            hooked.runs_tests && !names_any(module, &["@playwright/test"])
        } else {
            named.contains(id) && !graph.compilations.is_emitted(*id)
        };
        module.language.is_typescript() && is_left_to_hook && !survey.runners.runs_as_module(*id)
    };
    let (mut own, others): (Vec<_>, Vec<_>) =
        hooked.files.iter().copied().partition(is_only_hooked);
    let shared: FxHashSet<_> = survey.reach(others).into_iter().collect();
    own.retain(|id| !shared.contains(id));
    own
}

/// The JavaScript that ts-node compiles under `allowJs`, and that no script imports past it.
pub fn compiled_scripts(survey: &Survey<'_>, hooked: &Hooked) -> FxHashSet<ModuleId> {
    if !ts_node::compiles_javascript(survey, hooked) {
        return FxHashSet::default();
    }
    let mut compiled: FxHashSet<_> = hooked.files.iter().copied().collect();
    let others = survey.own_modules(hooked.package).filter(|id| !compiled.contains(id));
    for id in survey.reach_by(others, |_, _, to| !survey.graph.module(to).is_compiled()) {
        compiled.remove(&id);
    }
    compiled
}

/// Only `require` takes JavaScript to a TypeScript file, and it gets the compiled exports.
fn keep_requires(survey: &Survey<'_>, hooked: &Hooked, out: &mut Constraints) {
    let graph = survey.graph;
    for &id in hooked.files.iter().filter(|id| graph.module(**id).language.is_typescript()) {
        for &(from, site_id) in &graph.module(id).referrers {
            let (requirer, site) = (graph.module(from), graph.site(from, site_id));
            if requirer.is_compiled()
                || site.kind != SiteKind::Require
                || graph.compilations.loaded_by(from, site).is_some()
            {
                continue;
            }
            let reason = "Only a hook on `require` loads this TypeScript file.";
            let remark = Remark::new(&NEEDS_REQUIRE, site.range.start, reason);
            out.add_for_site(from, site_id, SiteConstraint::Required, remark);
            let exports = &graph.module(id).facts.exports;
            if exports.assignment.is_some() || !exports.references.is_empty() {
                let reason = format!(
                    "{} requires it through a hook, which would give its value as `.default`.",
                    requirer.path
                );
                out.stay_commonjs(id, Remark::new(&REQUIRE_HOOK, 0, reason));
            }
        }
    }
}

/// Whether the hooks will meet a file that `package.json` now calls an ES module.
fn is_affected(out: &FollowUp<'_>, hooked: &Hooked) -> bool {
    let mut modules = hooked.files.iter().map(|id| out.plan.graph.module(*id));
    modules.any(|it| it.language.is_typescript() && out.becomes_module_scope(&it.path))
}

fn edit_settings(out: &mut FollowUp<'_>) {
    let all = &out.plan.survey.runners.hooked;
    let affected: Vec<_> = all.iter().filter(|it| is_affected(out, it)).collect();
    let needs = preload::Needs::of(out, &affected);
    ts_node::edit_tsconfigs(out, &affected, needs);
    affected.iter().for_each(|hooked| preload::take_over(out, hooked, needs));
}
