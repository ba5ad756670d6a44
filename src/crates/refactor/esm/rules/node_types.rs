//! TypeScript gets nothing of Node's that the installed `@types/node` does not declare.
//!
//! ```ts
//! __dirname   // dirname(fileURLToPath(import.meta.url)), before @types/node 20.11
//! ```

use regraft_js::project::Version;

use super::Rule;
use crate::esm::constraints::{Constraint, Constraints};
use crate::esm::construct::Construct;
use crate::esm::survey::Survey;

pub const RULE: Rule = Rule::on_facts(check);

pub const NO_TYPE: &str = "the installed @types/node has no type for that";
const META_URL: Version = (14, 0);
const FIRST_WITH: [(Construct, Version); 2] =
    [(Construct::MetaDirname, (20, 11)), (Construct::NodePrefix, (16, 0))];

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    for (id, module) in survey.commonjs_modules() {
        if module.language.is_typescript() && module.facts.uses_commonjs() {
            let version = survey.toolchain(id).node_types_version;
            let meta = (version < Some(META_URL)).then_some((Construct::ImportMeta, NO_TYPE));
            for (construct, why) in undeclared(version).chain(meta) {
                out.add(id, Constraint::Without(construct), why);
            }
        }
    }
}

/// What this version of `@types/node` lacks, each with the reason.
pub fn undeclared(version: Option<Version>) -> impl Iterator<Item = (Construct, &'static str)> {
    let lacking = FIRST_WITH.into_iter().filter(move |(_, first)| version < Some(*first));
    lacking.map(|(construct, _)| (construct, NO_TYPE))
}
