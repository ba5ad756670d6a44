//! nodemon, which starts a program again when files change.

use super::Tool;

pub const TOOL: Tool = Tool {
    command_words: &["nodemon"],
    takes_folders: true,
    is_command_file: |name| name == "nodemon.json",
    ..Tool::NONE
};
