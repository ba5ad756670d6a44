//! Which package manager a project is installed with.

use regraft_base::workspace::Workspace;

use crate::project::Package;

/// The command that adds dev dependencies to the package, without their names.
pub fn add_command(workspace: &Workspace, package: &Package) -> &'static str {
    let has = |name: &str| workspace.kind(package.folder.child(name).as_str()).is_some();
    let declared = package.manifest.text("packageManager").unwrap_or_default();
    let uses = |name: &str, lock_file: &str| declared.starts_with(name) || has(lock_file);
    let has_workspaces = package.manifest.get("workspaces").is_some();
    if has("pnpm-workspace.yaml") {
        "pnpm add --save-dev --workspace-root"
    } else if uses("pnpm", "pnpm-lock.yaml") {
        "pnpm add --save-dev"
    } else if uses("yarn", "yarn.lock") && has_workspaces && !has(".yarnrc.yml") {
        // Yarn 1 refuses to add to the root without this, and later ones refuse the flag.
        "yarn add --dev -W"
    } else if uses("yarn", "yarn.lock") {
        "yarn add --dev"
    } else if uses("bun", "bun.lock") || has("bun.lockb") {
        "bun add --dev"
    } else {
        "npm install --save-dev"
    }
}
