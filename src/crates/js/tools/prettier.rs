//! Prettier.

use super::{Job, Tool};

pub const TOOL: Tool = Tool {
    programs: &["prettier"],
    job: Job::Lints,
    takes_folders: true,
    commonjs_configs: &[".prettierrc", "prettier.config"],
    ..Tool::NONE
};
