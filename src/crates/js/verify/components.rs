//! Syntax errors in the code of a component.

use regraft_base::edit::{FileChange, RelPath};

use crate::components::{is_component, language};
use crate::symbols::walk::index_file;

/// One that the file did not have before.
pub fn new_error(change: &FileChange) -> Option<String> {
    let error = |path: &RelPath, text: &str| index_file(path, text, language(path, text)).err();
    let found = match change {
        FileChange::Create { path, text } if is_component(path) => error(path, text),
        FileChange::Edit { from, to, before, after, .. } if is_component(to) => {
            error(to, after).filter(|_| error(from, before).is_none())
        }
        _ => None,
    };
    found.map(|it| it.message)
}
