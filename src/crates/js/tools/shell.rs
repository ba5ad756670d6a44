//! Shell scripts and Makefiles, which may run anything, the tests included.

use super::{Purpose, Tool};

pub const TOOL: Tool = Tool {
    command_words: &["make"],
    purpose: Purpose::REQUIRES_TESTS,
    is_command_file: |name| {
        name == "Makefile"
            || [".sh", ".bash", ".cmd", ".bat", ".ps1", ".mk"].iter().any(|end| name.ends_with(end))
    },
    ..Tool::NONE
};
