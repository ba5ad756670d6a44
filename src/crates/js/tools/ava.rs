//! ava, which finds and imports tests of any extension.

use super::{Purpose, Tool};

pub const TOOL: Tool = Tool {
    command_words: &["ava"],
    purpose: Purpose::IMPORTS_ANY_TEST,
    takes_folders: true,
    ..Tool::NONE
};
