//! Jasmine.

use super::{Job, Tool};

pub const TOOL: Tool = Tool {
    programs: &["jasmine"],
    job: Job::REQUIRES_TESTS,
    is_command_file: |name| name == "jasmine.json",
    ..Tool::NONE
};
