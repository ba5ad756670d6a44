//! Mocha has to go on finding its tests and its settings. It also has to load converted TypeScript through ts-node's loader. The hook stays, for any
//! TypeScript that is still CommonJS.
//!
//! ```jsonc
//! { "require": "ts-node/register", "loader": "ts-node/esm" }   // `loader` is new
//! ```

use regraft_base::edit::RelPath;
use regraft_js::config::Config;
use regraft_js::project::Version;
use regraft_js::tools::mocha;

use super::Tool;
use super::ts_node::{HOOK, LOADER};
use crate::esm::constraints::{Constraint, Constraints};
use crate::esm::follow_up::FollowUp;
use crate::esm::rules::Rule;
use crate::esm::survey::Survey;

pub const TOOL: Tool = Tool { rules: &[Rule::on_facts(check)], edit_settings, ..Tool::NONE };

/// The first Mocha that finds `.mocharc.cjs`.
const FINDS_CJS: Version = (7, 1);

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    let graph = survey.graph;
    for (id, package) in survey.packages() {
        let Some(version) = graph.version_of(id, "mocha") else { continue };
        if version < FINDS_CJS
            && let Some(settings) = graph.id_of(&package.folder.child(".mocharc.js"))
        {
            out.add(settings, Constraint::KeepPath, "this Mocha does not find `.mocharc.cjs`");
        }
        if mocha::chooses_extensions(graph, package) {
            for test in survey.modules_of(id).filter(|it| survey.is_test(*it)) {
                out.add(test, Constraint::KeepPath, "Mocha is told which extensions to look for");
            }
        }
    }
}

fn edit_settings(out: &mut FollowUp<'_>) {
    let graph = out.plan.graph;
    let is_json_settings = |path: &&RelPath| {
        path.file_name() == "package.json" || path.file_name().starts_with(".mocharc.json")
    };
    for path in graph.workspace().files().filter(is_json_settings) {
        if !out.outcome_at(path).converts_typescript {
            continue;
        }
        let Ok(config) = Config::read(graph.workspace(), path) else { continue };
        let settings = if path.file_name() == "package.json" {
            config.root.get("mocha").found()
        } else {
            Some(&config.root)
        };
        if let Some(settings) = settings
            && mocha::preloads(settings).any(|name| name.starts_with(HOOK))
            && settings.get("loader").is_absent()
        {
            out.edit(&config, |editor| editor.set(settings, &["loader"], LOADER, &["require"]));
        }
    }
}
