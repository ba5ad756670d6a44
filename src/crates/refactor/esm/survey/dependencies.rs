//! What installed packages do that bears on the project's own files. Only their entry files are read.

use regraft_js::modules::{Target, package_name};
use rustc_hash::FxHashSet;

use super::Survey;

/// Packages that replace functions of these builtins from deeper inside.
const PATCHERS: &[(&str, &[&str])] = &[
    ("fs-monkey", &["fs"]),
    ("global-agent", &["http", "https"]),
    ("graceful-fs", &["fs"]),
    ("mitm", &["net", "tls", "http"]),
    ("mock-fs", &["fs"]),
    ("msw", &["http", "https"]),
    ("nock", &["http", "https"]),
    ("@sinonjs/fake-timers", &["timers", "timers/promises"]),
    ("sinon", &["timers", "timers/promises"]),
];

impl Survey<'_> {
    pub(super) fn follow_dependencies(&mut self) {
        let graph = self.graph;
        let mut seen = FxHashSet::default();
        for (id, module) in graph.modules.iter_enumerated() {
            for (_, site, target) in module.sites() {
                let (Target::Foreign(file), Some(specifier)) = (target, site.specifier.fixed())
                else {
                    continue;
                };
                if file.reads_main {
                    self.keep_entries_above(id, &format!("{specifier:?}"));
                }
                if !seen.insert(&file.path) {
                    continue;
                }
                self.required_by_dependencies
                    .extend(file.requires.iter().filter(|name| *name != specifier).cloned());
                let known = PATCHERS
                    .iter()
                    .filter(|(name, _)| *name == package_name(specifier))
                    .flat_map(|(_, builtins)| builtins.iter().copied());
                let patched = known.chain(file.patches.iter().map(String::as_str));
                self.patched.extend(patched.map(|builtin| Target::Builtin(builtin.to_owned())));
            }
        }
    }
}
