//! ava, which finds and imports tests of any extension.

use super::{Job, Tool};

pub const TOOL: Tool =
    Tool { programs: &["ava"], job: Job::IMPORTS_ANY_TEST, takes_folders: true, ..Tool::NONE };
