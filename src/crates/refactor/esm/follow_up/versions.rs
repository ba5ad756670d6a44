//! The places that name a version of Node agree with what the code now needs.
//!
//! ```text
//! "engines": { "node": ">=14" }     narrows, in package.json and in its lock file
//! node-version: [18, 20]            loses 18
//! FROM node:18                      moves, if `--target-node` asks for more
//! ```

use std::sync::Arc;

use regraft_base::edit::{Code, Level, RelPath};
use regraft_base::workspace::Kind;
use regraft_js::config::{Config, Value};
use regraft_js::project::PackageId;

use super::FollowUp;
use crate::esm::findings::Remark;
use crate::esm::runtimes::engines;
use crate::esm::runtimes::matrices::Demand;
use crate::esm::target::{Feature, NodeVersion};
use crate::esm::tools::lint;

pub const PINNED_NODE: Code = Code {
    name: "pinned-node",
    level: Level::Note,
    meaning: "A version file, image, host or `engines` range holds the code to an older Node than \
              the target, so it uses [nothing that this Node lacks](migration.md#nodejs-versions)",
    next_step: "To convert more, migrate with --target-node 22, which also moves the pins.",
};

/// The keys that npm writes before `engines`.
const BEFORE_ENGINES: &[&str] = &[
    "name",
    "version",
    "license",
    "hasInstallScript",
    "workspaces",
    "dependencies",
    "bin",
    "devDependencies",
];

impl FollowUp<'_> {
    pub(super) fn update_engines(&mut self, id: PackageId, config: &Config) {
        if let Some(range) = self.new_engines(id, config) {
            self.edit(config, |editor| {
                editor.set(&config.root, &["engines", "node"], &*range, &[])
            });
            self.update_lock_files(&config.path.parent(), &range);
        }
    }

    /// What `engines.node` becomes, if it changes.
    pub fn new_engines(&self, id: PackageId, config: &Config) -> Option<String> {
        let needs = self.needs_within(&config.path.parent())?;
        let engines = config.root.get("engines");
        match engines.get("node").as_str() {
            Some(current) => {
                let requested = self.plan.survey.runtimes.requested;
                let moved = requested.and_then(|target| engines::moved(current, target));
                engines::narrowed(moved.as_deref().unwrap_or(current), needs).or(moved)
            }
            // A package that names no version gets one only if the oldest Nodes with ES modules will not do.
            None => {
                let is_needed =
                    || needs > Feature::StringExportNames || lint::needs_engines(self, id);
                let is_wanted = engines.found().map_or_else(is_needed, Value::is_object);
                (is_wanted && self.outcomes[id].converts_any()).then(|| needs.range().to_owned())
            }
        }
    }

    /// npm copies the `engines` of the project's own packages.
    fn update_lock_files(&mut self, package: &RelPath, range: &str) {
        let manifest = package.child("package.json");
        for folder in manifest.ancestors().filter_map(RelPath::new) {
            for name in ["package-lock.json", "npm-shrinkwrap.json"] {
                let Some(lock) = self.lock_file(folder.child(name)) else { continue };
                let key =
                    manifest.below(&folder).unwrap_or_default().trim_end_matches("package.json");
                if let Some(entry) =
                    lock.root.get("packages").get(key.trim_end_matches('/')).found()
                {
                    let neighbours =
                        if entry.get("engines").is_absent() { BEFORE_ENGINES } else { &[] };
                    self.edit(&lock, |editor| {
                        editor.set(entry, &["engines", "node"], range, neighbours)
                    });
                }
            }
        }
    }

    /// Read once, however many packages it lists.
    fn lock_file(&mut self, path: RelPath) -> Option<Arc<Config>> {
        let workspace = self.plan.graph.workspace();
        let read = |path: &RelPath| {
            let is_own = workspace.kind(path.as_str()) == Some(Kind::File);
            is_own.then(|| Config::read(workspace, path).ok().map(Arc::new)).flatten()
        };
        self.lock_files.entry(path).or_insert_with_key(read).clone()
    }

    pub(super) fn update_node_versions(&mut self) {
        let Some(needs) = self.needs() else { return };
        let survey = self.plan.survey;
        let converted = self.outcomes.iter_enumerated().filter(|(_, it)| it.converts_any());
        let converted: Vec<_> = converted.map(|(id, _)| id).collect();
        for limit in converted.iter().filter_map(|id| survey.runtimes.limits[*id].as_ref()) {
            let reason = format!("This {}, and the code is written for that.", limit.why);
            self.report(&limit.file, Remark::new(&PINNED_NODE, limit.offset, reason));
        }
        let targets = converted.iter().map(|id| survey.targets[*id]);
        let newest = targets.max_by_key(|it| it.newest_feature()).unwrap_or(NodeVersion::DEFAULT);
        let target = survey.runtimes.requested.unwrap_or(newest);
        let has_moved = survey.runtimes.requested.is_some() && self.move_pins(target);
        let floor = if has_moved { target.release().major } else { 0 };
        for workflow in &survey.runtimes.workflows {
            let edits = |floor| workflow.edits(Demand { needs, floor, target });
            for (range, text) in edits(floor).or_else(|| edits(0)).unwrap_or_default() {
                self.edits.replace(workflow.path(), range, text);
            }
        }
    }

    /// Says whether any was older than `target`.
    fn move_pins(&mut self, target: NodeVersion) -> bool {
        let (graph, mut has_moved) = (self.plan.graph, false);
        for (path, pin) in &self.plan.survey.runtimes.pins {
            let folder = &graph.package(graph.owner_of(path)).folder;
            let pinned = NodeVersion::from(pin.release);
            let Some(version) = pinned.raised_to(target) else { continue };
            if let (Some(_), Ok(text)) = (self.needs_within(folder), graph.workspace().read(path)) {
                self.edits.replace(
                    path,
                    pin.written.range,
                    pin.written.spelling(&text.content, version),
                );
                has_moved = true;
            }
        }
        has_moved
    }

    /// Of the package in `folder` and those inside it, which may all run where it does.
    fn needs_within(&self, folder: &RelPath) -> Option<Feature> {
        let (graph, targets) = (self.plan.graph, &self.plan.survey.targets);
        let target = targets[graph.package_at(folder)?];
        let inner = self
            .outcomes
            .iter_enumerated()
            .filter(|(id, _)| graph.package(*id).folder.is_within(folder));
        inner.filter_map(|(_, outcome)| outcome.needs).filter(|needs| target.has(*needs)).max()
    }
}
