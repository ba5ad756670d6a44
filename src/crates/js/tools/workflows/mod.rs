//! Continuous integration: GitHub Actions, Travis, CircleCI, GitLab, AppVeyor and their like.
//!
//! ```yaml
//! strategy:
//!   matrix:
//!     node-version: [18, 20, 22]
//! ```

mod comparison;
mod versions;

use regraft_base::edit::RelPath;

pub use self::comparison::differs_only_in_node_versions;
pub use self::versions::{Condition, Item, Leg, List, Sequence, Versions};
use super::Tool;
use super::runtimes::is_action;

pub const TOOL: Tool = Tool {
    is_environment_file: |name| [".yml", ".yaml", ".toml"].iter().any(|end| name.ends_with(end)),
    ..Tool::NONE
};

const FOLDERS: &[&str] = &[
    ".buildkite",
    ".circleci",
    ".forgejo/workflows",
    ".gitea/workflows",
    ".github/actions",
    ".github/workflows",
    ".gitlab/ci",
    ".woodpecker",
];
const STEMS: &[&str] = &[
    "appveyor",
    "azure-pipelines",
    "bitbucket-pipelines",
    "cirrus",
    "cloudbuild",
    "drone",
    "gitlab-ci",
    "travis",
    "woodpecker",
];

/// Whether the file describes jobs, in YAML, at a place where a service looks for them.
pub fn is_workflow(path: &RelPath) -> bool {
    matches!(path.extension(), "yml" | "yaml")
        && (path.ancestors().any(|folder| FOLDERS.contains(&folder))
            || (path.folder().is_empty() && STEMS.contains(&path.stem().trim_start_matches('.'))))
}

/// Whether [`differs_only_in_node_versions`] can hold for it.
pub fn has_node_versions(path: &RelPath) -> bool {
    is_workflow(path) || is_action(path)
}
