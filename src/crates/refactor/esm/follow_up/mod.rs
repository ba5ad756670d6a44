//! The rest of the job, once the modules are settled: `package.json`, the settings of the user's
//! tools, and the places that are only reported.

mod commands;
pub mod consumers;
mod docs;
pub mod helpers;
mod images;
pub mod manifest;
mod stand_ins;
pub mod versions;

use std::sync::Arc;

use oxc_index::{IndexVec, index_vec};
use regraft_base::edit::{Code, Level, RelPath, TextEdit};
use regraft_js::config::{Config, Editor, Edits, Refusal, Value};
use regraft_js::graph::ModuleId;
use regraft_js::project::{Format, PackageId};
use rustc_hash::FxHashMap;
use serde_json::Value as Json;

pub use self::commands::Script;
use super::tools::{TOOLS, lint};
use crate::esm::constraints::Constraint;
use crate::esm::construct::Constructs;
use crate::esm::emit::Emitted;
use crate::esm::findings::Remark;
use crate::esm::plan::Plan;
use crate::esm::target::Feature;

pub const TOOLING: Code = Code {
    name: "tooling",
    level: Level::Review,
    meaning: "**A script or configuration needs a change that regraft does not make**, such as \
              a setting whose value is computed",
    next_step: "Adjust the script or configuration as described.",
};

/// What the migration did to one package's code.
#[derive(Clone, Copy, Default)]
pub struct Outcome {
    /// The newest feature of Node that it now uses, if anything was converted.
    pub needs: Option<Feature>,
    pub converts_typescript: bool,
    pub converts_public_files: bool,
    /// How many of those are not entries, and keep a view for `require`.
    pub deep_paths: usize,
}

impl Outcome {
    pub fn converts_any(self) -> bool {
        self.needs.is_some()
    }
}

pub struct FollowUp<'a> {
    pub plan: &'a Plan<'a>,
    pub outcomes: IndexVec<PackageId, Outcome>,
    /// What each converted file has come to use.
    pub constructs: IndexVec<ModuleId, Constructs>,
    pub renamed: FxHashMap<ModuleId, &'a RelPath>,
    pub edits: Edits<'a>,
    pub remarks: Vec<(RelPath, Remark)>,
    lock_files: FxHashMap<RelPath, Option<Arc<Config>>>,
}

impl<'a> FollowUp<'a> {
    pub fn of(plan: &'a Plan<'a>, module_edits: &[TextEdit], emitted: &[Emitted]) -> Self {
        let graph = plan.graph;
        let converted = graph.ids().zip(emitted).filter(|(id, _)| plan.converts(*id));
        let paths = plan.layout.paths.iter_enumerated();
        let mut constructs = index_vec![Constructs::new(); graph.modules.len()];
        converted.clone().for_each(|(id, file)| constructs[id].clone_from(&file.constructs));
        let mut this = Self {
            plan,
            outcomes: outcomes(plan, converted.map(|(id, file)| (id, file.needs))),
            constructs,
            renamed: paths.filter(|(id, path)| **path != graph.module(*id).path).collect(),
            edits: Edits::new(graph.workspace()),
            remarks: Vec::new(),
            lock_files: FxHashMap::default(),
        };
        for id in graph.packages.indices() {
            this.update_manifest(id);
        }
        this.write_scopes();
        for tool in TOOLS.iter() {
            (tool.edit_settings)(&mut this);
        }
        lint::new_files::ignore(&mut this);
        this.update_node_versions();
        this.update_dockerfiles();
        this.update_docs();
        this.mark_ignored_folders();
        for &id in &plan.layout.stand_ins {
            this.write_stand_in(id, module_edits[id.index()].apply(&graph.module(id).text.content));
        }
        this
    }

    /// The newest feature of Node that any package now uses.
    pub fn needs(&self) -> Option<Feature> {
        self.outcomes.iter().filter_map(|outcome| outcome.needs).max()
    }

    /// The format that the folder's own `package.json` is made or changed to give.
    pub fn new_format(&self, folder: &RelPath) -> Option<Format> {
        self.plan.layout.scopes.iter().find(|(scope, _)| scope == folder).map(|(_, format)| *format)
    }

    /// Whether the nearest `package.json` above `path` is made or changed to say `module`.
    pub fn becomes_module_scope(&self, path: &RelPath) -> bool {
        let mut folders = path.ancestors().filter_map(RelPath::new);
        let nearest = folders
            .find(|it| self.new_format(it).is_some() || self.plan.graph.package_at(it).is_some());
        nearest.is_some_and(|folder| self.new_format(&folder) == Some(Format::Module))
    }

    /// Makes an edit of a configuration, or reports why it cannot be made.
    pub fn edit(&mut self, config: &Config, edit: impl FnOnce(&mut Editor) -> Result<(), Refusal>) {
        if let Err(refusal) = edit(self.edits.config(config)) {
            let reason =
                format!("This has to change for ES modules, and was not edited: {refusal}.");
            self.report(&config.path, Remark::new(&TOOLING, refusal.offset, reason));
        }
    }

    /// Sets options in the object under `key`, a new one after `neighbours`. If there is no such
    /// object, it is made after `key_neighbours`.
    pub fn set_options(
        &mut self,
        config: &Config,
        parent: &Value,
        (key, key_neighbours): (&str, &[&str]),
        options: Vec<(&str, Json)>,
        neighbours: &[&str],
    ) {
        match parent.get(key).found() {
            Some(object) if object.is_object() => {
                for (name, value) in options {
                    self.edit(config, |editor| editor.set(object, &[name], value, neighbours));
                }
            }
            _ if options.is_empty() => {}
            _ => self.edit(config, |editor| {
                editor.set(parent, &[key], Json::from_iter(options), key_neighbours)
            }),
        }
    }

    pub fn report(&mut self, path: &RelPath, remark: Remark) {
        self.remarks.push((path.clone(), remark));
    }
}

fn outcomes(
    plan: &Plan<'_>,
    needs: impl Iterator<Item = (ModuleId, Feature)>,
) -> IndexVec<PackageId, Outcome> {
    let (graph, survey) = (plan.graph, plan.survey);
    let mut outcomes = index_vec![Outcome::default(); graph.packages.len()];
    for (id, mut feature) in needs.filter(|(id, _)| !plan.has(*id, Constraint::AnyFormat)) {
        let (module, is_public) = (graph.module(id), plan.has(id, Constraint::Public));
        feature = feature.max(Feature::to_load(&module.path));
        let is_required = (is_public && !survey.esm_only)
            || plan.has_requirer(id)
            || plan.has(id, Constraint::RequiredUnseen);
        if is_required && survey.target(id).has(Feature::RequireEsm) {
            feature = feature.max(Feature::RequireEsm);
        }
        let is_deep_path = is_public
            && !plan.has(id, Constraint::Entry)
            && graph.package(module.package).manifest.get("exports").is_none();
        let outcome = &mut outcomes[module.package];
        outcome.needs = outcome.needs.max(Some(feature));
        outcome.converts_typescript |= module.language.is_typescript();
        outcome.converts_public_files |= is_public;
        outcome.deep_paths += usize::from(is_deep_path && plan.shape(id).has_require_view());
    }
    outcomes
}
