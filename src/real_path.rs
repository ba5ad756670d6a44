//! Where a path leads, whether or not it exists.

use std::path::{Component, Path, PathBuf};

/// Follows `..` and symlinks in an absolute path as far as it exists, and takes the rest as written.
pub fn resolve_existing_part(path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    for component in path.components() {
        if component == Component::ParentDir {
            resolved.pop();
        } else {
            resolved.push(component);
            resolved = resolved.canonicalize().unwrap_or(resolved);
        }
    }
    resolved
}
