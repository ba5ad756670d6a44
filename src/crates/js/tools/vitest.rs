//! Vitest, which finds and imports tests of any extension.

use super::{Job, Tool};

pub const TOOL: Tool = Tool { programs: &["vitest"], job: Job::IMPORTS_ANY_TEST, ..Tool::NONE };
