//! How `require` goes on getting its old value from a file that converts.
//!
//! ```js
//! export { parse as 'module.exports' };   // unless one of the file's readers cannot parse that
//! ```

use regraft_base::edit::RelPath;
use regraft_js::graph::ModuleId;

use super::Plan;
use crate::esm::constraints::Constraint;
use crate::esm::construct::Construct;
use crate::esm::target::Feature;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RequireView {
    /// Nothing requires it, or the namespace will do.
    #[default]
    Namespace,
    /// The `"module.exports"` export, which `require` returns in place of the namespace.
    Export,
    /// `package.json` sends `require` to a `.cjs` file that returns the default export.
    ThinEntry,
    /// A deep path that the package does not advertise, whose value is now `.default`.
    Lost,
}

/// Who needs more from `require` than the file's named exports.
pub struct Requirers {
    /// Files of the workspace.
    pub inside: bool,
    /// The users of its package, or a tool or host.
    pub outside: bool,
    /// Its value is a plain object, each property of which is exported by name.
    pub is_all_names: bool,
}

impl Plan<'_> {
    /// An [`RequireView::Export`] that is ruled out keeps the file CommonJS in the end.
    pub(super) fn require_view(&self, id: ModuleId, requirers: Requirers) -> RequireView {
        let Requirers { inside, outside, is_all_names } = requirers;
        if !self.survey.target(id).has(Feature::RequireEsm) {
            // The package's users may have a newer Node than it is pinned to.
            let is_of_use = outside && self.can_use(id, Construct::StringExportName);
            if is_of_use { RequireView::Export } else { RequireView::Namespace }
        } else if !(inside || outside) {
            RequireView::Namespace
        } else if inside || self.can_use(id, Construct::StringExportName) {
            RequireView::Export
        } else if is_all_names {
            RequireView::Namespace
        } else if self.has(id, Constraint::RequiredUnseen) {
            RequireView::Export
        } else if self.has(id, Constraint::Entry) && self.thin_entry(id).is_some() {
            RequireView::ThinEntry
        } else if self.is_advertised(id) {
            RequireView::Export
        } else {
            RequireView::Lost
        }
    }

    /// Where the thin entry can go. A build may empty its folder, so that of TypeScript lies outside.
    pub fn thin_entry(&self, id: ModuleId) -> Option<RelPath> {
        let module = self.graph.module(id);
        let package = self.graph.package(module.package);
        let is_main = || {
            let (manifest, main) = (&package.manifest, package.manifest.text("main"));
            main.is_some_and(|main| self.survey.entry(&package.folder, main).0 == Some(id))
                && manifest.get("types").or(manifest.get("typings")).is_some()
        };
        let path = match module.path.extension() {
            "js" => module.path.with_extension("cjs"),
            "ts" if is_main() => package.folder.child("index.cjs"),
            _ => return None,
        };
        self.graph.workspace().kind(path.as_str()).is_none().then_some(path)
    }

    /// It is an entry, lies beside `package.json`, is in `exports`, or is in the README.
    fn is_advertised(&self, id: ModuleId) -> bool {
        let package = self.graph.package(self.graph.module(id).package);
        let path = self.survey.path_in_package(id);
        let is_in_readme = || {
            let name = package.manifest.text("name").unwrap_or_default();
            let specifier =
                format!("{name}/{}", path.trim_end_matches(".js").trim_end_matches("/index"));
            ["README.md", "readme.md", "Readme.md"].iter().any(|readme| {
                let text = self.graph.workspace().read(&package.folder.child(readme));
                text.is_ok_and(|text| text.content.contains(&specifier))
            })
        };
        self.has(id, Constraint::Entry)
            || !path.contains('/')
            || package.manifest.get("exports").is_some()
            || is_in_readme()
    }
}
