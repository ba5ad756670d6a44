//! tap, which runs each test as a program of its own.

use super::{Job, Tool};

pub const TOOL: Tool = Tool {
    programs: &["tap"],
    job: Job::IMPORTS_ANY_TEST,
    takes_folders: true,
    is_command_file: |name| name == ".taprc",
    ..Tool::NONE
};
