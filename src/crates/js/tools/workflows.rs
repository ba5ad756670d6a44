//! Continuous integration and hosting, whose settings are YAML or TOML under any name.

use super::Tool;

pub const TOOL: Tool = Tool {
    is_command_file: |name| {
        matches!(name, "action.yml" | "serverless.yml" | "vercel.json" | "Procfile")
    },
    is_environment_file: |name| [".yml", ".yaml", ".toml"].iter().any(|end| name.ends_with(end)),
    ..Tool::NONE
};
