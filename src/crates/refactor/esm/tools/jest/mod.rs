//! Jest runs tests with a module loader of its own. That cannot `require` an ES module, needs a
//! flag to `import` one, and does not apply `jest.mock` to one.

mod emit;
mod mocks;
mod sandbox;

use regraft_base::edit::RelPath;
use regraft_js::project::script::{Word, lines, words};

use super::Tool;
use crate::esm::constraints::Constraint;
use crate::esm::findings::Remark;
use crate::esm::follow_up::{FollowUp, Script, TOOLING};
use crate::esm::plan::Plan;

pub const TOOL: Tool = Tool {
    rules: &[sandbox::RULE, mocks::RULE, mocks::WITHOUT_FACTORY],
    codes: &[emit::MOCK_REWRITTEN],
    edit_module: emit::convert_mocks,
    edit_script,
    edit_settings,
    ..Tool::NONE
};

const FLAG: &str = "--experimental-vm-modules";
const NEEDS_FLAG: &str = "Jest now needs `NODE_OPTIONS=--experimental-vm-modules`.";
const PROGRAM: &str = "node_modules/jest/bin/jest.js";

fn edit_script(script: &mut Script<'_>, word: &Word<'_>) -> Option<String> {
    let (plan, folder) = (script.plan(), script.folder());
    // A monorepo's root may run the tests of all its packages.
    if word.text != "jest" || script.text.contains(FLAG) || !converts_tests_in(plan, folder) {
        return None;
    }
    if !word.starts_command() && word.previous != "cross-env" {
        script.report(&TOOLING, NEEDS_FLAG);
        return None;
    }
    // Naming the program works in every shell, where setting a variable does not.
    let is_installed_here =
        plan.graph.workspace().root().join(folder.as_str()).join(PROGRAM).exists();
    Some(if is_installed_here {
        format!("node {FLAG} {PROGRAM}")
    } else {
        format!("NODE_OPTIONS={FLAG} jest")
    })
}

/// Reports `npx jest` and the like in workflows and Dockerfiles.
fn edit_settings(out: &mut FollowUp<'_>) {
    if !converts_tests_in(out.plan, &RelPath::root()) {
        return;
    }
    let runs_jest = |word: Word<'_>| {
        word.text == "jest" && ["npx", "yarn", "pnpm", "exec", "run", "-"].contains(&word.previous)
    };
    for (path, text) in out.environment_files().filter(|(_, text)| !text.contains("vm-modules")) {
        for (offset, _) in lines(text).filter(|(_, line)| words(line).any(runs_jest)) {
            out.report(path, Remark::new(&TOOLING, offset, NEEDS_FLAG));
        }
    }
}

fn converts_tests_in(plan: &Plan<'_>, folder: &RelPath) -> bool {
    plan.graph.inside(folder).any(|id| {
        plan.converts(id)
            && sandbox::runs_in_jest(plan.constraints, id)
            && !plan.has(id, Constraint::AnyFormat)
    })
}
