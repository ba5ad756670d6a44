//! Replaces each match of a pattern.
//!
//! ```text
//! double(a + b)          double($X)  ->  $X * 2             (a + b) * 2
//!
//! send(                  send($A, $B)                       post(
//!   url, // staging        ->  post($A, $B, true)             url, // staging
//!   body,                                                     body,
//! )                                                           true,
//!                                                           )
//! ```
//!
//! Leaves, and reports, a match:
//! - with code that the pattern does not mention, such as `async`, since that would be lost
//! - whose value is used, if the replacement is empty or a statement
//! - with a capture that would mean something else in its new place: see `hazards`
//! - whose deletion would shift the items after it
//! - in code that the grammar could not read, since its extent is a guess
//! - with a secret in it, since the replacement could take that apart
//! - in a file that is not UTF-8, since its other bytes would not survive
//!
//! `alignment` pairs the pattern's tokens with the source's, and `site` decides what is replaced.
//! `expand` then writes the `template`, keeping the source's `layout` wherever the two agree.

mod alignment;
mod bindings;
mod comments;
mod deletion;
mod error;
mod expand;
mod file;
mod findings;
mod hazards;
mod jumps;
mod kinds;
mod layout;
mod pairing;
mod placeholders;
mod precedence;
mod setting;
mod site;
mod template;
mod token;
mod usage;
mod writer;

use std::sync::Arc;

use regraft_base::edit::{ChangeSet, Finding};
use regraft_base::error::Result;
use regraft_base::progress::Progress;
use regraft_base::workspace::Workspace;
use regraft_js::search::{self, Query, Scan};
use serde::{Deserialize, Serialize};

pub use self::error::RewriteError;
pub(crate) use self::findings::ALL as CODES;
use self::template::Replacement;
use super::unmasking::refuse_copied_mask;
use super::verified::vet;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Options {
    #[serde(flatten)]
    pub search: search::Options,
    /// `None` takes a rule's `fix`.
    pub replacement: Option<String>,
    pub expected_count: Option<usize>,
}

#[derive(Debug, Serialize)]
pub struct Report {
    pub matches: usize,
    /// Each match that is not rewritten has a finding.
    pub rewritten: usize,
    pub files_searched: usize,
    /// How the pattern was parsed, if nothing matched.
    pub parsed_as: Option<String>,
}

pub fn rewrite(
    workspace: &Arc<Workspace>,
    options: &Options,
    progress: &Progress,
) -> Result<(ChangeSet, Vec<Finding>, Report)> {
    let query = Query::compile(&options.search.shape)?;
    let text = options.replacement.as_deref().or(query.fix()).ok_or(RewriteError::NoReplacement)?;
    let replacement = Replacement::new(text, &query.captures())?;
    refuse_copied_mask(workspace, text)?;
    let Scan { results, files_searched, parsed_as, unseen: mut findings } =
        search::scan(workspace, &query, &options.search.only, progress, |matched| {
            file::rewrite(&matched, &replacement)
        })?;
    let files = results.into_iter().collect::<Result<Vec<_>>>()?;

    let matches = files.iter().map(|file| file.matches).sum();
    if let Some(expected) = options.expected_count.filter(|expected| *expected != matches) {
        let files = files.iter().filter(|file| file.matches > 0).count();
        return Err(RewriteError::UnexpectedCount { expected, found: matches, files }.into());
    }
    let rewritten = files.iter().map(|file| file.rewritten).sum();
    let (changes, left): (Vec<_>, Vec<_>) =
        files.into_iter().map(|it| (it.change, it.findings)).unzip();
    let changes = ChangeSet::new(changes.into_iter().flatten().collect());
    findings.extend(left.into_iter().flatten().chain(vet(workspace, &changes, progress)?));
    findings.sort();
    Ok((changes, findings, Report { matches, rewritten, files_searched, parsed_as }))
}
