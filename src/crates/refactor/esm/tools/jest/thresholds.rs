//! A `require` or an assignment of exports is a covered statement, and `import` and `export` are
//! not counted. So the percentage falls, and only a run could tell whether a threshold has the margin.
//!
//! ```js
//! coverageThreshold: { global: { statements: 80 } }   // 6 of 7 before, and 2 of 3 after
//! ```

use regraft_base::edit::{Code, Level};

use super::sandbox;
use crate::esm::constraints::{Constraint, Constraints};
use crate::esm::findings::Remark;
use crate::esm::rules::Rule;
use crate::esm::survey::Survey;

pub const COVERAGE_THRESHOLD: Code = Code {
    name: "coverage-threshold",
    level: Level::Left,
    meaning: "Jest wants a percentage of its statements or lines covered. `import` and `export` do \
              not count as covered, so the result may fall short",
    next_step: "If the threshold has room, migrate with `--only .` and run the tests with coverage.",
};

pub const RULE: Rule = Rule::on_facts(check).with_codes(&[COVERAGE_THRESHOLD]);

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    for id in survey.graph.ids().filter(|id| !survey.is_test(*id) && !survey.is_asked_for(*id)) {
        let Some(jest) = sandbox::jest_of(survey, out, id) else { continue };
        if !survey.graph.module(id).language.is_typescript()
            && let Some(highest) = jest.line_percentages.iter().copied().reduce(f64::max)
        {
            let reason =
                format!("Jest wants {highest}% covered, and would count fewer covered statements.");
            out.add(id, Constraint::KeepPath, "Jest may only measure it by this name");
            out.stay_commonjs(id, Remark::new(&COVERAGE_THRESHOLD, 0, reason));
        }
    }
}
