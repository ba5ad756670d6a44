//! Where a path leads, whether or not it exists.

use std::io;
use std::path::{Component, Path, PathBuf};

pub trait RealPath {
    /// Where an existing path leads. On Windows that is `C:\a`, and not `\\?\C:\a`.
    fn real(&self) -> io::Result<PathBuf>;
}

impl RealPath for Path {
    fn real(&self) -> io::Result<PathBuf> {
        dunce::canonicalize(self)
    }
}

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
            // `C:` alone means the current folder of that drive.
            if resolved.has_root() {
                resolved = resolved.real().unwrap_or(resolved);
            }
        }
    }
    resolved
}
