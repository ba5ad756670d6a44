//! nyc and its predecessor istanbul, which measure coverage through a hook on `require`.

use super::Tool;

pub const TOOL: Tool = Tool {
    command_words: &["nyc", "istanbul"],
    commonjs_configs: &[".nycrc", "nyc.config"],
    ..Tool::NONE
};
