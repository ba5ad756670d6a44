//! What an installed package does can bear on the project's own files. Only its entry is read.
//!
//! ```js
//! require('nock');   // It patches `http`, so no file imports that by name.
//! ```

use regraft_js::graph::Target;
use regraft_js::project::package_name;
use rustc_hash::FxHashSet;

use super::Rule;
use super::require_main::keep_programs_above;
use crate::esm::constraints::Constraints;
use crate::esm::survey::Survey;

pub const RULE: Rule = Rule::on_facts(check);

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

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    let mut seen = FxHashSet::default();
    for (id, module) in survey.modules() {
        for (_, site, target) in module.sites() {
            let (Target::Foreign(file), Some(specifier)) = (target, site.specifier.fixed()) else {
                continue;
            };
            if file.reads_main {
                keep_programs_above(survey.graph, id, &format!("{specifier:?}"), out);
            }
            if !seen.insert(&file.path) {
                continue;
            }
            out.required_by_dependencies
                .extend(file.requires.iter().filter(|name| *name != specifier).cloned());
            let known = PATCHERS
                .iter()
                .filter(|(name, _)| *name == package_name(specifier))
                .flat_map(|(_, builtins)| builtins.iter().copied());
            for builtin in known.chain(file.patches.iter().map(String::as_str)) {
                out.add_patched(&Target::Builtin(builtin.to_owned()));
            }
        }
    }
}
