//! Exports that a plugin imports wherever their names are used.

use regraft_js::symbols::files::Files;
use regraft_js::symbols::index::{Name, Role};
use swc_atoms::Atom;

/// Whether some file uses `name` and neither declares nor imports it.
pub fn is_used_bare(files: &Files<'_>, name: &Atom) -> bool {
    let is_bare = |it: &Name| it.is_lexical() && it.symbol().is_none() && it.role != Role::Doc;
    files
        .holding(name)
        .into_iter()
        .any(|file| files.index(file).spelt(name).any(|it| is_bare(it.1)))
}
