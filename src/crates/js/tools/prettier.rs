//! Prettier.

use super::{Purpose, Tool};

pub const TOOL: Tool = Tool {
    command_words: &["prettier"],
    purpose: Purpose::Lints,
    takes_folders: true,
    commonjs_configs: &[".prettierrc", "prettier.config"],
    ..Tool::NONE
};
