//! Mocha, which takes `.cjs` and `.mjs` tests from version 8 on.

use super::{Purpose, Tool};
use crate::config::Value;

pub const TOOL: Tool = Tool {
    command_words: &["mocha"],
    purpose: Purpose::RunsTests { requires: true, any_extension_from: Some(8) },
    takes_folders: true,
    commonjs_configs: &[".mocharc"],
    is_command_file: |name| is_config(name) && !name.ends_with("js"),
    ..Tool::NONE
};

pub fn is_config(file_name: &str) -> bool {
    file_name.starts_with(".mocharc") || file_name == "mocha.opts"
}

/// The modules that its settings have it load first.
pub fn preloads(settings: &Value) -> impl Iterator<Item = &str> {
    settings.possible(&["require"]).into_iter().flat_map(Value::strings).map(|(name, _)| name)
}
