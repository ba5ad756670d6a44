//! ts-node's hook on `require` does not see imports, so what runs converted TypeScript has to use
//! its loader.
//!
//! ```text
//! ts-node src/main.ts           node --loader ts-node/esm src/main.ts
//! mocha -r ts-node/register     mocha --loader=ts-node/esm -r ts-node/register
//! ```

use regraft_js::project::script::Word;
use regraft_js::tools::{jasmine, mocha, nodemon};

use super::Tool;
use crate::esm::findings::Remark;
use crate::esm::follow_up::{FollowUp, Script, TOOLING};

pub const TOOL: Tool = Tool { edit_script, edit_settings, ..Tool::NONE };

pub const HOOK: &str = "ts-node/register";
pub const LOADER: &str = "ts-node/esm";

fn edit_script(script: &mut Script<'_>, word: &Word<'_>) -> Option<String> {
    if !script.outcome().converts_typescript {
        return None;
    }
    let rest = &script.text[word.range().end..];
    match word.text {
        // Its own flags would mean nothing to Node.
        "ts-node" if word.starts_command() && !rest.starts_with(" -") => {
            Some(format!("node --loader {LOADER}"))
        }
        // Mocha passes a flag on to Node with its value only if `=` joins them.
        "-r" | "--require" if rest.trim_start_matches([' ', '=']).starts_with(HOOK) => {
            Some(format!("--loader={LOADER} {}", word.text))
        }
        "ts-node" | "ts-node-dev" | "ts-mocha" => {
            script.report(&TOOLING, "ts-node now needs `node --loader ts-node/esm`, or use tsx.");
            None
        }
        _ => None,
    }
}

/// Reports the settings that start ts-node, and that no other tool has brought up to date.
fn edit_settings(out: &mut FollowUp<'_>) {
    let workspace = out.plan.graph.workspace();
    let starts_node = |name: &str| {
        mocha::is_config(name)
            || name == "Procfile"
            || [jasmine::TOOL, nodemon::TOOL].iter().any(|tool| (tool.is_command_file)(name))
    };
    for path in workspace.files().filter(|path| starts_node(path.file_name())) {
        if out.outcome_at(path).converts_typescript
            && !out.edits.touches(path)
            && let Ok(text) = workspace.read(path)
            && let Some(offset) = text.content.find("ts-node")
        {
            let reason = "ts-node now has to run as a loader: `--loader=ts-node/esm`.";
            out.report(path, Remark::new(&TOOLING, offset as u32, reason));
        }
    }
}
