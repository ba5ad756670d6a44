//! What any test runner but Jest needs of the tests, and of the files that it keeps for them.
//!
//! ```js
//! exports.lab = Lab.script();     // The runner reads this, so `require` has to give it.
//! t.matchSnapshot(page);          // The snapshot is found by the test's name.
//! mock.module('./db.js', fake);   // It is written for what db.js exports today.
//! ```

use regraft_js::graph::{Module, ModuleId};

use super::Tool;
use crate::esm::constraints::{Constraint, Constraints, Reason};
use crate::esm::construct::NOT_ACCEPTED;
use crate::esm::conventions::has_folder;
use crate::esm::findings::Remark;
use crate::esm::rules::Rule;
use crate::esm::rules::fixtures::FIXTURE;
use crate::esm::rules::require_cache::keep_for_require;
use crate::esm::rules::require_hooks::REQUIRE_HOOK;
use crate::esm::survey::{Survey, names_any};

pub const TOOL: Tool = Tool { rules: &[Rule::on_facts(check)], ..Tool::NONE };

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    for (id, module) in survey.commonjs_modules() {
        if has_folder(module.path.as_str(), &["__snapshots__", "tap-snapshots"]) {
            let reason = "It is a snapshot, which a tool reads and writes as CommonJS.";
            out.leave_untouched(id, Remark::new(&FIXTURE, 0, reason));
        } else if let Some(why) = survey.toolchain(id).test_runners.obstacle {
            out.stay_commonjs(id, Remark::new(&NOT_ACCEPTED, 0, why));
        } else if survey.is_test(id) && module.referrers.is_empty() && !module.is_compiled() {
            constrain_test(survey, id, module, out);
        }
    }
}

fn constrain_test(survey: &Survey<'_>, id: ModuleId, module: &Module, out: &mut Constraints) {
    let (toolchain, text) = (survey.toolchain(id), &module.text.content);
    if toolchain.jest.is_some() {
        return;
    }
    if toolchain.test_runners.requirer.is_some() {
        out.add(id, Constraint::RequiredUnseen, "its test runner requires it");
    } else if !module.facts.exports.references.is_empty() {
        out.add(id, Constraint::RequiredUnseen, "its test runner may read its exports");
    }
    if text.contains("napshot") {
        out.add(id, Constraint::KeepPath, "its snapshots are found by its name");
    }
    if names_any(module, &["node:test"]) && text.contains("mock.module(") {
        let reason = format!("{} mocks modules for `require`.", module.path);
        let remark = Remark::new(&REQUIRE_HOOK, 0, reason).held_by(Some(id));
        let loaded = survey.reach([id].into_iter().chain(out.unseen_loads(id).iter().copied()));
        for &file in &loaded {
            out.add(
                file,
                Constraint::KeepPath,
                Reason::by(&module.path, "may mock it by its name"),
            );
        }
        keep_for_require(survey, loaded, remark, out);
    }
}
