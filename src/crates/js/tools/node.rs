//! Node's own test runner: `node --test`.

use super::{Purpose, Tool};

pub const TOOL: Tool =
    Tool { command_words: &["--test"], purpose: Purpose::IMPORTS_ANY_TEST, ..Tool::NONE };
