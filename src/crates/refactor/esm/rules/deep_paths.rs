//! A published package with no `exports` map lets its users load any file that it ships.
//!
//! ```js
//! require('some-package/lib/parse');   // lib/parse.js keeps its name, and what it gives
//! ```

use regraft_js::tools::npm::Shipping;

use super::Rule;
use crate::esm::constraints::{Constraint, Constraints};
use crate::esm::conventions::is_for_development;
use crate::esm::survey::Survey;

pub const RULE: Rule = Rule::on_facts(check);

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    let graph = survey.graph;
    for (id, package) in survey.packages() {
        let (manifest, folder) = (&package.manifest, &package.folder);
        if !package.has_file || !survey.is_published(id) || manifest.get("exports").is_some() {
            continue;
        }
        let programs: Vec<_> = manifest
            .strings("bin")
            .into_iter()
            .filter_map(|path| survey.entry(folder, path).0)
            .collect();
        let shipping = Shipping::of(graph.workspace(), folder, manifest);
        for module in survey.modules_of(id) {
            let path = survey.path_in_package(module);
            let is_shipped = || {
                let is_built = survey.compilations.is_emitted(module);
                !survey.is_shipped_as_commonjs(module) && (is_built || shipping.ships(path))
            };
            let why = "its package is published with no `exports` map";
            if !programs.contains(&module) && !is_for_development(path) && is_shipped() {
                out.add(module, Constraint::Public, why);
            }
            if out.has(module, Constraint::Public) {
                out.add(module, Constraint::Reachable, why);
            }
        }
    }
}
