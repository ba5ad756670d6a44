//! The files that a build reads get only what its tool understands.
//!
//! ```js
//! const view = require(`./views/${name}`);   // a bundler follows this, and no `createRequire`
//! ```

use regraft_js::facts::{Runtime, RuntimeUse, Site, SiteKind, Specifier};
use regraft_js::graph::{Module, ModuleId};
use regraft_js::tools::builds::{Build, Interop, Meta, Reader, Remedy, Syntax};

use super::BUILD;
use crate::esm::constraints::{Constraint, Constraints, Reason};
use crate::esm::construct::Construct;
use crate::esm::findings::Remark;
use crate::esm::plan::Plan;
use crate::esm::plan::loads::Load;
use crate::esm::rules::{Rule, Stage};
use crate::esm::survey::Survey;
use crate::esm::survey::builds::Surveyed;

pub const RULE: Rule = Rule::on_facts(check).with_codes(&[BUILD]);
pub const OWN_PATHS: Rule = Rule::on_file(check_own_paths);
pub const BRIDGES: Rule = Rule::on_file(check_bridges);
pub const STILL_REQUIRED: Rule = Rule::on_plan(Stage::Shapes, keep_required_files);

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    for Surveyed { build, files, .. } in survey.builds.all() {
        let Reader { name, syntax, .. } = build.reader;
        let stays = |what| Remark::new(&BUILD, 0, format!("It is read by {name}, which {what}."));
        let constraints = constraints_of(survey, build);
        let why = Reason::Tool(name, "reads it");
        for &id in files {
            let may_bridge = build.reader.leaves_created_require
                && only_requires_at_runtime(survey.graph.module(id));
            let applies = |it: &&Constraint| {
                !(may_bridge && **it == Constraint::Without(Construct::CreateRequire))
            };
            constraints.iter().filter(applies).for_each(|it| out.add(id, *it, why.clone()));
        }
        let needs_meta = |id: &ModuleId| {
            !out.has(*id, Constraint::OnlyCompiled)
                && survey.graph.module(*id).facts.runtime.iter().any(is_own_path)
        };
        if let Some(Remedy::Install(spec)) = build.define_meta
            && files.iter().any(needs_meta)
        {
            out.ask_for(build.package, spec, "it compiles `import.meta` to CommonJS", &[]);
        }
        match syntax {
            Syntax::Any => keep_swapped_files_alike(survey, build, out),
            Syntax::CommonJs => {
                let remark = stays("only takes CommonJS as it is set up");
                files.iter().for_each(|id| out.stay_commonjs(*id, remark.clone()));
            }
            Syntax::Unknown => {
                let remark = stays("is not known to build the same from ES modules");
                files.iter().for_each(|id| out.stay_commonjs(*id, remark.clone()));
            }
            Syntax::Text => {
                let remark = stays("would pass `import` and `export` on to its output");
                build.inputs.iter().for_each(|id| out.leave_untouched(*id, remark.clone()));
            }
        }
        // Only a command follows a rename, and only with one output does the name not carry over.
        if !build.settings.is_empty() || build.outputs.iter().any(|output| output.file.is_none()) {
            build.inputs.iter().for_each(|id| out.add(*id, Constraint::KeepPath, why.clone()));
        }
    }
}

pub fn is_own_path(used: &RuntimeUse) -> bool {
    matches!(used.kind, Runtime::IsMain { .. } | Runtime::Dirname { .. } | Runtime::Filename { .. })
}

/// As in `require(path)`, for a file that only the running program knows.
fn is_unknown(site: &Site) -> bool {
    matches!(&site.specifier, Specifier::Computed { prefix } if prefix.is_empty())
}

fn only_requires_at_runtime(module: &Module) -> bool {
    let facts = &module.facts;
    facts.sites.iter().any(is_unknown)
        && facts.sites.iter().all(|site| site.kind != SiteKind::Resolve)
        && facts.runtime.iter().all(is_own_path)
}

/// What is left to `createRequire` does not get into the bundle.
fn check_bridges(plan: &Plan<'_>, id: ModuleId) -> Option<Remark> {
    let name = plan.survey.builds.reading(id).next()?.reader.name;
    let mut known = plan.graph.module(id).sites().filter(|(_, site, _)| !is_unknown(site));
    let (_, site, _) = known.find(|(site, ..)| matches!(plan.load(id, *site), Load::Bridged(_)))?;
    let reason = format!("This would need `createRequire`, which {name} does not follow.");
    Some(Remark::new(&BUILD, site.range.start, reason))
}

