//! TypeScript that goes to a bundler is left alone. It is written with `import` already, and the
//! bundler does not ask `package.json` what format it has.
//!
//! ```jsonc
//! { "compilerOptions": { "module": "esnext", "moduleResolution": "bundler" } }
//! ```

use super::Rule;
use super::compiled_together::COMPILED;
use crate::esm::constraints::{Constraint, Constraints};
use crate::esm::findings::Remark;
use crate::esm::survey::Survey;

pub const RULE: Rule = Rule::on_facts(check);

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    for (id, module) in survey.commonjs_modules() {
        if module.language.is_typescript()
            && !survey.typings.is_type_file(id)
            && !out.stays(id)
            && survey.toolchain(id).typescript.is_bundled()
        {
            let reason = "Its tsconfig leaves its imports to a bundler, so it needs no change.";
            out.leave_untouched(id, Remark::new(&COMPILED, 0, reason));
            out.add(id, Constraint::AnyFormat, "only a bundler reads it");
        }
    }
}
