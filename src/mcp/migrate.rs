//! The tool `ast_migrate_cjs_to_esm`: what it advertises, and what it makes of a call.

use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use serde_json::Value;

use super::arguments::{self, Arguments, Parameter};
use crate::engine::{MigrateOptions, NodeVersion, Request};
use crate::error::Result;
use crate::proposal::MIGRATE_TOOL;

const MAX_TITLE_CHARACTERS: usize = 200;

const PATH: Parameter = Parameter {
    name: "path",
    json_type: "string",
    description: "File or folder to convert, relative to the workspace. Default: all of it.",
    expected: "one file or folder, as a string",
};
const TARGET_NODE: Parameter = Parameter {
    name: "target_node",
    json_type: "string",
    description: "Oldest Node.js that must run the result, as MAJOR or MAJOR.MINOR. Default: 20.19.",
    expected: r#"a Node.js version from 14 on, as a string such as "22" or "20.10""#,
};
const ESM_ONLY: Parameter = Parameter {
    name: "esm_only",
    json_type: "boolean",
    description: "Drop support for consumers that require() the package. Default: false.",
    expected: "true or false",
};
const TITLE: Parameter = Parameter {
    name: "title",
    json_type: "string",
    description: "One line that names the patch for its reviewer.",
    expected: "a string of at most 200 characters",
};
const PARAMETERS: &[Parameter] = &[PATH, TARGET_NODE, ESM_ONLY, TITLE];

pub fn example() -> String {
    format!(r#"{MIGRATE_TOOL} {{"path": ".", "target_node": "22", "esm_only": false}}"#)
}

/// Some clients show a model the description alone, so it repeats the schema.
pub fn definition() -> Tool {
    let parameters: String =
        PARAMETERS.iter().map(|it| format!("- {}: {}\n", it.name, it.description)).collect();
    let description = format!(
        "Migrate JavaScript from CommonJS (require, module.exports) to ES modules (ESM import, \
         export), package.json included. Changes no file: it makes a patch for a person to review, \
         and replies with the patch id and what needs a look. Code that cannot be converted safely \
         is left working. Arguments, all optional:\n{parameters}Example: {}",
        example()
    );
    // Not read-only, since a patch lands in the inbox.
    let annotations = ToolAnnotations::with_title("Migrate CommonJS to ES modules")
        .read_only(false)
        .destructive(false)
        .idempotent(true)
        .open_world(false);
    Tool::new(MIGRATE_TOOL, description, arguments::schema(PARAMETERS)).annotate(annotations)
}

#[derive(Debug)]
pub struct Call {
    pub request: Request,
    pub title: Option<String>,
}

pub fn parse(given: JsonObject) -> Result<Call> {
    let given = Arguments::new(given, PARAMETERS)?;
    let options = MigrateOptions {
        only: given.read(&PATH, arguments::text)?.into_iter().collect(),
        target_node: given.read(&TARGET_NODE, node_version)?,
        esm_only: given.read(&ESM_ONLY, arguments::boolean)?.unwrap_or(false),
    };
    let title = given.read(&TITLE, title)?.filter(|title| !title.is_empty());
    Ok(Call { request: Request::Migrate(options), title })
}

fn node_version(value: &Value) -> Option<NodeVersion> {
    let text = arguments::text(value)?;
    // As numbers, 20.1 and 20.10 are the same.
    let is_ambiguous =
        value.is_number() && text.split_once('.').is_some_and(|(_, minor)| minor.len() == 1);
    if is_ambiguous { None } else { text.parse().ok() }
}

fn title(value: &Value) -> Option<String> {
    let line = arguments::text(value)?.split_whitespace().collect::<Vec<_>>().join(" ");
    (line.chars().count() <= MAX_TITLE_CHARACTERS).then_some(line)
}
