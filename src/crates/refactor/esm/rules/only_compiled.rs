//! A file that only ever runs compiled to CommonJS may go on doing what an ES module cannot.
//!
//! ```ts
//! const config = rewire('../src/config');   // in a test that ts-node compiles
//! ```

use regraft_base::edit::Code;

use super::Rule;
use super::caller_paths::CALLER_PATH;
use super::late_exports::LATE_EXPORTS;
use super::no_equivalent::{COMMONJS_WRAPPER, DIRECT_EVAL, SLOPPY_MODE};
use super::require_cache::REQUIRE_CACHE;
use super::require_hooks::REQUIRE_HOOK;
use super::start_up::START_UP;
use crate::esm::constraints::{Constraint, Constraints};
use crate::esm::survey::Survey;

pub const RULE: Rule = Rule::on_facts(check);

/// The reasons to stay that are about running as an ES module.
const AT_RUN_TIME: &[Code] = &[
    CALLER_PATH,
    COMMONJS_WRAPPER,
    DIRECT_EVAL,
    LATE_EXPORTS,
    REQUIRE_CACHE,
    REQUIRE_HOOK,
    SLOPPY_MODE,
    START_UP,
];

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    for id in survey.graph.ids() {
        if out.has(id, Constraint::OnlyCompiled) {
            out.excuse(id, AT_RUN_TIME);
        }
    }
}
