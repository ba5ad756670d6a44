//! A test may name a module by an alias that only Jest knows.
//!
//! ```js
//! require('@/db');   // moduleNameMapper: { '^@/(.*)$': '<rootDir>/src/$1' }
//! ```
//!
//! Other files run without Jest too, where such a name may well mean something else.

use rustc_hash::FxHashMap;

use super::{Graph, Target};
use crate::project::is_relative;
use crate::tools::jest::{Jest, is_found_by_path};

pub(super) fn resolve_aliases(graph: &mut Graph) {
    let (mut settings, mut found) = (FxHashMap::default(), Vec::new());
    for (id, module) in graph.modules.iter_enumerated() {
        for (site_id, site, _) in module.sites().filter(|it| matches!(it.2, Target::Missing)) {
            let is_test = is_found_by_path(&module.path) || module.facts.uses_global("jest");
            let specifier = site.specifier.fixed().filter(|it| is_test && !is_relative(it));
            if let Some(specifier) = specifier
                && let Some(owner) = Jest::owner(graph, module.package)
            {
                let jest = settings.entry(owner).or_insert_with(|| Jest::read(graph, owner));
                let target = graph.target(jest.resolve_alias(graph, &module.path, specifier));
                found.extend(target.module().map(|target| (id, site_id, target)));
            }
        }
    }
    for (id, site, target) in found {
        graph.modules[id].targets[site] = Target::Module(target);
    }
}
