//! Jasmine.

use super::{Purpose, Tool};

pub const TOOL: Tool = Tool {
    command_words: &["jasmine"],
    purpose: Purpose::REQUIRES_TESTS,
    is_command_file: |name| name == "jasmine.json",
    ..Tool::NONE
};
