//! What a proof has found out by running the project's checks: files that have to stay CommonJS,
//! and forms that some tool rejects.
//!
//! ```sh
//! cat plugins/*.js | node    # fails once one of those is an ES module
//! ```
//!
//! Such a check would also pass if the file got another name, and was no longer read. So holding a
//! file back never takes any file out of a glob.

use regraft_base::edit::{Code, Level};
use regraft_js::graph::ModuleId;

use super::Rule;
use crate::esm::command_globs::CommandGlobs;
use crate::esm::constraints::{Constraint, Constraints};
use crate::esm::construct::Construct;
use crate::esm::findings::Remark;
use crate::esm::survey::Survey;

pub const FAILS_CHECK: Code = Code {
    name: "fails-check",
    level: Level::Left,
    meaning: "Converted, it made one of the project's checks worse in a [proof](proof.md). The \
              reason quotes the failure",
    next_step: "Change what the failure points to, then migrate again.",
};

pub const RULE: Rule = Rule::on_facts(check).with_codes(&[FAILS_CHECK]);

/// With any of these, Node loads the file, so its format has to be that of its folder.
const LOADED: [Constraint; 5] = [
    Constraint::Entry,
    Constraint::Program,
    Constraint::Public,
    Constraint::Reachable,
    Constraint::RequiredUnseen,
];

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    let narrowing = &survey.narrowing;
    let is_ruled_out = |it: &&Construct| narrowing.without.contains_key(it.example());
    for construct in Construct::REPLACEABLE.iter().filter(is_ruled_out) {
        for id in survey.graph.ids() {
            out.add(id, Constraint::Without(*construct), "a check of the project fails on it");
        }
    }
    if narrowing.held.is_empty() {
        return;
    }
    let globs = CommandGlobs::of(survey);
    for (id, module) in survey.commonjs_modules() {
        let path = &module.path;
        let matching = globs.matching(path);
        let renamed =
            ["cjs", "mjs"].map(|it| path.with_extension(&path.extension().replace("js", it)));
        let stays_in_globs = renamed.iter().all(|it| globs.matching(it).is_superset(&matching));
        if !stays_in_globs {
            out.add(id, Constraint::KeepPath, "a glob in a command would lose it");
        }
        if out.listed_folders.contains(&path.parent()) {
            out.add(id, Constraint::KeepPath, "code that lists its folder may lose it");
        }
        if let Some(why) = narrowing.held.get(path) {
            let may_be_renamed = stays_in_globs && !matching.is_empty();
            hold(survey, id, Remark::new(&FAILS_CHECK, 0, why.as_str()), may_be_renamed, out);
        }
    }
}

fn hold(
    survey: &Survey<'_>,
    id: ModuleId,
    why: Remark,
    may_be_renamed: bool,
    out: &mut Constraints,
) {
    let module = survey.graph.module(id);
    // Unless a glob shows how it is found, its reader may well go by its name.
    if !may_be_renamed {
        out.add(id, Constraint::KeepPath, &why);
        let is_loaded = !module.referrers.is_empty()
            || survey.is_test(id)
            || LOADED.iter().any(|it| out.has(id, *it));
        if survey.narrowing.only_as_text.contains(&module.path) && !is_loaded {
            out.add(id, Constraint::StaysAnywhere, &why);
        }
    }
    out.stay_commonjs(id, why);
}
