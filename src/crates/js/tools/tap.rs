//! tap, which runs each test as a program of its own.

use super::{Purpose, Tool};

pub const TOOL: Tool = Tool {
    command_words: &["tap"],
    purpose: Purpose::IMPORTS_ANY_TEST,
    takes_folders: true,
    is_command_file: |name| name == ".taprc",
    ..Tool::NONE
};
