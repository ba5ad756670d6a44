//! `package.json`: its `type`, its `engines`, and the paths in it.

use jsonc_parser::ast::Object;
use regraft_base::edit::{FileChange, RelPath};
use regraft_js::modules::{Format, PackageId};
use regraft_js::syntax::Style;
use regraft_js::syntax::json::{self, Editor};

use super::Project;
use crate::esm::findings::{Code, Remark};
use crate::esm::survey::toolchain::first_version;
use crate::esm::survey::{Shipping, is_prose};
use crate::esm::target::{Feature, NodeVersion};

impl Project<'_> {
    pub(super) fn update_manifest(&mut self, id: PackageId) {
        let graph = self.plan.graph;
        let package = graph.package(id);
        let path = package.folder.child("package.json");
        let Ok(text) = graph.workspace().read(&path) else { return };
        let Some((root, mut editor)) =
            json::open(&text.content).filter(|_| package.defect.is_none())
        else {
            return;
        };
        if self.plan.layout.spare_scopes.contains(&package.folder) {
            return self.changes.push(FileChange::Delete {
                path,
                text: text.content.clone(),
                executable: text.executable,
            });
        }
        if self.new_format(&package.folder) == Some(Format::Module) {
            editor.set(&root, "type", "\"module\"", &["name", "version", "description", "private"]);
        }
        for property in root.properties.iter().filter(|it| {
            !is_prose(it.name.as_str())
                && !matches!(it.name.as_str(), "type" | "engines" | "eslintConfig")
        }) {
            let key = property.name.as_str();
            for string in json::strings(&property.value) {
                let offset = editor.range(string).start;
                let mut new = self.follow_renames(&string.value, &package.folder, key);
                if key == "scripts" {
                    new = self.adjust_script(&new, id, &path, offset);
                }
                if new != string.value {
                    editor.replace(string, &new);
                }
            }
        }
        if let Some(settings) =
            root.get_object("mocha").filter(|_| self.outcomes[id].converts_typescript)
        {
            super::ts_node::use_loader(settings, &mut editor);
        }
        self.ship_new_manifests(id, &root, &mut editor);
        let outcome = self.outcomes[id];
        if let Some(needs) = outcome.needs.filter(|_| !package.manifest.is_marker()) {
            raise_engines(&root, &mut editor, needs);
            if let Some(settings) = root
                .get_object("eslintConfig")
                .filter(|_| self.new_format(&package.folder).is_some())
            {
                self.allow_modules(&path, settings, &mut editor);
            }
        }
        let survey = self.plan.survey;
        if outcome.deep_paths > 1 && !survey.esm_only {
            let reason = format!(
                "The package is published with no `exports` map, so {} files besides its entry keep what `import` and `require` gave.",
                outcome.deep_paths
            );
            self.remarks.push((path.clone(), Remark::new(Code::PublicFiles, 0, reason)));
        }
        if outcome.converts_public_files
            && (survey.esm_only || !survey.target.has(Feature::RequireEsm))
        {
            let reason = if survey.esm_only {
                "`require` of this package now gives a namespace, or fails on an older Node."
                    .to_owned()
            } else {
                format!(
                    "Node {} cannot `require` an ES module, so whoever requires this package will break.",
                    survey.target
                )
            };
            self.remarks.push((path.clone(), Remark::new(Code::RequireConsumers, 0, reason)));
        }
        self.edit(&path, &editor.finish());
    }

    /// A folder's new `package.json` has to be published with the files that it speaks for.
    fn ship_new_manifests(&self, id: PackageId, root: &Object<'_>, editor: &mut Editor<'_>) {
        let graph = self.plan.graph;
        let (Some(files), folder) = (root.get_array("files"), &graph.package(id).folder) else {
            return;
        };
        let shipping = Shipping::of(graph, id);
        let ships = |path: &RelPath| path.below(folder).is_some_and(|inner| shipping.ships(inner));
        let scopes = self
            .plan
            .layout
            .scopes
            .iter()
            .map(|(scope, _)| scope)
            .filter(|scope| graph.package_at(scope).is_none());
        let needed = scopes.filter(|scope| {
            graph.owner_of(&scope.child("_")) == id
                && graph.inside(scope).any(|module| ships(&graph.module(module).path))
        });
        let missing =
            needed.map(|scope| scope.child("package.json")).filter(|manifest| !ships(manifest));
        editor.push(
            files,
            &missing
                .filter_map(|manifest| Some(manifest.below(folder)?.to_owned()))
                .collect::<Vec<_>>(),
        );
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
            self.changes.push(FileChange::Create {
                path,
                text: format!("{{{newline}{indent}\"type\": \"{name}\"{newline}}}{newline}").into(),
            });
        }
    }
}

fn raise_engines(root: &Object<'_>, editor: &mut Editor<'_>, needs: Feature) {
    let engines = root.get_object("engines");
    let current = engines.and_then(|engines| engines.get_string("node")).map(|range| &*range.value);
    let Some(range) = raised(current, needs).map(|range| json::quoted(&range)) else { return };
    match engines {
        Some(engines) => editor.set(engines, "node", &range, &[]),
        None if root.get("engines").is_none() && needs > Feature::StringExportNames => {
            let engines = editor.object(root, &[("node", &range)]);
            editor.set(root, "engines", &engines, &[]);
        }
        None => {}
    }
}

/// The range for `engines.node`, unless `current` already leaves out every Node without the feature.
fn raised(current: Option<&str>, needs: Feature) -> Option<String> {
    let floors: Option<Vec<_>> =
        current.and_then(|range| range.split("||").map(first_version).collect());
    let floors = floors.unwrap_or_default();
    let has = |(major, minor): &(u32, u32)| NodeVersion::exactly(*major, *minor).has(needs);
    if !floors.is_empty() && floors.iter().all(has) {
        return None;
    }
    // What the package had dropped stays dropped.
    let lowest = floors.iter().map(|(major, _)| *major).min().unwrap_or(0);
    let alternatives = needs.range().split(" || ").filter(|part| {
        part.starts_with('>') || first_version(part).is_some_and(|(major, _)| major >= lowest)
    });
    Some(alternatives.collect::<Vec<_>>().join(" || "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn engines_only_go_up() {
        let raise = |range| raised(Some(range), Feature::RequireEsm);
        assert_eq!(raise(">= 0.4").as_deref(), Some("^20.19 || >=22.12"));
        assert_eq!(raise("*").as_deref(), Some("^20.19 || >=22.12"));
        assert_eq!(raise(">=22").as_deref(), Some(">=22.12"));
        assert_eq!(raise(">=24"), None);
        assert_eq!(raise("^20.19 || >=22.12"), None);
    }
}
