//! Tells an application that is not marked private from a library. Nothing outside loads its files.
//!
//! ```jsonc
//! { "name": "shop", "main": "server.js", "scripts": { "start": "node server.js" } }
//! ```

use regraft_base::edit::RelPath;
use regraft_js::graph::ModuleId;
use regraft_js::project::Package;
use regraft_js::project::script::words;
use regraft_js::tools::runtimes::ACTION_FILES;

use super::Survey;
use crate::esm::conventions::is_for_development;

/// The fields of `package.json` that only matter to those who install the package.
const LIBRARY_FIELDS: &[&str] =
    &["exports", "module", "browser", "types", "typings", "peerDependencies"];
const PUBLISHING_FIELDS: &[&str] = &["files", "publishConfig"];

impl Survey<'_> {
    pub(super) fn is_application(&self, package: &Package) -> bool {
        let Package { manifest, folder, .. } = package;
        let has_field = |fields: &[&str]| fields.iter().any(|field| manifest.get(field).is_some());
        let has_file = |name| self.graph.workspace().kind(folder.child(name).as_str()).is_some();
        if has_field(LIBRARY_FIELDS) {
            return false;
        }
        let is_packed = has_field(PUBLISHING_FIELDS) || has_file(".npmignore");
        let start = manifest.get("scripts").and_then(|it| it.get("start")?.as_str());
        let is_deployed = ACTION_FILES.into_iter().any(has_file) || has_file("Procfile");
        let is_started = |entry| {
            start.into_iter().flat_map(words).any(|it| it.modules(self.graph, folder) == [entry])
        };
        match self.entry(folder, manifest.text("main").unwrap_or("index")) {
            _ if is_deployed && !is_packed => true,
            (Some(entry), _) if self.exports_anything(entry) => !is_packed && is_started(entry),
            (_, Some(_built)) => false,
            _ => {
                manifest.get("bin").is_some()
                    || (!is_packed && (start.is_some() || !self.has_exports_at_top(folder)))
            }
        }
    }

    /// A library with no entry offers the files beside its manifest, as in `require('pkg/parse')`.
    fn has_exports_at_top(&self, folder: &RelPath) -> bool {
        self.graph.inside(folder).any(|id| {
            let path = &self.graph.module(id).path;
            path.folder() == folder.as_str()
                && !is_for_development(path.file_name())
                && self.exports_anything(id)
        })
    }

    fn exports_anything(&self, id: ModuleId) -> bool {
        let facts = &self.graph.module(id).facts;
        facts.has_module_syntax
            || !facts.exports.references.is_empty()
            || self.graph.module(id).problem.is_some()
    }
}
