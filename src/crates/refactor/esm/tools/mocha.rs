//! Mocha has to load converted TypeScript through ts-node's loader. The hook stays, for any
//! TypeScript that is still CommonJS.
//!
//! ```jsonc
//! { "require": "ts-node/register", "loader": "ts-node/esm" }   // `loader` is new
//! ```

use regraft_base::edit::RelPath;
use regraft_js::config::Config;
use regraft_js::tools::mocha;

use super::Tool;
use super::ts_node::{HOOK, LOADER};
use crate::esm::follow_up::FollowUp;

pub const TOOL: Tool = Tool { edit_settings, ..Tool::NONE };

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
