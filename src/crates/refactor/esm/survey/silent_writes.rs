//! Writes that sloppy mode ignores, to what another file or a dependency has made read-only.
//!
//! ```js
//! app.use((req, res, next) => { req.ip = 'x'; next(); });   // Would throw in a module.
//! ```

use regraft_js::modules::{Module, ModuleId, Target};

use super::Survey;
use crate::esm::findings::Code;

/// What an Express request has only a getter for, each with the major version that made it so.
const EXPRESS_GETTERS: &[(&str, u32)] = &[
    ("fresh", 3),
    ("host", 3),
    ("hostname", 4),
    ("ip", 3),
    ("ips", 3),
    ("path", 3),
    ("protocol", 3),
    ("query", 5),
    ("secure", 3),
    ("stale", 3),
    ("subdomains", 3),
    ("xhr", 3),
];

impl Survey<'_> {
    pub(super) fn find_silent_writes(&mut self, id: ModuleId, module: &Module) {
        self.find_writes_to_imports(id, module);
        self.follow_frozen_exports(module);
        self.find_writes_to_requests(id, module);
    }

    fn find_writes_to_requests(&mut self, id: ModuleId, module: &Module) {
        let Some((major, _)) = self.toolchain(id).express_version else { return };
        let mut writes = module.facts.traits.parameter_writes.iter();
        let silent = writes.find(|(key, object)| {
            matches!(object.of(&module.text.content), "req" | "request")
                && EXPRESS_GETTERS.iter().any(|(name, since)| key == name && major >= *since)
        });
        if let Some((key, place)) = silent {
            let reason = format!(
                "Express {major} ignores a write to a request's `{key}`, which would throw in a module."
            );
            self.role_mut(id).stay(Code::SloppyMode, place.start, reason);
        }
    }

    fn find_writes_to_imports(&mut self, id: ModuleId, module: &Module) {
        let graph = self.graph;
        for (_, site, target) in
            module.sites().filter(|(_, site, _)| !site.usage.sloppy_writes.is_empty())
        {
            let Some(traits) = target.module().map(|target| &graph.module(target).facts.traits)
            else {
                continue;
            };
            if traits.freezes_exports
                || site.usage.sloppy_writes.iter().any(|key| traits.read_only_keys.contains(key))
            {
                let reason = "It writes to a read-only property of this module, which would throw in strict mode.";
                self.role_mut(id).stay(Code::SloppyMode, site.range.start, reason);
            }
        }
    }

    /// A frozen export that an importer hands on may reach a sloppy function of one of its other imports.
    fn follow_frozen_exports(&mut self, module: &Module) {
        let graph = self.graph;
        let keys = &module.facts.traits.frozen_keys;
        let importers = module.referrers.iter().filter(|(from, site)| {
            !keys.is_empty() && graph.module(*from).site(*site).0.usage.escapes
        });
        for id in importers.flat_map(|(from, _)| {
            graph.module(*from).targets.iter().filter_map(Target::module).chain([*from])
        }) {
            if let Some((key, place)) = graph
                .module(id)
                .facts
                .traits
                .parameter_writes
                .iter()
                .find(|(key, _)| keys.contains(key))
            {
                let reason = format!(
                    "It may be given the frozen exports of {}, and setting `{key}` would then throw.",
                    module.path
                );
                self.role_mut(id).stay(Code::SloppyMode, place.start, reason);
            }
        }
    }
}
