//! A file that also works in a script tag or under AMD stays as it is, if anyone may load it so.
//!
//! ```js
//! if (typeof module === 'object') module.exports = slug;
//! else window.slug = slug;
//! ```

use regraft_base::edit::{Code, Level, Range};
use regraft_js::facts::{LOAD, Runtime};
use regraft_js::graph::{Module, ModuleId};

use super::Rule;
use crate::esm::constraints::{Constraint, Constraints};
use crate::esm::conventions::has_folder;
use crate::esm::findings::Remark;
use crate::esm::survey::Survey;

pub const UMD: Code = Code {
    name: "umd",
    level: Level::Left,
    meaning: "It also works in a script tag or under AMD, as an ES module would not, and it is \
              published or served",
    next_step: "Remove its test for CommonJS, and build a bundle for browsers instead.",
};

pub const RULE: Rule = Rule::on_facts(check).with_codes(&[UMD]);

const SERVED_FOLDERS: &[&str] = &["assets", "public", "static", "web", "www"];

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    for (id, module) in survey.commonjs_modules() {
        if let Some(guard) = guard_of_all_commonjs(module)
            && let Some(why) = why_browsers_get_it(survey, id, out)
        {
            let reason = format!("It also works without CommonJS, and {why}.");
            out.add(id, Constraint::KeepPath, "a page may load it");
            out.stay_commonjs(id, Remark::new(&UMD, guard.start, reason));
        }
    }
}

/// The first test for CommonJS, if each statement that needs CommonJS to load has one.
fn guard_of_all_commonjs(module: &Module) -> Option<Range> {
    let facts = &module.facts;
    let is_guard = |kind: &Runtime| matches!(kind, Runtime::Constant(_) | Runtime::Decided { .. });
    let guards: Vec<_> =
        facts.runtime.iter().filter(|it| is_guard(&it.kind)).map(|it| it.range).collect();
    let first = *guards.first()?;
    let sites =
        facts.sites.iter().filter(|it| it.routine == LOAD && !it.conditional).map(|it| it.range);
    let mut uses = sites.chain(facts.exports.references.iter().map(|it| it.range));
    let is_guarded = |used: Range| {
        let statement = facts.statements.partition_point(|it| it.end < used.end);
        facts
            .statements
            .get(statement)
            .is_some_and(|it| guards.iter().any(|guard| it.contains(*guard)))
    };
    (!facts.has_module_syntax && uses.all(is_guarded)).then_some(first)
}

fn why_browsers_get_it(
    survey: &Survey<'_>,
    id: ModuleId,
    out: &Constraints,
) -> Option<&'static str> {
    let graph = survey.graph;
    let module = graph.module(id);
    let bower = graph.package(module.package).folder.child("bower.json");
    if survey.is_test(id) {
        None
    } else if out.has(id, Constraint::Public) || graph.workspace().kind(bower.as_str()).is_some() {
        Some("it is published")
    } else {
        has_folder(survey.path_in_package(id), SERVED_FOLDERS).then_some("its folder is served")
    }
}
