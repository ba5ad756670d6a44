//! A script for browsers is no module. Its top-level names are globals, which a module's are not.
//!
//! ```js
//! function toggle() { document.body.classList.toggle('dark'); }   // stays as it is
//! ```

use regraft_base::edit::{Code, Level};
use regraft_js::graph::{Module, ModuleId};

use super::Rule;
use crate::esm::constraints::{Constraint, Constraints};
use crate::esm::findings::Remark;
use crate::esm::survey::Survey;

pub const CLASSIC_SCRIPT: Code = Code {
    name: "classic-script",
    level: Level::Left,
    meaning: "A script for browsers, or a file that other code reads as text. It is never edited",
    next_step: "Nothing: it is not loaded as a module.",
};

pub const RULE: Rule = Rule::on_facts(check).with_codes(&[CLASSIC_SCRIPT]);

const BROWSER_GLOBALS: &[&str] =
    &["window", "document", "self", "define", "importScripts", "jQuery", "$"];

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    for (id, module) in survey.commonjs_modules() {
        if module.referrers.is_empty() && !out.stays(id) && is_for_browsers(module) {
            out.leave_untouched(
                id,
                Remark::new(&CLASSIC_SCRIPT, 0, "It is a script for browsers."),
            );
            if module.facts.suits_either_format() {
                out.add(id, Constraint::AnyFormat, "it runs the same in both formats");
            }
        }
    }
}

fn is_for_browsers(module: &Module) -> bool {
    let facts = &module.facts;
    let is_module =
        facts.has_module_syntax || module.language.is_typescript() || facts.uses_commonjs();
    !is_module && BROWSER_GLOBALS.iter().any(|name| facts.uses_global(name))
}

/// For a module whose text is also used as it stands, in the way that `why` says.
pub fn leave_as_script(out: &mut Constraints, id: ModuleId, why: &str) {
    out.leave_untouched(
        id,
        Remark::new(&CLASSIC_SCRIPT, 0, format!("It is not only loaded as a module: {why}.")),
    );
}
