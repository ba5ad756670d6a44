//! Mocha, which takes `.cjs` and `.mjs` tests from version 8 on.

use super::{Purpose, Tool};
use crate::project::{Package, Project};

pub const TOOL: Tool = Tool {
    command_words: &["mocha"],
    purpose: Purpose::RunsTests { requires: true, any_extension_from: Some(8) },
    takes_folders: true,
    commonjs_configs: &[".mocharc"],
    is_command_file: |name| is_config(name) && !name.ends_with("js"),
    ..Tool::NONE
};

fn is_config(file_name: &str) -> bool {
    file_name.starts_with(".mocharc") || file_name == "mocha.opts"
}

/// Whether an option such as `extension` may be given anywhere, as a flag or as a setting.
pub fn may_set(project: &Project, package: &Package, name: &str) -> bool {
    let paths = ["cjs", "js", "json", "jsonc", "yaml", "yml"].map(|it| format!(".mocharc.{it}"));
    let mut texts =
        paths.iter().filter_map(|name| project.view().read(&package.folder.child(name)));
    texts.any(|text| text.contains(name))
        || package.manifest.get("mocha").is_some_and(|it| it.get(name).is_some())
        || package.manifest.strings("scripts").iter().any(|it| it.contains(&format!("--{name}")))
}
