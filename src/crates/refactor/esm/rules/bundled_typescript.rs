//! TypeScript that a bundler owns is left alone. It is written with `import` already, and Node
//! never loads it.
//!
//! ```jsonc
//! { "compilerOptions": { "module": "esnext", "moduleResolution": "bundler" } }   // and `vite build`
//! ```

use regraft_base::edit::{Code, Level};
use regraft_js::graph::ModuleId;
use regraft_js::project::PackageId;
use regraft_js::project::script::words;
use regraft_js::tools::builds::Exports;
use regraft_js::tools::typescript::Compilation;
use rustc_hash::FxHashSet;

use super::Rule;
use crate::esm::constraints::{Constraint, Constraints};
use crate::esm::findings::Remark;
use crate::esm::survey::Survey;

pub const BUNDLED: Code = Code {
    name: "bundled",
    level: Level::Left,
    meaning: "TypeScript that only a bundler reads, as in an application built by Vite or Next",
    next_step: "Nothing: it is written with import, and Node does not load it.",
};

pub const RULE: Rule = Rule::on_facts(check).with_codes(&[BUNDLED]);

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    for (package, _) in survey.packages() {
        let is_source = |id: &ModuleId| survey.is_typescript_source(*id);
        let sources: Vec<_> = survey.modules_of(package).filter(is_source).collect();
        if sources.is_empty() {
            continue;
        }
        let for_node = files_for_node(survey, package, &sources);
        let is_all_bundled = for_node.is_empty() && is_for_a_bundler(survey, package, &sources);
        for id in sources {
            let mut compilations = survey.compilations.having(id).peekable();
            let is_apart = !for_node.contains(&id)
                && compilations.peek().is_some()
                && !compilations.any(Compilation::is_commonjs);
            if (is_all_bundled || is_apart) && !out.stays(id) {
                let reason = "Its imports are left to a bundler, so it needs no change.";
                out.leave_untouched(id, Remark::new(&BUNDLED, 0, reason));
                out.add(id, Constraint::AnyFormat, "only a bundler reads it");
            }
        }
    }
}

/// Those that Node gets as CommonJS, with all that is checked along with them.
fn files_for_node(
    survey: &Survey<'_>,
    package: PackageId,
    sources: &[ModuleId],
) -> FxHashSet<ModuleId> {
    let start = survey
        .graph
        .package(package)
        .manifest
        .get("scripts")
        .and_then(|it| it.get("start")?.as_str());
    if start.into_iter().flat_map(words).any(|it| matches!(it.text, "tsx" | "ts-node")) {
        return sources.iter().copied().collect();
    }
    let is_built = |id: &ModuleId| {
        survey.compilations.having(*id).any(Compilation::emits_commonjs)
            || survey.builds.reading(*id).any(|build| build.writes_commonjs())
    };
    let mut files: FxHashSet<_> = sources.iter().copied().filter(is_built).collect();
    let compilations = survey.compilations.of_package(package);
    let sharing: Vec<_> =
        compilations.filter(|it| it.files.iter().any(|id| files.contains(id))).collect();
    files.extend(sharing.into_iter().flat_map(|it| it.files.iter()));
    files
}

fn is_for_a_bundler(survey: &Survey<'_>, package: PackageId, sources: &[ModuleId]) -> bool {
    let mut compilations =
        survey.compilations.of_package(package).filter(|it| !it.files.is_empty()).peekable();
    let is_for_browsers =
        |id: &ModuleId| survey.builds.reading(*id).any(|it| it.exports == Exports::Nothing);
    sources.iter().any(is_for_browsers)
        || (compilations.peek().is_some() && !compilations.any(Compilation::is_commonjs))
}
