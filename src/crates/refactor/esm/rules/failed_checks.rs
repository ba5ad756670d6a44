//! What a proof has found out by running the project's checks: files that have to stay CommonJS,
//! and forms that some tool rejects.
//!
//! ```sh
//! cat plugins/*.js | node    # fails once one of those is an ES module
//! ```

use regraft_base::edit::{Code, Level};

use super::Rule;
use crate::esm::constraints::{Constraint, Constraints};
use crate::esm::construct::Construct;
use crate::esm::findings::Remark;
use crate::esm::survey::Survey;

pub const FAILS_CHECK: Code = Code {
    name: "fails-check",
    level: Level::Left,
    meaning: "Converted, it made one of the project's checks worse in a [proof](proof.md). The \
              reason quotes the failure",
    next_step: "Change what the failure points to, then migrate again.",
};

pub const RULE: Rule = Rule::on_facts(check).with_codes(&[FAILS_CHECK]);

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    let narrowing = &survey.narrowing;
    for (path, why) in &narrowing.held {
        if let Some(id) = survey.graph.id_of(path) {
            // Whatever reads it was not seen, so it may well go by the file's name.
            let remark = Remark::new(&FAILS_CHECK, 0, why.as_str());
            out.add(id, Constraint::KeepPath, &remark);
            out.stay_commonjs(id, remark);
        }
    }
    let ruled_out =
        Construct::REPLACEABLE.iter().filter(|it| narrowing.without.contains_key(it.example()));
    for construct in ruled_out {
        for id in survey.graph.ids() {
            out.add(id, Constraint::Without(*construct), "a check of the project fails on it");
        }
    }
}
