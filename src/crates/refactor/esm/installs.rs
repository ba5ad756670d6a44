//! The dev dependencies with which a later run would convert more, and the command that gets them.
//!
//! ```text
//! pnpm add --save-dev c8@10
//! ```

use std::collections::{BTreeMap, BTreeSet};

use regraft_base::edit::RelPath;
use regraft_js::graph::{Graph, ModuleId};
use regraft_js::project::PackageId;
use regraft_js::tools::package_manager;

use super::constraints::Install;
use super::findings::Remark;
use super::plan::{Fate, Plan};
use super::rules::no_source::is_source;

/// Those that may free a source: one that stays, and for no reason that is known to outlast them.
pub fn wanted<'a>(plan: &'a Plan<'_>) -> Vec<&'a Install> {
    let asked = plan.constraints.installs();
    let is_lifted = |why: &Remark| asked.iter().any(|it| it.lifts.contains(&why.code.name));
    let may_be_freed = |id: ModuleId| {
        matches!(plan.fates[id], Fate::Stays(Some(_)))
            && is_source(plan, id)
            && plan.constraints.reasons_to_stay(id).iter().all(is_lifted)
    };
    let is_of_use = |install: &&Install| plan.survey.own_modules(install.package).any(may_be_freed);
    asked.iter().filter(is_of_use).chain(&plan.installs).collect()
}

pub fn command(graph: &Graph, installs: &[&Install]) -> Option<String> {
    let mut by_root: BTreeMap<&RelPath, (PackageId, BTreeSet<&str>)> = BTreeMap::new();
    for Install { package, spec, .. } in installs {
        let root = workspace_root(graph, *package);
        by_root
            .entry(&graph.package(root).folder)
            .or_insert((root, BTreeSet::new()))
            .1
            .insert(spec);
    }
    let commands = by_root.into_iter().map(|(folder, (root, specs))| {
        let add = package_manager::add_command(graph.workspace(), graph.package(root));
        let command = format!("{add} {}", shlex::try_join(specs).ok()?);
        let folder_word = shlex::try_quote(folder.as_str()).ok()?;
        Some(if folder.is_root() { command } else { format!("(cd ./{folder_word} && {command})") })
    });
    let commands: Vec<_> = commands.flatten().collect();
    (!commands.is_empty()).then(|| commands.join(" && "))
}

/// The packages of a monorepo all find what its root has installed.
fn workspace_root(graph: &Graph, package: PackageId) -> PackageId {
    let is_root = |id: &PackageId| {
        let above = graph.package(*id);
        above.manifest.get("workspaces").is_some()
            || graph.workspace().kind(above.folder.child("pnpm-workspace.yaml").as_str()).is_some()
    };
    let manifest = graph.package(package).folder.child("package.json");
    graph.packages_above(&manifest).find(is_root).unwrap_or(package)
}
