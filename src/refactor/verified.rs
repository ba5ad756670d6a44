//! The last steps of a refactoring that is done whole or not at all.

use std::sync::Arc;

use crate::edit::{ChangeSet, FileChange, RelPath, TextEditBuilder};
use crate::error::symbols::Refusal;
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::verify::{Fault, Stricter, Verifier};
use crate::workspace::Workspace;

/// The change that edits `from` and puts it at `to`.
pub fn splice(
    workspace: &Workspace,
    from: &RelPath,
    to: &RelPath,
    edit: TextEditBuilder,
) -> Result<Option<FileChange>> {
    let edit =
        edit.finish().map_err(|at| Error::Crashed(format!("edits overlap in {from} at {at}")))?;
    if edit.is_empty() {
        return Ok((from != to).then(|| FileChange::Rename { from: from.clone(), to: to.clone() }));
    }
    let unreadable =
        |reason: &str| Refusal::Unreadable { file: from.clone(), reason: reason.into() };
    let text = workspace.read(from).map_err(unreadable)?;
    if text.invalid_at.is_some() {
        return Err(Refusal::NotUtf8 { file: from.clone() }.into());
    }
    Ok(FileChange::splice(from.clone(), to.clone(), &text.content, &edit, text.executable))
}

/// Refuses changes that add a fault, but for one that `was_there` in another spelling.
pub fn verify(
    workspace: &Arc<Workspace>,
    changes: &ChangeSet,
    was_there: impl Fn(&Fault) -> bool,
    progress: &Progress,
) -> Result<()> {
    let stricter = Stricter { no_commonjs_names: false, comments_of: &|_| None };
    let faults = Verifier::new(workspace).check(changes, stricter, progress);
    match faults.into_iter().find(|fault| !was_there(fault)) {
        Some(Fault { file, message, .. }) => {
            Err(Refusal::WouldBreak { file, reason: message }.into())
        }
        None => Ok(()),
    }
}
