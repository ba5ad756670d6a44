//! nyc counts lines through a hook on `require`, which an import never meets.
//!
//! ```jsonc
//! "test": "nyc mocha"
//! ```

use regraft_base::edit::{Code, Level};
use regraft_js::project::script::Word;
use regraft_js::tools::nyc;

use super::Tool;
use crate::esm::follow_up::Script;

pub const COVERAGE: Code = Code {
    name: "coverage",
    level: Level::Review,
    meaning: "**nyc and istanbul cannot see ES modules**: they report 0% and exit 0. c8 can",
    next_step: "Replace nyc with c8.",
};

pub const TOOL: Tool = Tool { codes: &[COVERAGE], edit_script, ..Tool::NONE };

fn edit_script(script: &mut Script<'_>, word: &Word<'_>) -> Option<String> {
    if nyc::TOOL.command_words.contains(&word.text) && script.outcome().converts_any() {
        script.report(&COVERAGE, "This tool cannot see ES modules: it reports 0% and exits 0.");
    }
    None
}
