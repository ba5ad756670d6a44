//! Code that only works in sloppy mode, or inside CommonJS's wrapper function, keeps its
//! file CommonJS.
//!
//! ```js
//! with (Math) area = PI * r * r;
//! eval(source);
//! register(module);
//! ```

use regraft_base::edit::{Code, Level};
use regraft_js::facts::Obstacle;

use super::Rule;
use super::caller_paths::CALLER_PATH;
use crate::esm::constraints::{Constraint, Constraints};
use crate::esm::findings::Remark;
use crate::esm::survey::Survey;

pub const SLOPPY_MODE: Code = Code {
    name: "sloppy-mode",
    level: Level::Left,
    meaning: "It relies on sloppy mode in a way with no exact equivalent: `with`, `arguments` that \
              follows the parameters, `fn.caller`, or a write that fails silently",
    next_step: "Make the file work under 'use strict', then convert it.",
};

pub const DIRECT_EVAL: Code = Code {
    name: "direct-eval",
    level: Level::Left,
    meaning: "A direct `eval` can reach `require`, and declare variables in its caller",
    next_step: "Replace the eval, or call it indirectly as (0, eval)(code).",
};

pub const COMMONJS_WRAPPER: Code = Code {
    name: "commonjs-wrapper",
    level: Level::Left,
    meaning: "It uses `module` for more than its exports, `module.parent` or `require.main` for \
              more than a test, top-level `arguments`, or a top-level `return` that an `else` \
              cannot replace. An entry also stays if a file that it loads reads `require.main`",
    next_step: "Rewrite this without CommonJS's wrapper function, then convert the file.",
};

pub const RULE: Rule =
    Rule::on_facts(check).with_codes(&[SLOPPY_MODE, DIRECT_EVAL, COMMONJS_WRAPPER]);

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    for (id, module) in survey.commonjs_modules() {
        for (range, obstacle) in &module.facts.obstacles {
            out.stay_commonjs(id, remark(*obstacle, range.start));
            if matches!(obstacle, Obstacle::ModuleParent | Obstacle::ModuleChanged) {
                out.add(
                    id,
                    Constraint::RequireOnly,
                    "it reads `module.parent`, or changes `module`",
                );
            }
        }
    }
}

pub fn remark(obstacle: Obstacle, offset: u32) -> Remark {
    let (code, reason) = describe(obstacle);
    Remark::new(code, offset, reason)
}

fn describe(obstacle: Obstacle) -> (&'static Code, &'static str) {
    match obstacle {
        Obstacle::With => (&SLOPPY_MODE, "A `with` statement is a syntax error in a module."),
        Obstacle::ArgumentsAlias => {
            (&SLOPPY_MODE, "`arguments` follows changes to the parameters only in sloppy mode.")
        }
        Obstacle::SilentWrite => {
            (&SLOPPY_MODE, "This write fails silently, and would throw in a module.")
        }
        Obstacle::SloppySyntax => (&SLOPPY_MODE, "This only works in sloppy mode."),
        Obstacle::DirectEval => {
            (&DIRECT_EVAL, "A direct `eval` can reach `require` and declare variables.")
        }
        Obstacle::TopLevelReturn => {
            (&COMMONJS_WRAPPER, "A module cannot `return` at its top level.")
        }
        Obstacle::WrapperFunction => {
            (&COMMONJS_WRAPPER, "A module has no top-level `arguments` or `new.target`.")
        }
        Obstacle::Stringified => (
            &COMMONJS_WRAPPER,
            "This function is turned into text, and runs as CommonJS somewhere else.",
        ),
        Obstacle::ModuleObject | Obstacle::ModuleChanged => {
            (&COMMONJS_WRAPPER, "It uses the `module` object itself.")
        }
        Obstacle::ModuleParent => (&COMMONJS_WRAPPER, "It reads `module.parent`."),
        Obstacle::MainModule => {
            (&COMMONJS_WRAPPER, "It reads `require.main`, which an ES module entry does not set.")
        }
        Obstacle::CallerPath => (
            &CALLER_PATH,
            "This call finds the file's folder from the stack, which has a URL for an ES module.",
        ),
        Obstacle::Rebound => {
            (&COMMONJS_WRAPPER, "It gives one of CommonJS's own names another value.")
        }
    }
}
