//! TypeScript that gives `require` a value of its own stays if it cannot go on doing so.
//!
//! ```ts
//! export = parse;   // needs `export { parse as 'module.exports' }`, which TypeScript reads from 5.6
//! export default parse;
//! if (isNode) module.exports = parse;   // is more than such an export can say
//! ```

use regraft_js::facts::SiteKind;
use regraft_js::graph::ModuleId;

use super::Rule;
use super::compiled_together::COMPILED;
use crate::esm::constraints::{Constraint, Constraints};
use crate::esm::construct::Construct;
use crate::esm::findings::Remark;
use crate::esm::plan::mixed_exports::MixedExports;
use crate::esm::survey::Survey;

pub const RULE: Rule = Rule::on_facts(check);

const STRING_EXPORT_NAMES: (u32, u32) = (5, 6);

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    for (id, module) in survey.commonjs_modules().filter(|(_, it)| it.language.is_typescript()) {
        let exports = &module.facts.exports;
        if out.has(id, Constraint::AnyFormat)
            || (exports.assignment.is_none() && exports.references.is_empty())
        {
            continue;
        }
        if !survey.toolchain(id).typescript.is_at_least(STRING_EXPORT_NAMES) {
            out.add(
                id,
                Constraint::Without(Construct::StringExportName),
                "TypeScript before 5.6 rejects that",
            );
        }
        if MixedExports::applies_to(module)
            && !out.has(id, Constraint::OnlyCompiled)
            && !is_followed(survey, id)
        {
            let reason = "It does more with `module.exports`, beside its `export` declarations, than an ES module can.";
            out.stay_commonjs(
                id,
                Remark::new(&COMPILED, exports.references[0].range.start, reason),
            );
        }
    }
}

/// Within the project, a `require` can only become an import of the default export or the names.
fn is_followed(survey: &Survey<'_>, id: ModuleId) -> bool {
    let module = survey.graph.module(id);
    let needs_value = |&(from, site): &(ModuleId, _)| {
        let site = survey.graph.site(from, site);
        let is_undeclared = |name| !module.facts.exports.declared.contains(name);
        site.kind == SiteKind::Require
            && (site.usage.whole || site.usage.names.iter().any(is_undeclared))
    };
    MixedExports::of(&module.facts).is_some_and(|mixed| {
        mixed.gives_default(&module.facts, &module.text.content)
            || !module.referrers.iter().any(needs_value)
    })
}
