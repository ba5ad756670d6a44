//! The Node that each package has to run on: the requested one, unless something pins an older one.
//!
//! ```text
//! FROM node:18                        the package uses nothing that Node 18 lacks
//! "engines": { "node": "16.x" }       nor does a range with a ceiling move
//! node-version: [16, 20]              a matrix does not hold it back, and loses 16 if need be
//! ```

pub mod engines;
pub mod images;
pub mod matrices;

use std::collections::BTreeSet;

use oxc_index::{IndexVec, index_vec};
use regraft_base::edit::RelPath;
use regraft_js::graph::Graph;
use regraft_js::project::PackageId;
use regraft_js::tools::runtimes::{self, Pin};
use regraft_js::tools::workflows;

use self::matrices::Workflow;
use super::conventions::{is_fixture, is_for_development};
use super::survey::imports;
use super::target::{Feature, NodeVersion};

pub struct Runtimes {
    /// What `--target-node` says. The pins below it are edited, and hold nothing back.
    pub requested: Option<NodeVersion>,
    pub pins: Vec<(RelPath, Pin)>,
    /// Those that can lose any of their versions.
    pub workflows: Vec<Workflow>,
    /// What holds each package below the requested or the default version.
    pub limits: IndexVec<PackageId, Option<Limit>>,
}

#[derive(Clone)]
pub struct Limit {
    pub version: NodeVersion,
    pub file: RelPath,
    pub offset: u32,
    /// What the file does, such as "pins Node 18".
    pub why: String,
}

impl Runtimes {
    pub fn of(graph: &Graph, requested: Option<NodeVersion>) -> Self {
        let workspace = graph.workspace();
        let (mut pins, mut workflows, mut limits) = (Vec::new(), Vec::new(), Vec::new());
        for path in workspace.files() {
            if workflows::is_workflow(path) {
                match Workflow::read(workspace, path) {
                    Some(workflow) if workflow.is_editable() => workflows.push(workflow),
                    fixed => limits.extend(fixed.and_then(|it| it.limit())),
                }
            } else if runtimes::may_pin(path)
                && !is_aside(graph, path)
                && let Ok(text) = workspace.read(path)
            {
                for pin in runtimes::pins(path, &text.content) {
                    // The broker lets no change to a Jenkinsfile through.
                    let is_fixed = text.invalid_at.is_some() || path.stem() == "Jenkinsfile";
                    limits.extend(limit_of(path, pin, requested.filter(|_| !is_fixed)));
                    pins.extend((!is_fixed).then(|| (path.clone(), pin)));
                }
            }
        }
        if requested.is_none() {
            limits.extend(graph.packages.iter().filter_map(engines::limit));
        }
        let wanted = requested.unwrap_or(NodeVersion::DEFAULT);
        let mut limits = by_package(graph, &pins, limits, wanted);
        pass_to_dependencies(graph, &mut limits);
        Self { requested, pins, workflows, limits }
    }

    pub fn targets(&self) -> IndexVec<PackageId, NodeVersion> {
        let wanted = self.requested.unwrap_or(NodeVersion::DEFAULT);
        self.limits.iter().map(|limit| limit.as_ref().map_or(wanted, |it| it.version)).collect()
    }
}

/// Whether the file belongs to a sample, a test or the repository's own tools, and so says nothing
/// of where its package runs.
pub fn is_aside(graph: &Graph, path: &RelPath) -> bool {
    let inner = path.below(&graph.package(graph.owner_of(path)).folder).unwrap_or_default();
    inner.rsplit_once('/').is_some_and(|(folder, _)| is_side_folder(folder))
}

fn is_side_folder(folder: &str) -> bool {
    let file = format!("{}/_", folder.trim_start_matches('.'));
    folder.starts_with(".github")
        || folder.starts_with(".devcontainer")
        || is_for_development(&file)
        || RelPath::new(&file).is_some_and(|it| is_fixture(&it))
}

/// `raised_to` is the version that the pin gets, if it is older.
fn limit_of(file: &RelPath, pin: Pin, raised_to: Option<NodeVersion>) -> Option<Limit> {
    let pinned = NodeVersion::from(pin.release);
    let limit = |version, why| {
        Some(Limit { version, file: file.clone(), offset: pin.written.range.start, why })
    };
    if pin.is_lambda && raised_to.unwrap_or(pinned).has(Feature::RequireEsm) {
        let why = "runs the code on Lambda, where `require` cannot load an ES module";
        return limit(Feature::MetaDirname.oldest(), why.to_owned());
    }
    limit(pinned, format!("pins Node {pinned}")).filter(|_| raised_to.is_none())
}

/// A limit holds for its package and those inside it, unless one has its own file of that name.
fn by_package(
    graph: &Graph,
    pins: &[(RelPath, Pin)],
    mut limits: Vec<Limit>,
    wanted: NodeVersion,
) -> IndexVec<PackageId, Option<Limit>> {
    limits.retain(|limit| limit.version.newest_feature() < wanted.newest_feature());
    limits.sort_by_key(|limit| (limit.version.newest_feature(), limit.version.release().major));
    let version_files: BTreeSet<_> =
        pins.iter().map(|(path, _)| path).filter(|it| it.file_name().starts_with('.')).collect();
    let mut found = index_vec![None; graph.packages.len()];
    for limit in limits {
        let home = &graph.package(graph.owner_of(&limit.file)).folder;
        for (id, package) in graph.packages.iter_enumerated() {
            let is_overridden = || {
                package.folder != *home
                    && version_files.contains(&package.folder.child(limit.file.file_name()))
            };
            if found[id].is_none() && package.folder.is_within(home) && !is_overridden() {
                found[id] = Some(limit.clone());
            }
        }
    }
    found
}

/// A package of the workspace runs wherever those that load it do.
fn pass_to_dependencies(graph: &Graph, limits: &mut IndexVec<PackageId, Option<Limit>>) {
    if limits.len() == 1 || limits.iter().all(Option::is_none) {
        return;
    }
    let mut edges = BTreeSet::new();
    for module in &graph.modules {
        let others = imports(module).map(|id| graph.module(id).package);
        edges.extend(others.filter(|to| *to != module.package).map(|to| (module.package, to)));
    }
    edges.retain(|(from, _)| {
        let folder = &graph.package(*from).folder;
        folder.is_root() || !is_side_folder(folder.as_str())
    });
    let level = |limit: &Option<Limit>| limit.as_ref().map(|it| it.version.newest_feature());
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for &(from, to) in &edges {
            if level(&limits[from]).is_some_and(|low| level(&limits[to]).is_none_or(|it| low < it))
            {
                limits[to] = limits[from].clone();
                has_changed = true;
            }
        }
    }
}
