//! Build steps that were set up for CommonJS are reported.
//!
//! ```jsonc
//! "bundle": "browserify index.js -o dist/bundle.js"
//! ```

use regraft_js::project::script::Word;

use super::Tool;
use crate::esm::follow_up::{Script, TOOLING};

pub const TOOL: Tool = Tool { edit_script, ..Tool::NONE };

fn edit_script(script: &mut Script<'_>, word: &Word<'_>) -> Option<String> {
    if script.outcome().converts_any() && word.starts_command() {
        match word.text {
            "babel" => script.report(
                &TOOLING,
                "Babel now gets ES modules: check that what it builds still runs.",
            ),
            name @ ("browserify" | "zuul" | "airtap" | "pkg") => {
                script.report(&TOOLING, &format!("{name} cannot read ES modules without a plugin."))
            }
            _ => {}
        }
    }
    None
}
