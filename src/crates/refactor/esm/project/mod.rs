//! The rest of the job: `package.json`, tsconfig, ESLint's settings, and what only gets reported.

mod commands;
mod eslint;
mod manifest;
mod outside;
mod ts_node;
mod tsconfig;
mod unseen;

use oxc_index::{IndexVec, index_vec};
use regraft_base::edit::{FileChange, RelPath, TextEdit};
use regraft_js::modules::{Format, ModuleId, PackageId};
use rustc_hash::FxHashMap;

use super::findings::Remark;
use super::plan::Plan;
use super::target::Feature;

/// What the migration did to one package's code.
#[derive(Clone, Copy, Default)]
pub struct Outcome {
    /// The newest feature of Node that it now uses, if anything was converted.
    pub needs: Option<Feature>,
    pub converts_typescript: bool,
    pub converts_jest_tests: bool,
    pub converts_public_files: bool,
    /// How many of those are not entries, and keep a view for `require`.
    pub deep_paths: usize,
}

pub struct Project<'a> {
    plan: &'a Plan<'a>,
    outcomes: IndexVec<PackageId, Outcome>,
    renamed: FxHashMap<ModuleId, &'a RelPath>,
    pub changes: Vec<FileChange>,
    pub remarks: Vec<(RelPath, Remark)>,
}

impl<'a> Project<'a> {
    /// `needs` has, for each module that converts, the newest feature that it uses.
    pub fn update(plan: &'a Plan<'a>, needs: impl Iterator<Item = (ModuleId, Feature)>) -> Self {
        let graph = plan.graph;
        let mut outcomes = index_vec![Outcome::default(); graph.packages.len()];
        for (id, feature) in needs.filter(|(id, _)| !plan.survey.role(*id).indifferent) {
            let (module, role) = (graph.module(id), plan.survey.role(id));
            let outcome = &mut outcomes[module.package];
            let is_required =
                module.referrers.iter().any(|(from, site)| plan.requires(*from, *site))
                    || (role.public && !plan.survey.esm_only);
            let feature = if is_required && plan.survey.target.has(Feature::RequireEsm) {
                feature.max(Feature::RequireEsm)
            } else {
                feature
            };
            outcome.needs = outcome.needs.max(Some(feature));
            outcome.converts_typescript |= module.language.is_typescript();
            outcome.converts_jest_tests |= role.runs_under_jest;
            outcome.converts_public_files |= role.public;
            let has_no_map = || graph.package(module.package).manifest.get("exports").is_none();
            outcome.deep_paths += usize::from(
                role.public && !role.is_entry && plan.shape(id).has_require_view && has_no_map(),
            );
        }
        let paths = graph.ids().zip(&plan.layout.paths);
        let renamed = paths.filter(|(id, path)| **path != graph.module(*id).path).collect();
        let mut project =
            Self { plan, outcomes, renamed, changes: Vec::new(), remarks: Vec::new() };
        for id in graph.packages.indices() {
            project.update_manifest(id);
            project.update_tsconfigs(id);
        }
        project.write_scopes();
        project.update_eslint_configs();
        project.update_ts_node_settings();
        project.report_outside_mentions();
        project.report_renamed_programs();
        project.report_ignored_scripts();
        project
    }

    /// The newest feature of Node that any package now uses.
    pub fn needs(&self) -> Option<Feature> {
        self.outcomes.iter().filter_map(|outcome| outcome.needs).max()
    }

    fn new_format(&self, folder: &RelPath) -> Option<Format> {
        self.plan.layout.scopes.iter().find(|(scope, _)| scope == folder).map(|(_, format)| *format)
    }

    fn edit(&mut self, path: &RelPath, edit: &TextEdit) {
        if let Ok(text) = self.plan.graph.workspace().read(path)
            && text.invalid_at.is_none()
        {
            self.changes.extend(FileChange::splice(
                path.clone(),
                path.clone(),
                &text.content,
                edit,
                text.executable,
            ));
        }
    }
}
