//! tap, which runs each test as a program of its own.

use serde_json::{Map, Value as Json};

use super::{Purpose, Tool};
use crate::config::Config;
use crate::project::{PackageId, Project};

pub const TOOL: Tool = Tool {
    command_words: &["tap"],
    purpose: Purpose::RunsTests { requires: false, any_extension_from: Some(15) },
    takes_folders: true,
    is_command_file: |name| name == ".taprc",
    ..Tool::NONE
};

/// Those of `.taprc`, and over them those of `package.json`.
pub fn settings(project: &Project, id: PackageId) -> Map<String, Json> {
    let package = project.package(id);
    let file = Config::read(project.view().base(), &package.folder.child(".taprc")).ok();
    let layers = [file.and_then(|it| it.root.to_json()), package.manifest.get("tap").cloned()];
    layers.iter().flatten().filter_map(Json::as_object).flat_map(Map::clone).collect()
}
