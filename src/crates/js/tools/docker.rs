//! Docker, whose files name a Node image and the scripts to run in it.

use super::Tool;

pub const TOOL: Tool = Tool {
    is_environment_file: |name| name.to_ascii_lowercase().contains("dockerfile"),
    ..Tool::NONE
};
