//! Turns edits into changes, and refuses those that would break a file or unmask a secret.

use std::sync::Arc;

use regraft_base::edit::{
    ChangeSet, Code, FileChange, Finding, Level, Place, RelPath, TextEditBuilder,
};
use regraft_base::error::{ProcessError, Result, UserError};
use regraft_base::progress::Progress;
use regraft_base::secrets::mask_file;
use regraft_base::wording::excerpt;
use regraft_base::workspace::Workspace;
use regraft_js::symbols::SymbolError;
use regraft_js::symbols::dependents::broken_dependents;
use regraft_js::symbols::interface::may_concern_others;
use regraft_js::types::{Checked, Types, new_errors};
use regraft_js::verify::{Fault, Stricter, Verifier};

use super::unmasking::{keep_masked_when_moved, keep_untouched};

pub const UNLINKED: Code = Code {
    name: "unlinked",
    level: Level::Review,
    meaning: "**Node could not run the new code as it stands:** it imports a package that is not \
              installed, has an import that only a bundler can follow, or uses `require`, \
              `__dirname` or the like in an ES module, or a name that a host would have to provide",
    next_step: "Correct it, unless a bundler, a host or an install provides it.",
};

#[derive(Debug, thiserror::Error)]
pub enum WouldBreak {
    #[error("the change would break {place}: {reason}")]
    Edit { place: String, reason: String },
    #[error("the change would add a type error at {place}: {reason}")]
    Types { place: Place, reason: String },
    #[error("{file} has to change, and is not UTF-8")]
    NotUtf8 { file: RelPath },
    #[error("the change would break {file}: {reason}")]
    Refactoring { file: RelPath, reason: String },
}

impl UserError for WouldBreak {
    fn remedy(&self) -> String {
        match self {
            Self::Edit { .. } => {
                "No patch was made. Correct the new code, or first make the change that it needs \
                 and build on that patch."
                    .into()
            }
            Self::Types { .. } => "No patch was made. Change that code first, or decide otherwise on a place in doubt.".into(),
            Self::NotUtf8 { .. } => "Save it as UTF-8, then run again.".into(),
            Self::Refactoring { .. } => {
                "No patch was made. Choose another name or path, or change that file first.".into()
            }
        }
    }

    fn is_refusal(&self) -> bool {
        true
    }
}

const MAX_LINE_BYTES: usize = 160;

/// The change that edits `from` and puts it at `to`.
pub fn splice(
    workspace: &Workspace,
    from: &RelPath,
    to: &RelPath,
    edit: TextEditBuilder,
) -> Result<Option<FileChange>> {
    let edit = edit
        .finish()
        .map_err(|at| ProcessError::Crashed(format!("edits overlap in {from} at {at}")))?;
    if edit.is_empty() {
        return Ok((from != to).then(|| FileChange::Rename { from: from.clone(), to: to.clone() }));
    }
    let unreadable =
        |reason: &str| SymbolError::Unreadable { file: from.clone(), reason: reason.into() };
    let text = workspace.read(from).map_err(unreadable)?;
    if text.invalid_at.is_some() {
        return Err(WouldBreak::NotUtf8 { file: from.clone() }.into());
    }
    keep_untouched(from, to, &text.content, &edit)?;
    Ok(FileChange::splice(from.clone(), to.clone(), &text.content, &edit, text.executable))
}

/// Refuses changes that add a fault. `was_there` excuses an old one that only reads differently
/// now, such as a missing `'./a'` that became `'../a'`.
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
            Err(WouldBreak::Refactoring { file, reason: message }.into())
        }
        None => Ok(()),
    }
}

/// For code that the caller wrote. It refuses a new error, and only reports a doubtful one, such as
/// an import of a package that is not installed yet.
pub fn vet(
    workspace: &Arc<Workspace>,
    changes: &ChangeSet,
    progress: &Progress,
) -> Result<Vec<Finding>> {
    if changes.is_empty() {
        return Ok(Vec::new());
    }
    let mut faults = Verifier::new(workspace).check(changes, Stricter::FREEHAND, progress);
    if faults.iter().all(|fault| fault.is_doubt) && may_concern_others(changes) {
        faults.extend(broken_dependents(workspace, changes, |_| true));
    }
    if let Some(fault) = faults.iter().find(|fault| !fault.is_doubt) {
        return Err(explain(fault, changes).into());
    }
    let finding =
        |Fault { file, message, .. }| UNLINKED.at(Place::start_of(file), format!("{message}."));
    Ok(faults.into_iter().map(finding).collect())
}

/// Shows the line of a syntax error, since the caller has not seen the text that it is in.
fn explain(fault: &Fault, changes: &ChangeSet) -> WouldBreak {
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
        Some((number, line)) => WouldBreak::Edit {
            place: format!("{}:{number}", fault.file),
            reason: format!("{reason}, in `{}`", excerpt(line.trim(), MAX_LINE_BYTES)),
        },
        None => WouldBreak::Edit { place: fault.file.to_string(), reason: reason.to_owned() },
    }
}

/// For a change that only types could vouch for. A new parameter has no use yet, so that error is let through.
pub fn require_no_type_errors(
    types: &Types,
    workspace: &Arc<Workspace>,
    changes: &ChangeSet,
) -> Result<Checked> {
    let checked = new_errors(types, workspace, changes)?;
    let mut found = checked.errors.iter().zip(&checked.findings);
    match found.find(|it| !it.0.is_about_unused_code()).map(|it| it.1.clone()) {
        Some(Finding { file, position, reason, .. }) => {
            Err(WouldBreak::Types { place: Place { file, position }, reason }.into())
        }
        None => Ok(checked),
    }
}
