//! XO turns more rules on for a package whose `engines` name a recent Node. They are not about
//! modules, so they stay off when the migration raises that range.
//!
//! ```jsonc
//! "xo": { "overrides": [{ "files": "**/*", "nodeVersion": false }] }
//! ```

use regraft_js::config::Config;
use regraft_js::project::lowest_version;
use regraft_js::tools::lint::Dialect;
use regraft_js::tools::xo;
use serde_json::json;

use super::Tool;
use crate::esm::follow_up::FollowUp;

pub const TOOL: Tool = Tool { edit_settings, ..Tool::NONE };

fn edit_settings(out: &mut FollowUp<'_>) {
    let survey = out.plan.survey;
    for (id, package) in survey.packages() {
        let Some(linter) = survey.linters.at(&package.folder).find(|it| it.name == xo::NAME) else {
            continue;
        };
        let engines = package.manifest.get("engines").and_then(|it| it["node"].as_str());
        let had_all_rules =
            engines.and_then(lowest_version).is_some_and(|it| it >= xo::NODE_WITH_ALL_RULES);
        if linter.dialect == Dialect::Flat || had_all_rules || !out.outcomes[id].converts_any() {
            continue;
        }
        let Ok(manifest) =
            Config::read(survey.graph.workspace(), &package.folder.child("package.json"))
        else {
            continue;
        };
        if out.new_engines(id, &manifest).is_none() {
            continue;
        }
        // Anywhere but in an override, `engines` would win.
        let own =
            linter.overrides.as_ref().and_then(|it| it.value.get("nodeVersion").found()?.to_json());
        let pin = json!({ "files": "**/*", "nodeVersion": own.unwrap_or(false.into()) });
        let (config, settings, path) = match &linter.overrides {
            Some(own) => (&*own.config, &own.value, &["overrides"][..]),
            None => (&manifest, &manifest.root, &["xo", "overrides"][..]),
        };
        let has_other_settings =
            || linter.layers.iter().any(|it| survey.linters.layers[*it].place.is_some());
        if linter.overrides.is_some() || !has_other_settings() {
            out.edit(config, |editor| editor.push(settings, path, pin));
        }
    }
}
