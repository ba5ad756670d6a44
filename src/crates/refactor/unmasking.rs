//! Keeps a change from showing a secret, and a mask from taking a secret's place.
//!
//! ```text
//! password: '***'   ->   note: '***'      refused: the next read would show the value
//! ```

use std::borrow::Cow;
use std::collections::BTreeSet;

use rayon::prelude::*;
use regraft_base::edit::{ChangeSet, FileChange, Finding, RelPath, TextEdit};
use regraft_base::error::{Result, UserError};
use regraft_base::secrets::{BLANK, MASK, blank_file, judged_alike, mask_file, values_in};
use regraft_base::workspace::{Text, Workspace};

#[derive(Debug, thiserror::Error)]
pub enum UnmaskingError {
    #[error("{file} has a secret, which would not be masked after this change")]
    Unmasking { file: RelPath },
    #[error("the new code has `***`, which in {file} only stands for a secret")]
    CopiedMask { file: RelPath },
    #[error("the patch would show a token of {file}, in or near the lines that change")]
    TokenInDiff { file: RelPath },
}

impl UserError for UnmaskingError {
    fn remedy(&self) -> String {
        match self {
            Self::Unmasking { .. } => {
                "No patch was made. Keep the file's name and the code around each `***`, or ask a \
                 person to make this change."
                    .into()
            }
            Self::CopiedMask { .. } => {
                "No patch was made. Leave each `***` where it is, or put an environment variable \
                 in its place. If you mean the stars themselves, write four."
                    .into()
            }
            Self::TokenInDiff { .. } => {
                "No patch was made. Ask a person to make this change, or to put a variable such \
                 as ${NPM_TOKEN} in the token's place."
                    .into()
            }
        }
    }

    fn is_refusal(&self) -> bool {
        true
    }
}

/// How far before a mask the word that names it can start.
const LEAD_BYTES: usize = 48;

/// Each secret that `edit` keeps must be masked afterwards, and no more or less of it. This goes
/// by places and not by values, so a refusal cannot confirm a guess.
pub fn keep_masked(from: &RelPath, to: &RelPath, before: &str, edit: &TextEdit) -> Result<()> {
    keep(from, to, before, edit, true)
}

/// Like [`keep_masked`], and no secret may be removed either. A rename or a move works from the
/// true text, so it might write that secret somewhere else.
pub fn keep_untouched(from: &RelPath, to: &RelPath, before: &str, edit: &TextEdit) -> Result<()> {
    keep(from, to, before, edit, false)
}

/// Which values count as secrets depends on a file's name, so a rename alone can unmask one.
pub fn keep_masked_when_moved(workspace: &Workspace, changes: &ChangeSet) -> Result<()> {
    changes.files().iter().try_for_each(|change| match change {
        FileChange::Rename { from, to } if !judged_alike(from, to) => match workspace.read(from) {
            Ok(text) => keep_untouched(from, to, &text.content, &TextEdit::default()),
            // A file that cannot be read shows nothing under its new name either.
            Err(_) => Ok(()),
        },
        _ => Ok(()),
    })
}

/// A finding can quote the value of a constant, as for `require('./' + token)`.
pub fn mask_findings(workspace: &Workspace, findings: &mut [Finding]) {
    struct Secrets(Vec<Box<str>>);

    let quotes = |finding: &Finding| finding.reason.contains('"');
    let files: BTreeSet<_> = findings.iter().filter(|it| quotes(it)).map(|it| &it.file).collect();
    let secrets_of = |file| {
        let find = |text: &Text| {
            Secrets(values_in(file, &text.content).into_iter().map(Box::from).collect())
        };
        workspace.analysis(file, file, find).ok()
    };
    let secrets: Vec<_> = files.into_par_iter().filter_map(secrets_of).collect();
    for finding in findings.iter_mut().filter(|it| quotes(it)) {
        for value in secrets.iter().flat_map(|it| &it.0).map(|it| &**it) {
            if finding.reason.contains(value) {
                finding.reason = finding.reason.replace(value, MASK);
            }
        }
    }
}

fn keep(
    from: &RelPath,
    to: &RelPath,
    before: &str,
    edit: &TextEdit,
    may_remove: bool,
) -> Result<()> {
    let Cow::Owned(blanked) = blank_file(from, before) else { return Ok(()) };
    let (expected, after) = (edit.apply(&blanked), edit.apply(before));
    let is_whole = may_remove || expected.matches(BLANK).count() == blanked.matches(BLANK).count();
    let actual = blank_file(to, &after);
    let is_blank = |text: &str, at: usize| text.as_bytes().get(at) == Some(&(BLANK as u8));
    let is_kept = expected.match_indices(BLANK).all(|(at, _)| {
        // With nothing edited, it does no harm if the new name masks more.
        let mut around = if edit.is_empty() { at..=at } else { at.saturating_sub(1)..=at + 1 };
        around.all(|at| is_blank(&expected, at) == is_blank(&actual, at))
    });
    if is_whole && is_kept {
        Ok(())
    } else {
        Err(UnmaskingError::Unmasking { file: from.clone() }.into())
    }
}

/// Refuses new code with `password: '***'` if some file is shown that way, since the stars were
/// probably copied from there.
pub fn refuse_copied_mask(workspace: &Workspace, new_text: &str) -> Result<()> {
    let copied = leads(new_text);
    if copied.is_empty() {
        return Ok(());
    }
    let is_origin = |file: &&&RelPath| {
        let Ok(text) = workspace.read(file) else { return false };
        let Cow::Owned(masked) = mask_file(file, &text.content) else { return false };
        let own = leads(&text.content);
        let mut masks = leads(&masked).into_iter().filter(|lead| !own.contains(lead));
        masks.any(|lead| copied.contains(&lead))
    };
    let files: Vec<_> = workspace.files().collect();
    match files.par_iter().find_first(is_origin) {
        Some(file) => Err(UnmaskingError::CopiedMask { file: (*file).clone() }.into()),
        None => Ok(()),
    }
}

/// The last word before each mask, which survives a change of quotes or layout.
fn leads(text: &str) -> Vec<&str> {
    let masks = text.match_indices(MASK).map(|(at, _)| (&text[..at], &text[at + MASK.len()..]));
    let masks = masks.filter(|(before, after)| !before.ends_with('*') && !after.starts_with('*'));
    let words = masks.filter_map(|(before, _)| {
        let before = &before[before.ceil_char_boundary(before.len().saturating_sub(LEAD_BYTES))..];
        before.rsplit(|it: char| !it.is_alphanumeric()).find(|word| word.len() > 1)
    });
    words.collect()
}
