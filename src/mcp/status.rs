//! What `job_status` answers, for a job, for a patch, or for neither.

use std::time::{Duration, Instant};

use super::call::Call;
use super::desk::{Desk, GoesOn};
use super::paging::Cursor;
use super::reply::{Frame, Reply, Standing};
use super::tools::{Show, StatusQuery, Subject};
use crate::edit::RelPath;
use crate::error::Result;
use crate::error::jobs::JobError;
use crate::jobs::{JobId, JobState, PatchRecord};
use crate::patch::PatchId;
use crate::proposal::{Digest, FindingGroup, Row};
use crate::wording::count;

/// However short the reply window is, an agent that polls must not spin.
const MIN_WAIT: Duration = Duration::from_secs(1);
const JOBS_IN_RECAP: usize = 4;

impl Desk {
    pub(super) fn status(
        &self,
        query: &StatusQuery,
        cursor: &Cursor,
        goes_on: GoesOn<'_>,
    ) -> Result<Reply> {
        let ledger = &self.jobs.ledger;
        let deadline = Instant::now() + self.pace.reply_within.max(MIN_WAIT);
        match &query.subject {
            Some(Subject::Job(id)) => self.job_status(id, query, cursor, deadline, goes_on),
            Some(Subject::Patch(id)) if query.cancel => {
                ledger.withdraw(id).map(|()| Reply::withdrawn(id))
            }
            Some(Subject::Patch(id)) => self.patch_status(id, query, cursor, deadline),
            None => {
                let (jobs, total) = ledger.loose_ends(JOBS_IN_RECAP)?;
                Reply::recap(&jobs, total, &ledger.all_patches()?, cursor)
            }
        }
    }

    fn job_status(
        &self,
        id: &JobId,
        query: &StatusQuery,
        cursor: &Cursor,
        deadline: Instant,
        goes_on: GoesOn<'_>,
    ) -> Result<Reply> {
        let ledger = &self.jobs.ledger;
        if query.cancel {
            ledger.cancel(id)?;
        }
        let job = ledger.wait(id, deadline, goes_on)?;
        let JobState::Done { call, digest } = &job.state else {
            return Ok(Reply::unfinished(&job));
        };
        let patch = digest.patch().map(|facts| &facts.id);
        match (digest, patch, query.show) {
            _ if query.cancel => Ok(Reply::too_late(id, patch)),
            (_, Some(patch), Show::Findings | Show::Files | Show::Diff) => {
                self.patch_status(patch, query, cursor, deadline)
            }
            (Digest::Change(change), None, Show::Findings) => {
                findings(id.as_str(), change.findings.clone(), &query.scope, cursor)
            }
            (Digest::Change(_), None, Show::Files | Show::Diff) => {
                Err(JobError::NoPatch { id: id.to_string() }.into())
            }
            _ => {
                let record = patch.map(|id| ledger.patch_once_judged(id, deadline)).transpose()?;
                let standing = match &record {
                    Some(Some(record)) => Standing::of(record.verdict.as_ref()),
                    _ => Standing::Withdrawn,
                };
                let call: Call = serde_json::from_str(call).unwrap_or_default();
                let frame = Frame { job: Some(id), standing, forgotten: None };
                self.present(&call, digest, frame, cursor)
            }
        }
    }

    fn patch_status(
        &self,
        id: &PatchId,
        query: &StatusQuery,
        cursor: &Cursor,
        deadline: Instant,
    ) -> Result<Reply> {
        let patches = &self.jobs.ledger.patches;
        let patch = patches.read_copy(id).map_err(|_| JobError::Unknown { id: id.to_string() })?;
        let listed = |what: &str, rows: Vec<Row>, files: usize| {
            let headline =
                format!("{what} {id}: {}{}.", count(files, "file"), within(&query.scope));
            Reply::rows(&headline, &rows, cursor)
        };
        match query.show {
            Show::Findings => findings(id.as_str(), patch.finding_groups(), &query.scope, cursor),
            Show::Files => {
                let rows = patch.file_rows(&query.scope);
                let files = rows.len();
                listed("The files of", rows, files)
            }
            Show::Diff => {
                let files = patch.file_rows(&query.scope).len();
                listed("The diff of", patch.diff_rows(&query.scope), files)
            }
            Show::Summary => {
                // The command line's patches have no record.
                let verdict = match self.jobs.ledger.patch_once_judged(id, deadline)? {
                    Some(PatchRecord { verdict, .. }) => verdict,
                    None if patches.patch_dir.is_in_inbox(id) => None,
                    None => match patches.patch_dir.verdict(id) {
                        None => return Ok(Reply::patch(&patch, Standing::Withdrawn)),
                        verdict => verdict,
                    },
                };
                Ok(Reply::patch(&patch, Standing::of(verdict.as_ref())))
            }
        }
    }
}

fn findings(
    id: &str,
    mut all: Vec<FindingGroup>,
    scope: &RelPath,
    cursor: &Cursor,
) -> Result<Reply> {
    let is_inside =
        |file: &str| scope.is_root() || RelPath::new(file).is_some_and(|it| it.is_within(scope));
    all.iter_mut().for_each(|group| group.findings.retain(|it| is_inside(&it.file)));
    all.retain(|group| !group.findings.is_empty());
    let total = all.iter().map(|group| group.findings.len()).sum();
    let headline = format!("{id} has {}{}.", count(total, "finding"), within(scope));
    Reply::rows(&headline, &all.iter().flat_map(FindingGroup::rows).collect::<Vec<_>>(), cursor)
}

fn within(scope: &RelPath) -> String {
    if scope.is_root() { String::new() } else { format!(" in {scope}") }
}
