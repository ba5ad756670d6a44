//! The last steps of a refactoring that is done whole or not at all.

use std::sync::Arc;

use super::unmasking::{keep_masked_when_moved, keep_untouched};
use crate::edit::{ChangeSet, FileChange, Finding, Level, Position, RelPath, TextEditBuilder};
use crate::error::symbols::Refusal;
use crate::error::tools::Obstacle;
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::secrets::mask_file;
use crate::verify::{Fault, Stricter, Verifier};
use crate::wording::excerpt;
use crate::workspace::Workspace;

const MAX_LINE_BYTES: usize = 160;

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
    keep_untouched(from, to, &text.content, &edit)?;
    Ok(FileChange::splice(from.clone(), to.clone(), &text.content, &edit, text.executable))
}

/// Refuses changes that add a fault, but for one that `was_there` in another spelling.
pub fn verify(
    workspace: &Arc<Workspace>,
    changes: &ChangeSet,
    was_there: impl Fn(&Fault) -> bool,
    progress: &Progress,
) -> Result<()> {
    keep_masked_when_moved(workspace, changes)?;
    let faults = Verifier::new(workspace).check(changes, Stricter::NONE, progress);
    match faults.into_iter().find(|fault| !was_there(fault)) {
        Some(Fault { file, message, .. }) => {
            Err(Refusal::WouldBreak { file, reason: message }.into())
        }
        None => Ok(()),
    }
}

/// For code that the caller wrote: refuses a new error, and reports one that may be none.
pub fn vet(
    workspace: &Arc<Workspace>,
    changes: &ChangeSet,
    progress: &Progress,
) -> Result<Vec<Finding>> {
    if changes.is_empty() {
        return Ok(Vec::new());
    }
    let faults = Verifier::new(workspace).check(changes, Stricter::FREEHAND, progress);
    if let Some(fault) = faults.iter().find(|fault| !fault.is_doubt) {
        return Err(explain(fault, changes).into());
    }
    let finding = |Fault { file, message, .. }| Finding {
        level: Level::Review,
        file,
        position: Position::START,
        code: "unlinked",
        reason: format!("{message}."),
        next_step: "Correct it, unless a bundler, a host or an install provides it.",
    };
    Ok(faults.into_iter().map(finding).collect())
}

/// Shows the line of a syntax error, since the caller has not seen the text that it is in.
fn explain(fault: &Fault, changes: &ChangeSet) -> Obstacle {
    let reason = fault.message.trim_end_matches('.');
    let text = changes.files().iter().find_map(|change| match change {
        FileChange::Create { text, .. } | FileChange::Edit { after: text, .. }
            if *change.path() == fault.file =>
        {
            Some(mask_file(&fault.file, text))
        }
        _ => None,
    });
    let line = fault
        .line
        .and_then(|number| Some((number, text.as_ref()?.lines().nth(number as usize - 1)?)));
    match line {
        Some((number, line)) => Obstacle::WouldBreak {
            place: format!("{}:{number}", fault.file),
            reason: format!("{reason}, in `{}`", excerpt(line.trim(), MAX_LINE_BYTES)),
        },
        None => Obstacle::WouldBreak { place: fault.file.to_string(), reason: reason.to_owned() },
    }
}
