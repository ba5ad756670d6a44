//! A JSON file is read and parsed where it cannot be imported, if that gives the same value.
//!
//! ```js
//! const ports = require('./ports.json');
//! const ports = JSON.parse(readFileSync(new URL('./ports.json', import.meta.url), 'utf8'));
//! ```

use regraft_base::edit::RelPath;
use regraft_base::threads::lock;
use regraft_js::facts::{LOAD, SiteId, SiteKind};
use regraft_js::graph::{Graph, ModuleId, Target};
use regraft_js::project::is_relative;
use regraft_js::syntax::json;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Plan;
use crate::esm::constraints::SiteConstraint;
use crate::esm::construct::Construct;

/// The JSON files that several sites load, of which one may change the object that they share.
/// Where a test replaces `fs`, that is all of them. A dependency's patch applies to `require` too.
pub fn unfit_to_read(graph: &Graph) -> FxHashSet<&RelPath> {
    let mut is_fs_replaced = false;
    let mut uses: FxHashMap<&RelPath, (usize, bool)> = FxHashMap::default();
    for (_, site, target) in graph.modules.iter().flat_map(|module| module.sites()) {
        is_fs_replaced |= matches!(target, Target::Builtin(name) if name == "fs")
            && (matches!(site.kind, SiteKind::Mock(_) | SiteKind::Loader)
                || site.usage.written
                || site.usage.may_be_stubbed);
        if let Target::Asset(path) = target {
            let (sites, is_changed) = uses.entry(path).or_default();
            *sites += 1;
            // A change deep inside, as by `db.users.push(user)`, is not seen. Nobody does that to a manifest.
            *is_changed |= site.usage.written || path.file_name() != "package.json";
        }
    }
    let shared = uses
        .into_iter()
        .filter(|(_, (sites, is_changed))| is_fs_replaced || (*sites > 1 && *is_changed));
    shared.map(|(path, _)| path).collect()
}

impl Plan<'_> {
    pub(super) fn reads_json(&self, id: ModuleId, site_id: SiteId) -> bool {
        let module = self.graph.module(id);
        let (site, Target::Asset(path)) = module.site(site_id) else { return false };
        let is_wanted = path.extension() == "json"
            && !self.can_use(id, Construct::JsonImport)
            && self.can_use(id, Construct::JsonRead)
            && !self.imports_json_bare(id)
            && !module.is_compiled();
        // A function would read it on every call, where `require` has a cache.
        let gives_the_same = || {
            site.routine == LOAD
                && site.specifier.fixed().is_some_and(is_relative)
                && !self.unfit_json.contains(path)
                && self.constraints.on_site(id, site_id, SiteConstraint::Required).is_none()
                && !module.facts.symbols.iter().any(|it| matches!(&*it.name, "JSON" | "URL"))
                && self.is_strict_json(path)
                && self
                    .graph
                    .workspace()
                    .read(path)
                    .is_ok_and(|it| !it.content.starts_with('\u{feff}'))
        };
        is_wanted && gives_the_same()
    }

    /// Remembered, since many sites may load one large file.
    pub(super) fn is_strict_json(&self, path: &RelPath) -> bool {
        if let Some(known) = lock(&self.strict_json).get(path) {
            return *known;
        }
        let text = self.graph.workspace().read(path);
        let is_strict = text.is_ok_and(|text| json::is_strict(&text.content));
        lock(&self.strict_json).insert(path.clone(), is_strict);
        is_strict
    }
}
