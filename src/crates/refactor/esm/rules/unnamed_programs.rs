//! A program that nothing here names is run by hand or from elsewhere, so it keeps its name.
//!
//! ```text
//! 0 3 * * * node /srv/app/backup.js   # a crontab on some server
//! ```

use super::Rule;
use super::failed_checks::FAILS_CHECK;
use super::tool_configs::TOOL_CONFIG;
use crate::esm::constraints::{Constraint, Constraints};
use crate::esm::conventions::is_for_development;
use crate::esm::survey::Survey;

pub const RULE: Rule = Rule::on_facts(check);

/// With any of these, something is known to load it, or its name is settled.
const KNOWN_USES: [Constraint; 5] = [
    Constraint::KeepPath,
    Constraint::Program,
    Constraint::Entry,
    Constraint::Public,
    Constraint::RequiredUnseen,
];

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    for &id in survey.files_named("server.js") {
        let scripts = survey.graph.package(survey.graph.module(id).package).manifest.get("scripts");
        if survey.path_in_package(id) == "server.js"
            && scripts.and_then(|it| it.get("start")).is_none()
        {
            out.add(id, Constraint::KeepPath, "`npm start` runs it by default");
        }
    }
    for (id, module) in survey.commonjs_modules().filter(|(_, it)| it.referrers.is_empty()) {
        let path = survey.path_in_package(id);
        if !KNOWN_USES.into_iter().any(|constraint| out.has(id, constraint))
            && module.problem.is_none()
            && !module.language.is_typescript()
            && !out.stays_for(id, &TOOL_CONFIG)
            && !out.stays_for(id, &FAILS_CHECK)
            && !survey.is_loaded_by_jest(id)
            && (path.starts_with("scripts/") || !is_for_development(path))
        {
            out.add(id, Constraint::KeepPath, "it may be run by its name");
        }
    }
}
