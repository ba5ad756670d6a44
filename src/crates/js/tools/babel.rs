//! Babel, as a build step.

use super::{Job, Tool};

pub const TOOL: Tool = Tool {
    programs: &["babel"],
    job: Job::Builds,
    takes_folders: true,
    commonjs_configs: &[".babelrc", "babel.config"],
    ..Tool::NONE
};