fn constraints_of(survey: &Survey<'_>, build: &Build) -> Vec<Constraint> {
    let reader = &build.reader;
    let manifest = &survey.graph.package(build.package).manifest;
    let has_hints = ["browser", "sideEffects"].iter().any(|key| manifest.get(key).is_some());
    let is_defined = !matches!(build.define_meta, None | Some(Remedy::Install(_)));
    let refused = [
        (Construct::CreateRequire, true),
        (Construct::DynamicImport, true),
        (Construct::MetaMain, true),
        (Construct::ImportMeta, reader.meta == Meta::Nothing && !is_defined),
        (Construct::MetaDirname, reader.meta == Meta::Url),
        (Construct::JsonImport, !reader.json_attributes),
        (Construct::JsonRead, !reader.copies_assets),
        (Construct::StringExportName, !reader.string_exports),
        (Construct::NodePrefix, !reader.node_prefix),
        (Construct::NodeInterop, reader.interop != Interop::Node),
    ];
    let refused = refused
        .map(|(it, applies)| (Constraint::Without(it), applies && reader.syntax == Syntax::Any));
    let others = [
        (Constraint::KeepPath, !reader.any_extension),
        (Constraint::OwnManifest, reader.minds_manifest || (reader.bundles && has_hints)),
    ];
    refused.into_iter().chain(others).filter(|(_, applies)| *applies).map(|(it, _)| it).collect()
}

/// With `"browser": { "./node.js": "./web.js" }`, one import has to fit both files.
fn keep_swapped_files_alike(survey: &Survey<'_>, build: &Build, out: &mut Constraints) {
    let package = survey.graph.package(build.package);
    let swaps = package.manifest.get("browser").and_then(|browser| browser.as_object());
    let paths = swaps.into_iter().flatten().flat_map(|(from, to)| [Some(&**from), to.as_str()]);
    for id in paths.flatten().filter_map(|path| survey.entry(&package.folder, path).0) {
        out.add(id, Constraint::OneObject, "`browser` in package.json swaps it");
    }
}

fn check_own_paths(plan: &Plan<'_>, id: ModuleId) -> Option<Remark> {
    if plan.has(id, Constraint::OnlyCompiled) {
        return None;
    }
    let uses = &plan.graph.module(id).facts.runtime;
    plan.survey.builds.reading(id).find_map(|build| {
        let name = build.reader.name;
        let lacks_url = build.define_meta.is_some() && !plan.can_use(id, Construct::MetaDirname);
        uses.iter().find_map(|used| {
            let reason = match used.kind {
                Runtime::IsMain { .. } if build.reader.bundles && !build.inputs.contains(&id) => {
                    format!("In the bundle that {name} makes, it would take itself for the entry.")
                }
                _ if lacks_url && is_own_path(used) => {
                    format!("It would need `import.meta.url`, which {name} leaves undefined.")
                }
                _ => return None,
            };
            Some(Remark::new(&BUILD, used.range.start, reason))
        })
    })
}

/// In a build, `require` of an ES module gives its namespace, whatever that exports.
fn keep_required_files(plan: &mut Plan<'_>) {
    let (graph, constraints) = (plan.graph, plan.constraints);
    for Surveyed { build, files, .. } in plan.survey.builds.all() {
        for &from in files {
            let module = graph.module(from);
            let sites = module.sites().filter(|(site, ..)| plan.requires(from, *site));
            let seen = sites.filter_map(|(.., target)| target.module());
            let mut required: Vec<_> =
                seen.chain(constraints.unseen_loads(from).iter().copied()).collect();
            required.retain(|id| plan.shape(*id).has_require_view());
            for id in required {
                plan.stay_commonjs(id, || {
                    let (path, name) = (&module.path, build.reader.name);
                    let reason = format!(
                        "{path} still requires it, and {name} would give that a namespace."
                    );
                    Remark::new(&BUILD, 0, reason).held_by(from)
                });
            }
        }
    }
}
