//! Babel, as a build step.

use super::{Purpose, Tool};

pub const TOOL: Tool = Tool {
    command_words: &["babel"],
    purpose: Purpose::Builds,
    takes_folders: true,
    commonjs_configs: &[".babelrc", "babel.config"],
    ..Tool::NONE
};
