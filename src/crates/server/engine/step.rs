//! One refactoring, and how it joins a pending patch.

use std::sync::Arc;

use rayon::prelude::*;
use regraft_base::edit::{ChangeSet, FileChange, Finding, Place};
use regraft_base::error::Result;
use regraft_base::progress::Progress;
use regraft_base::secrets::holds_tokens;
use regraft_base::workspace::{PROTECTED, Workspace, protected_kind};
use regraft_refactor::unmasking::UnmaskingError;
use regraft_refactor::{esm, move_file, rename, replace_text, rewrite};

use super::{Change, Report, Request};

/// What a refactoring does to the tree that it saw.
pub struct Step {
    pub changes: ChangeSet,
    pub findings: Vec<Finding>,
    pub report: Report,
}

impl Step {
    pub fn take(tree: &Arc<Workspace>, request: &Request, progress: &Progress) -> Result<Self> {
        Ok(match request {
            Request::Migrate(it) => Self::of(esm::migrate(tree, it, progress)?, Report::Migrate),
            Request::Rewrite(it) => {
                Self::of(rewrite::rewrite(tree, it, progress)?, Report::Rewrite)
            }
            Request::Rename(it) => Self::of(rename::rename(tree, it, progress)?, Report::Rename),
            Request::Move(it) => Self::of(move_file::move_file(tree, it, progress)?, Report::Move),
            Request::Edit(it) => {
                Self::of(replace_text::replace_text(tree, it, progress)?, Report::Edit)
            }
            Request::Search(_) | Request::References(_) | Request::Read(_) | Request::Logs(_) => {
                unreachable!("it only reads")
            }
        })
    }

    fn of<R>(
        (changes, findings, report): (ChangeSet, Vec<Finding>, R),
        wrap: fn(R) -> Report,
    ) -> Self {
        Self { changes, findings, report: wrap(report) }
    }

    pub fn on_top_of(self, pending: &ChangeSet, tree: &Workspace) -> Result<Change> {
        let Self { changes: own, mut findings, report } = self;
        own.files().iter().try_for_each(refuse_unmasking)?;
        findings.par_extend(own.files().par_iter().filter_map(warn_if_protected));
        findings.sort();
        let touched = own.files().iter().map(|it| it.new_path().unwrap_or(it.path()).clone());
        let (touched, is_cumulative) = (touched.collect(), !pending.is_empty());
        let is_checked_out = own.files().iter().all(|change| tree.is_checked_out(change.path()));
        let changes = if is_cumulative { pending.then(&own) } else { own };
        Ok(Change { changes, touched, is_cumulative, is_checked_out, findings, report })
    }
}

/// Better known now than from the broker's verdict.
fn warn_if_protected(change: &FileChange) -> Option<Finding> {
    let kind = change.old_path().into_iter().chain(change.new_path()).find_map(protected_kind)?;
    let reason = format!("The patch changes {kind}, which the broker refuses by default.");
    Some(PROTECTED.at(Place::start_of(change.path().clone()), reason))
}

/// Masking goes by a file's name, so under another the next step could read its tokens.
fn refuse_unmasking(change: &FileChange) -> Result<()> {
    match change.old_path().zip(change.new_path()) {
        Some((from, to)) if holds_tokens(from) && !holds_tokens(to) => {
            Err(UnmaskingError::Unmasking { file: from.clone() }.into())
        }
        _ => Ok(()),
    }
}
