//! `ast_migrate_cjs_to_esm`.

use regraft_base::error::Result;
use serde_json::Value;

use super::{Effect, PATH, Tool};
use crate::engine::{MigrateOptions, NodeVersion, Request};
use crate::mcp::arguments::{self, Arguments, Parameter};

const TARGET_NODE: Parameter = Parameter::string(
    "target_node",
    r#"a Node.js version from 14 on, as a string such as "22" or "20.10""#,
);
const ESM_ONLY: Parameter = Parameter::boolean("esm_only");

pub const TOOL: Tool = Tool {
    name: "ast_migrate_cjs_to_esm",
    purpose: "Migrate CommonJS (require, module.exports) to ES modules (ESM import, export), \
              package.json too. All optional: path: file or folder. target_node: oldest Node.js, \
              default 20.19. esm_only: drop require() consumers.",
    effect: Effect::MakesPatch(request),
    parameters: &[PATH, TARGET_NODE, ESM_ONLY],
    example: r#"{"path":".","target_node":"22"}"#,
};

fn request(given: &Arguments) -> Result<Request> {
    Ok(Request::Migrate(MigrateOptions {
        only: given.text(&PATH)?.into_iter().collect(),
        target_node: given.read(&TARGET_NODE, node_version)?,
        esm_only: given.read(&ESM_ONLY, arguments::boolean)?.unwrap_or(false),
    }))
}

fn node_version(value: &Value) -> Option<NodeVersion> {
    let text = arguments::text(value)?;
    // As numbers, 20.1 and 20.10 are the same.
    let is_ambiguous =
        value.is_number() && text.split_once('.').is_some_and(|(_, minor)| minor.len() == 1);
    if is_ambiguous { None } else { text.parse().ok() }
}
