//! Node itself: `node --test`, and the files by which version managers choose a release.

use super::{Purpose, Tool};

pub const TOOL: Tool = Tool {
    command_words: &["--test"],
    purpose: Purpose::IMPORTS_ANY_TEST,
    is_environment_file: |name| matches!(name, ".nvmrc" | ".node-version" | ".tool-versions"),
    ..Tool::NONE
};
