//! A file stays if a function replaces its exports. Whoever required it earlier keeps the old
//! value, where an import would change under them.
//!
//! ```js
//! exports.init = () => { module.exports = connect(); };
//! ```

use regraft_base::edit::{Code, Level};
use regraft_js::facts::LOAD;

use super::Rule;
use crate::esm::constraints::{Constraint, Constraints};
use crate::esm::findings::Remark;
use crate::esm::survey::Survey;

pub const LATE_EXPORTS: Code = Code {
    name: "late-exports",
    level: Level::Left,
    meaning: "A function replaces `module.exports`, so what `require` gives depends on when it is \
              called",
    next_step: "Export one object that is filled in later, then convert the file.",
};

pub const RULE: Rule = Rule::on_facts(check).with_codes(&[LATE_EXPORTS]);

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    for (id, module) in survey.commonjs_modules() {
        let references = &module.facts.exports.references;
        let Some(late) = references.iter().find(|it| it.replaces() && it.routine != LOAD) else {
            continue;
        };
        let reason =
            "`module.exports` is replaced inside a function, which importers would now see.";
        out.stay_commonjs(id, Remark::new(&LATE_EXPORTS, late.range.start, reason));
        if module.facts.routine(late.routine).first_run.is_none() || references.len() > 1 {
            out.add(id, Constraint::RequireOnly, "its exports change after it has loaded");
        }
    }
}
