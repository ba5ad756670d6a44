//! If none of a package's sources can convert, neither do its tests, examples and settings. Such a
//! patch would cost a review and gain nothing.
//!
//! ```js
//! const parse = require('..');   // test/parse.js stays, as long as index.js and all of lib/ do
//! ```

use regraft_base::edit::{Code, Level};
use regraft_js::graph::ModuleId;
use regraft_js::project::PackageId;

use super::bundled_typescript::BUNDLED;
use super::generated::GENERATED;
use super::{Rule, Stage};
use crate::esm::constraints::Constraint;
use crate::esm::conventions::{is_fixture, is_for_development};
use crate::esm::findings::Remark;
use crate::esm::plan::{Fate, Plan};

pub const NO_SOURCE: Code = Code {
    name: "no-source",
    level: Level::Left,
    meaning: "It is a test, an example or a setting, and none of its package's sources can convert",
    next_step: "Deal with what holds the sources back, then migrate again.",
};

pub const RULE: Rule = Rule::on_plan(Stage::Start, check).with_codes(&[NO_SOURCE]);

fn check(plan: &mut Plan<'_>) {
    let survey = plan.survey;
    let remark = Remark::new(&NO_SOURCE, 0, "None of its package's sources can convert.");
    for (package, _) in survey.packages() {
        if let Some(source) = source_that_stays(plan, package) {
            for id in survey.modules_of(package) {
                plan.stay_commonjs(id, || remark.clone().held_by(source));
            }
        }
    }
}

/// `None` if a source converts, or most are ES modules already.
fn source_that_stays(plan: &Plan<'_>, package: PackageId) -> Option<ModuleId> {
    let (mut staying, mut already_esm) = (Vec::new(), 0);
    for id in plan.survey.modules_of(package).filter(|id| is_source(plan, *id)) {
        match &plan.fates[id] {
            Fate::Converts => return None,
            Fate::AlreadyEsm => already_esm += 1,
            Fate::Stays(Some(why)) if why.code.name != GENERATED.name => staying.push(id),
            Fate::Stays(_) | Fate::NotSelected => {}
        }
    }
    (staying.len() > already_esm).then(|| staying[0])
}

pub fn is_source(plan: &Plan<'_>, id: ModuleId) -> bool {
    !is_for_development(plan.survey.path_in_package(id))
        && !is_fixture(&plan.graph.module(id).path)
        && (!plan.has(id, Constraint::AnyFormat) || plan.constraints.stays_for(id, &BUNDLED))
}
