//! module-alias, which has `require` take the start of a specifier for a folder.
//!
//! ```jsonc
//! { "_moduleAliases": { "@lib": "src/lib" } }   // require('@lib/db') loads src/lib/db.js
//! ```

use regraft_base::edit::RelPath;

use crate::project::{Manifest, Project, is_relative};

/// Loading it installs the aliases of `package.json`, and no others.
pub const REGISTER: &str = "module-alias/register";

/// Whether [`expand`] knows all that [`REGISTER`] does in this package.
pub fn has_only_aliases(manifest: &Manifest) -> bool {
    let stays_inside = |target: &&str| !target.starts_with('/') && !target.contains("node_modules");
    manifest.get("_moduleDirectories").is_none()
        && manifest.get("_moduleAliases").is_some()
        && manifest.strings("_moduleAliases").iter().all(stays_inside)
}

/// The relative specifier that `specifier` stands for in `file`. The longest alias wins.
pub fn expand(project: &Project, file: &RelPath, specifier: &str) -> Option<String> {
    if is_relative(specifier) {
        return None;
    }
    let package = project.package(project.owner_of(file));
    let aliases = package.manifest.get("_moduleAliases")?.as_object()?;
    let matches = aliases.iter().filter_map(|(alias, target)| {
        let rest = specifier.strip_prefix(alias.as_str())?;
        (rest.is_empty() || rest.starts_with('/')).then_some((target.as_str()?, rest))
    });
    let (target, rest) = matches.min_by_key(|(_, rest)| rest.len())?;
    let path = package.folder.join(&format!("{target}{rest}"))?;
    has_only_aliases(&package.manifest).then(|| path.relative_to(&file.parent()))
}
