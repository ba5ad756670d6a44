//! The rules that look dependencies up in the nearest `package.json`.
//!
//! ```js
//! require('ms');   // import/no-extraneous-dependencies would not see it past a marker
//! ```

use regraft_js::graph::Target;
use regraft_js::project::is_relative;

use super::Linted;
use crate::esm::constraints::{Constraint, Constraints};
use crate::esm::survey::Survey;

/// These read the lists of dependencies, and so mind only a file that has one.
const READ_DEPENDENCIES: [&str; 2] =
    ["import/no-extraneous-dependencies", "import/no-relative-packages"];

pub fn constrain(survey: &Survey<'_>, file: Linted<'_>, out: &mut Constraints) {
    let module = survey.graph.module(file.id);
    let names_package = || {
        module.sites().any(|(_, site, target)| {
            !matches!(target, Target::Builtin(_))
                && site.specifier.fixed().is_some_and(|it| !is_relative(it))
        })
    };
    // eslint-plugin-n also reads `engines`, `files` and `bin` there.
    let is_node_rule = |start| file.settings.has_rules(start);
    if ["n/no-unsupported", "n/no-unpublished", "n/no-extraneous", "n/shebang", "n/hashbang"]
        .into_iter()
        .any(is_node_rule)
        || (READ_DEPENDENCIES.iter().any(|rule| file.has(rule)) && names_package())
    {
        let why = "the linter reads the nearest package.json";
        out.add(file.id, Constraint::OwnManifest, why);
    }
}
