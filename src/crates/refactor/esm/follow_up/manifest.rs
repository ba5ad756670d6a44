//! `package.json`: its `type`, its `engines`, and the paths in it.
//!
//! ```jsonc
//! { "type": "module", "engines": { "node": "^20.19 || >=22.12" } }
//! ```

use regraft_base::edit::RelPath;
use regraft_js::config::{Config, Property};
use regraft_js::project::script::{Word, replace_words, words};
use regraft_js::project::{Format, PackageId};
use regraft_js::syntax::Style;
use regraft_js::tools::npm::{self, Shipping};

use super::FollowUp;
use crate::esm::plan::require_view::RequireView;

impl FollowUp<'_> {
    pub(super) fn update_manifest(&mut self, id: PackageId) {
        let package = self.plan.graph.package(id);
        let path = package.folder.child("package.json");
        let (Ok(config), None) =
            (Config::read(self.plan.graph.workspace(), &path), &package.defect)
        else {
            return;
        };
        if self.plan.layout.spare_scopes.contains(&package.folder) {
            self.edits.delete(&path);
            return;
        }
        if self.new_format(&package.folder) == Some(Format::Module) {
            let neighbours = ["name", "version", "description", "private"];
            self.edit(&config, |editor| editor.set(&config.root, &["type"], "module", &neighbours));
        }
        self.update_strings(id, &config);
        self.ship_new_manifests(id, &config);
        self.ship_stand_ins(id, &config);
        self.add_thin_entries(id, &config);
        if !package.manifest.is_marker() {
            self.update_engines(id, &config);
        }
        self.report_on_consumers(id, &path);
    }

    fn update_strings(&mut self, id: PackageId, config: &Config) {
        for Property { name, value, .. } in config.root.properties() {
            if npm::is_prose(name) || matches!(name, "type" | "engines" | "eslintConfig") {
                continue;
            }
            for (old, string) in value.strings() {
                if name == "files" && self.names_stand_in(old, &config.path.parent()) {
                    continue;
                }
                let mut new = self.follow_renames(old, &config.path.parent(), name);
                if name == "main" && new == old {
                    new = self.completed_main(id, old).unwrap_or(new);
                }
                let renamed = |word: &Word<'_>| {
                    self.plan.new_output_name(id, &config.path.parent(), word.text)
                };
                new = replace_words(&new, words(&new), renamed);
                if name == "scripts" {
                    new = self.adjust_script(&new, id);
                }
                if new != old {
                    self.edit(config, |editor| editor.replace(string, new));
                }
            }
        }
    }

    /// Node warns whoever imports a package of ES modules by `"main": "lib"` or `"lib/index"`.
    fn completed_main(&self, id: PackageId, main: &str) -> Option<String> {
        let (survey, folder) = (self.plan.survey, &self.plan.graph.package(id).folder);
        let (named, entry) = (folder.join(main)?, survey.entry(folder, main).0?);
        let built = survey.compilations.output_at(survey.graph, &named).map(|it| it.path);
        let path = built.unwrap_or_else(|| survey.graph.module(entry).path.clone());
        let is_needed = self.new_format(folder) == Some(Format::Module)
            && self.plan.converts(entry)
            && self.plan.shape(entry).require_view != RequireView::ThinEntry
            && path != named
            && path.extension() == "js";
        let start = if main.starts_with("./") { "./" } else { "" };
        Some(format!("{start}{}", path.below(folder).filter(|_| is_needed)?))
    }

    /// A folder's new `package.json` has to be published with the files that it speaks for.
    fn ship_new_manifests(&mut self, id: PackageId, config: &Config) {
        let (graph, package) = (self.plan.graph, self.plan.graph.package(id));
        let Some(files) = config.root.get("files").found().filter(|it| it.is_array()) else {
            return;
        };
        let shipping = Shipping::of(graph.workspace(), &package.folder, &package.manifest);
        let ships =
            |path: &RelPath| path.below(&package.folder).is_some_and(|inner| shipping.ships(inner));
        for (scope, _) in &self.plan.layout.scopes {
            let manifest = scope.child("package.json");
            if graph.package_at(scope).is_none()
                && graph.owner_of(&manifest) == id
                && !ships(&manifest)
                && graph.inside(scope).any(|module| ships(&graph.module(module).path))
                && let Some(inner) = manifest.below(&package.folder)
            {
                self.edit(config, |editor| editor.push(files, &[], inner));
            }
        }
    }

    pub(super) fn write_scopes(&mut self) {
        let graph = self.plan.graph;
        for (folder, format) in &self.plan.layout.scopes {
            let path = folder.child("package.json");
            if graph.package_at(folder).is_some_and(|id| graph.package(id).has_file) {
                continue;
            }
            let owner = graph.package(graph.owner_of(&path)).folder.child("package.json");
            let Style { indent, newline, .. } = graph
                .workspace()
                .read(&owner)
                .map_or_else(|_| Style::default(), |text| Style::of_layout(&text.content));
            let name = if *format == Format::Module { "module" } else { "commonjs" };
            self.edits.create(
                &path,
                format!("{{{newline}{indent}\"type\": \"{name}\"{newline}}}{newline}"),
            );
        }
    }
}
