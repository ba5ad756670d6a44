//! Replaces exact pieces of text, and creates and deletes files.
//!
//! ```text
//! const limit = 10;      old_text: "= 10"      const limit = 20;
//!                        new_text: "= 20"
//! ```
//!
//! Refuses:
//! - text that is there several times, since a guess could change the wrong one
//! - a change that would unmask a secret, or write a mask in the place of one
//! - a change so near a package manager's token that the diff would have it
//! - a file that is not UTF-8, since its other bytes would not survive

mod error;
mod shown;

use std::borrow::Cow;
use std::iter::successors;
use std::sync::Arc;

use regraft_base::edit::{ChangeSet, FileChange, Finding, Lines, Range, RelPath};
use regraft_base::error::Result;
use regraft_base::patch::{CONTEXT_LINES, print_hunks};
use regraft_base::progress::Progress;
use regraft_base::secrets::{holds_tokens, mask_file};
use regraft_base::workspace::{Kind, Text, Workspace, WorkspaceError};
use regraft_js::syntax::Style;
use serde::{Deserialize, Serialize};

pub use self::error::ReplaceError;
use self::shown::Shown;
use super::unmasking::{UnmaskingError, keep_masked, refuse_copied_mask};
use super::verified::vet;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Options {
    #[serde(flatten)]
    pub first: Edit,
    /// Each sees what those before it have done, and only the whole is verified.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub others: Vec<Edit>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Edit {
    pub file: String,
    /// `None` creates the file, or fills an empty one.
    pub old_text: Option<String>,
    /// `None` deletes the file.
    pub new_text: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Report {
    /// Where the old text starts; `None` for a new file.
    pub line: Option<u32>,
}

pub fn replace_text(
    workspace: &Arc<Workspace>,
    options: &Options,
    progress: &Progress,
) -> Result<(ChangeSet, Vec<Finding>, Report)> {
    let (mut changes, line) = step(workspace, &options.first)?;
    for edit in &options.others {
        changes = changes.then(&step(&workspace.fork().after(&changes), edit)?.0);
    }
    changes.files().iter().try_for_each(refuse_token_in_diff)?;
    let findings = vet(workspace, &changes, progress)?;
    Ok((changes, findings, Report { line: line.filter(|_| options.others.is_empty()) }))
}

fn step(
    workspace: &Workspace,
    Edit { file, old_text, new_text }: &Edit,
) -> Result<(ChangeSet, Option<u32>)> {
    let (change, line) = match (workspace.locate(file), old_text, new_text) {
        (path, _, None) => (Some(deletion(workspace, path?)?), None),
        (Err(_), None, Some(text)) => {
            let path = workspace.locate_new(file)?;
            refuse_copied_mask(workspace, text)?;
            (Some(FileChange::Create { path, text: text.as_str().into() }), None)
        }
        (path, old_text, Some(text)) => {
            let (change, line) =
                edit(workspace, path?, old_text.as_deref().unwrap_or_default(), text)?;
            (change, Some(line))
        }
    };
    Ok((ChangeSet::new(change.into_iter().collect()), line))
}

fn deletion(workspace: &Workspace, path: RelPath) -> Result<FileChange> {
    let Text { content, executable, .. } = text_of(workspace, &path)?.clone();
    Ok(FileChange::Delete { path, text: content, executable })
}

fn text_of<'a>(workspace: &'a Workspace, file: &RelPath) -> Result<&'a Text> {
    if workspace.kind(file.as_str()) == Some(Kind::Folder) {
        return Err(ReplaceError::NotFile { path: file.clone() }.into());
    }
    let unreadable =
        |why: &str| WorkspaceError::Unreadable { file: file.clone(), reason: why.into() };
    let text = workspace.read(file).map_err(unreadable)?;
    match text.invalid_at {
        Some(_) => Err(WorkspaceError::NotText { file: file.clone() }.into()),
        None => Ok(text),
    }
}

