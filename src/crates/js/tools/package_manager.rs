//! Which package manager a project is installed with.

use regraft_base::workspace::Workspace;

use crate::project::{Manifest, Package};

const OWN_FILES: [(&str, &[&str]); 3] = [
    ("pnpm", &["pnpm-lock.yaml", "pnpm-workspace.yaml"]),
    ("yarn", &["yarn.lock"]),
    ("bun", &["bun.lock", "bun.lockb"]),
];

/// `has` tells whether a file of some name lies beside the manifest.
pub fn name(manifest: &Manifest, has: impl Fn(&str) -> bool) -> &'static str {
    let declared = manifest.text("packageManager").unwrap_or_default();
    let mut managers = OWN_FILES.iter();
    let used =
        managers.find(|(name, files)| declared.starts_with(name) || files.iter().any(|it| has(it)));
    used.map_or("npm", |(name, _)| name)
}

/// The command that adds dev dependencies to the package, without their names.
pub fn add_command(workspace: &Workspace, package: &Package) -> &'static str {
    let has = |name: &str| workspace.kind(package.folder.child(name).as_str()).is_some();
    let has_workspaces = package.manifest.get("workspaces").is_some();
    match name(&package.manifest, has) {
        "pnpm" if has("pnpm-workspace.yaml") => "pnpm add --save-dev --workspace-root",
        "pnpm" => "pnpm add --save-dev",
        // Yarn 1 refuses to add to the root without this, and later ones refuse the flag.
        "yarn" if has_workspaces && !has(".yarnrc.yml") => "yarn add --dev -W",
        "yarn" => "yarn add --dev",
        "bun" => "bun add --dev",
        _ => "npm install --save-dev",
    }
}
