//! Node itself: `node --test`, and the files by which version managers choose a release.

use super::{Job, Tool};

pub const TOOL: Tool = Tool {
    programs: &["--test"],
    job: Job::IMPORTS_ANY_TEST,
    is_setup_file: |name| matches!(name, ".nvmrc" | ".node-version" | ".tool-versions"),
    ..Tool::NONE
};