fn edit(
    workspace: &Workspace,
    file: RelPath,
    old_text: &str,
    new_text: &str,
) -> Result<(Option<FileChange>, u32)> {
    let text = text_of(workspace, &file)?;
    if old_text.is_empty() && !text.content.is_empty() {
        return Err(WorkspaceError::Exists { path: file }.into());
    }

    let shown = Shown::new(&file, &text.content);
    let (searched, lines) = (&*shown.text, Lines::new(&shown.text));
    // The caller was never shown carriage returns, so its `\n` also matches `\r\n`.
    let is_crlf = Style::of_layout(&text.content).newline == "\r\n";
    let mut places = places(searched, &with_line_ends(old_text, is_crlf));
    if places.is_empty() {
        places = self::places(searched, &with_line_ends(old_text, !is_crlf));
    }
    places.retain(|place| shown.true_range(*place).is_some());
    let place = match places[..] {
        [place] => place,
        [] => {
            let near_line = near_line(searched, old_text);
            return Err(ReplaceError::TextAbsent { file, near_line }.into());
        }
        _ => {
            let lines = places.iter().map(|place| lines.position(place.start).line).collect();
            return Err(ReplaceError::TextRepeated { file, lines }.into());
        }
    };

    let new_text = with_line_ends(new_text, is_crlf);
    if !shown.has_mask(place) {
        refuse_copied_mask(workspace, &new_text)?;
    }
    let Some(edit) = shown.replace(place, &new_text) else {
        return Err(UnmaskingError::CopiedMask { file }.into());
    };
    keep_masked(&file, &file, &text.content, &edit)?;
    let change = FileChange::splice(file.clone(), file, &text.content, &edit, text.executable);
    Ok((change, lines.position(place.start).line))
}

/// A patch is copied, logged and shown to others, with the lines around each change.
fn refuse_token_in_diff(change: &FileChange) -> Result<()> {
    let (before, after) = match change {
        _ if !holds_tokens(change.path()) => return Ok(()),
        FileChange::Create { text, .. } => ("", &**text),
        FileChange::Edit { before, after, .. } => (&**before, &**after),
        FileChange::Delete { text, .. } => (&**text, ""),
        FileChange::Rename { .. } => return Ok(()),
    };
    let mut diff = String::new();
    print_hunks(before, after, CONTEXT_LINES, &mut diff);
    let shows_token = |text: &str| {
        let masked = mask_file(change.path(), text);
        let mut hidden = text.lines().zip(masked.lines()).filter(|(line, shown)| line != shown);
        hidden.any(|(line, _)| diff.lines().any(|it| it.get(1..) == Some(line)))
    };
    if shows_token(before) || shows_token(after) {
        return Err(UnmaskingError::TokenInDiff { file: change.path().clone() }.into());
    }
    Ok(())
}

/// A text with carriage returns of its own is taken as it is.
fn with_line_ends(text: &str, is_crlf: bool) -> Cow<'_, str> {
    if is_crlf && !text.contains('\r') { text.replace('\n', "\r\n").into() } else { text.into() }
}

/// Every place that has `wanted`, overlapping ones too: `aa` is twice in `aaa`.
fn places(text: &str, wanted: &str) -> Vec<Range> {
    let from = |start: usize| Some(start + text.get(start..)?.find(wanted)?);
    let next = |last: &usize| from(last + text[*last..].chars().next()?.len_utf8());
    successors(from(0), next).map(|at| Range::new(at as u32, (at + wanted.len()) as u32)).collect()
}

/// The first line that has the start of `wanted`, white space aside.
fn near_line(text: &str, wanted: &str) -> Option<u32> {
    let squeezed = |line: &str| line.split_whitespace().collect::<String>();
    let start = wanted.lines().map(squeezed).find(|line| !line.is_empty())?;
    Some(text.lines().position(|line| squeezed(line).contains(&start))? as u32 + 1)
}
