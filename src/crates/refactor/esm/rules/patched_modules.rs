//! A builtin or a dependency that some file changes is imported whole, since a named import would
//! keep the old value.
//!
//! ```js
//! sinon.stub(fs, 'readFileSync');           // in a test
//! const { readFileSync } = require('fs');   // import fs from 'fs'; const { readFileSync } = fs;
//! ```

use regraft_js::graph::Target;

use super::Rule;
use crate::esm::constraints::Constraints;
use crate::esm::survey::Survey;

pub const RULE: Rule = Rule::on_facts(check);

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    for (_, site, target) in survey.modules().flat_map(|(_, module)| module.sites()) {
        if matches!(target, Target::Builtin(_) | Target::Foreign(_))
            && (site.usage.written || site.usage.escapes)
        {
            out.add_patched(target);
        }
    }
    if survey.modules().any(|(_, module)| module.facts.traits.fakes_timers) {
        for builtin in ["timers", "timers/promises"] {
            out.add_patched(&Target::Builtin(builtin.into()));
        }
    }
}
