//! Where a path leads, whether or not it exists.

use std::path::{Component, Path, PathBuf};

/// Like [`resolve_existing_part`], for a path that may be relative.
pub fn resolve(path: &Path) -> PathBuf {
    resolve_existing_part(&std::path::absolute(path).unwrap_or_else(|_| path.to_owned()))
}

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
