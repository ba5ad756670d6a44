//! Some tools read their configuration with `require`. They all find it as `.cjs` too.
//!
//! ```js
//! module.exports = { root: true };   // .eslintrc.js becomes .eslintrc.cjs
//! ```

use regraft_base::edit::{Code, Level};
use regraft_js::tools;

use super::Rule;
use crate::esm::constraints::Constraints;
use crate::esm::findings::Remark;
use crate::esm::survey::Survey;

pub const TOOL_CONFIG: Code = Code {
    name: "tool-config",
    level: Level::Left,
    meaning: "Its tool reads it as CommonJS, and also finds it as `.cjs`",
    next_step: "Nothing: the tool reads its configuration as CommonJS.",
};

pub const RULE: Rule = Rule::on_facts(check).with_codes(&[TOOL_CONFIG]);

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    for (id, module) in survey.commonjs_modules() {
        if tools::is_commonjs_config(&module.path)
            && !module.language.is_typescript()
            && !out.stays(id)
        {
            out.stay_commonjs(
                id,
                Remark::new(&TOOL_CONFIG, 0, "Its tool may not load an ES module."),
            );
        }
    }
}
