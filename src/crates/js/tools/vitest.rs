//! Vitest, which finds and imports tests of any extension.

use super::{Purpose, Tool};

pub const TOOL: Tool =
    Tool { command_words: &["vitest"], purpose: Purpose::IMPORTS_ANY_TEST, ..Tool::NONE };
