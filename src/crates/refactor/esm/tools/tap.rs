//! Before version 15, tap preloads the `esm` package, which fails on Node's own ES modules.
//!
//! ```jsonc
//! "test": "tap test/*.js"   // "tap --no-esm test/*.js"
//! ```

use regraft_js::project::Version;
use regraft_js::project::script::Word;
use regraft_js::tools::tap;
use regraft_js::tools::test_runners::program_name;

use super::Tool;
use crate::esm::follow_up::Script;

pub const TOOL: Tool = Tool { edit_script, ..Tool::NONE };

const PRELOADS_ESM: std::ops::Range<Version> = (12, 2)..(15, 0);

fn edit_script(script: &mut Script<'_>, word: &Word<'_>) -> Option<String> {
    let graph = script.plan().graph;
    let is_call = program_name(word.text) == "tap"
        && (word.starts_command() || matches!(word.previous, "c8" | "npx" | "nyc"));
    if !is_call || !script.outcome().converts_any() || script.text.contains("--no-esm") {
        return None;
    }
    let is_off = || tap::settings(graph, script.package).get("esm").is_some_and(|it| it == false);
    let preloads = PRELOADS_ESM.contains(&graph.version_of(script.package, "tap")?) && !is_off();
    preloads.then(|| format!("{} --no-esm", word.text))
}
