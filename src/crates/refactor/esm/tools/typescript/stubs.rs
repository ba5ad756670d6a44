//! An entry that was once compiled by hand from a line of TypeScript becomes that line.
//!
//! ```js
//! export * from './dist';         // index.ts, which no tsconfig takes
//! __export(require('./dist'));    // index.js becomes `export * from './dist/index.js';`
//! ```

use regraft_base::edit::Range;
use regraft_js::graph::{Module, ModuleId};
use regraft_js::syntax::{Language, print};

use crate::esm::constraints::{Constraint, Constraints};
use crate::esm::follow_up::FollowUp;
use crate::esm::rules::Rule;
use crate::esm::survey::Survey;

pub const RULE: Rule = Rule::on_facts(check);

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    for (script, _) in stubs(survey) {
        out.add(script, Constraint::AnyFormat, "it is written anew from its source");
    }
}

/// Each such script, with its source.
fn stubs(survey: &Survey<'_>) -> impl Iterator<Item = (ModuleId, ModuleId)> {
    let graph = survey.graph;
    let only_passes_on = move |id: ModuleId, module: &Module| {
        let sites = &module.facts.sites;
        let passes_on_output = |site| survey.compilations.loaded_by(id, site).is_some();
        !sites.is_empty()
            && sites.len() == module.facts.statements.len()
            && sites
                .iter()
                .all(|it| it.import().is_some_and(|it| it.exports_all) && passes_on_output(it))
    };
    let sources = survey.commonjs_modules().filter(|(_, it)| it.language == Language::TypeScript);
    sources.filter_map(move |(id, module)| {
        let is_stub = only_passes_on(id, module) && survey.compilations.having(id).next().is_none();
        let script = is_stub.then(|| graph.id_of(&module.path.with_extension("js")))??;
        let code = graph.module(script).source();
        code.comments.iter().all(|it| it.end <= code.next_token(0)).then_some((script, id))
    })
}

pub fn write_anew(out: &mut FollowUp<'_>) {
    let plan = out.plan;
    for (script, source) in stubs(plan.survey) {
        let (script, module) = (plan.graph.module(script), plan.graph.module(source));
        if !out.becomes_module_scope(&script.path) {
            continue;
        }
        let style = module.facts.style;
        let line = |site| {
            let specifier =
                plan.spell_output(source, site, plan.survey.compilations.loaded_by(source, site)?);
            Some(format!(
                "export * from {}{}{}",
                print::string(&specifier, style.quote),
                style.semicolon(),
                style.newline
            ))
        };
        let text: String = module.facts.sites.iter().filter_map(line).collect();
        let first = script.source().next_token(0);
        out.edits.replace(&script.path, Range::new(first, script.source().end()), text);
    }
}
