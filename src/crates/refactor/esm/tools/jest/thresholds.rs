//! A `require` or an assignment of exports is a covered statement, and `import` and `export` are
//! not counted. So the percentage falls a little, which a threshold with no margin does not allow.
//!
//! ```js
//! coverageThreshold: { global: { statements: 87.3 } }   // as measured, where 85 would be a goal
//! ```

use regraft_base::edit::{Code, Level};
use regraft_js::graph::ModuleId;
use regraft_js::tools::jest::Jest;

use super::sandbox;
use crate::esm::constraints::{Constraint, Constraints};
use crate::esm::findings::Remark;
use crate::esm::follow_up::FollowUp;
use crate::esm::rules::Rule;
use crate::esm::survey::Survey;

pub const PINNED_COVERAGE: Code = Code {
    name: "pinned-coverage",
    level: Level::Left,
    meaning: "Jest measures it against a threshold that seems to be the measured value. `import` and \
              `export` do not count as covered statements, so the result would fall short",
    next_step: "Round the threshold down to a multiple of 5, then migrate again.",
};

pub const FEWER_STATEMENTS: Code = Code {
    name: "fewer-statements",
    level: Level::Note,
    meaning: "Jest does not count `import` and `export` as covered statements, so its percentages \
              fall a little. A threshold with no margin may fail",
    next_step: "Run the tests with coverage once.",
};

pub const RULE: Rule = Rule::on_facts(check).with_codes(&[PINNED_COVERAGE]);

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    for id in survey.graph.ids() {
        let percentages = measuring(survey, out, id).map_or(&[][..], |jest| &jest.line_percentages);
        if let Some(pinned) = percentages.iter().find(|it| *it % 5.0 != 0.0) {
            let reason =
                format!("Jest wants {pinned}% covered, and would count fewer covered statements.");
            out.add(id, Constraint::KeepPath, "Jest may only measure it by this name");
            out.stay_commonjs(id, Remark::new(&PINNED_COVERAGE, 0, reason));
        }
    }
}

pub fn report(out: &mut FollowUp<'_>) {
    let plan = out.plan;
    for jest in sandbox::each_jest(plan.survey) {
        let Some(highest) = jest.line_percentages.iter().copied().reduce(f64::max) else {
            continue;
        };
        let folder = &plan.graph.package(jest.owner).folder;
        let is_measured = |id| {
            measuring(plan.survey, plan.constraints, id).is_some_and(|it| it.owner == jest.owner)
        };
        if plan.graph.inside(folder).any(|id| plan.converts(id) && is_measured(id)) {
            let reason =
                format!("Jest wants {highest}% covered, and now counts fewer covered statements.");
            out.report(&folder.child("package.json"), Remark::new(&FEWER_STATEMENTS, 0, reason));
        }
    }
}

fn measuring<'a>(
    survey: &'a Survey<'_>,
    constraints: &Constraints,
    id: ModuleId,
) -> Option<&'a Jest> {
    sandbox::jest_of(survey, constraints, id).filter(|_| !survey.is_test(id))
}
