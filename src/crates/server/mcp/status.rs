//! What `job_status` answers, for a job, for a patch, or for neither.

use std::time::{Duration, Instant};

use regraft_base::edit::RelPath;
use regraft_base::error::{Blame, Failure, Result, UserError};
use regraft_base::nearest;
use regraft_base::patch::PatchId;
use regraft_base::wording::count;
use regraft_base::workspace::{Location, Workspace, WorkspaceError, path_inside};
use regraft_host::exchange::{State, Verdict};

use super::call::Call;
use super::desk::{Desk, GoesOn};
use super::paging::Cursor;
use super::reply::{Frame, LOOP, Reply, Standing};
use crate::engine::Row;
use crate::jobs::{JobId, JobState};
use crate::proposal::{Digest, FindingGroup};
use crate::tools::{Show, StatusQuery};

/// However short the reply window is, an agent that polls must not spin.
const MIN_WAIT: Duration = Duration::from_secs(1);
const JOBS_IN_RECAP: usize = 4;

#[derive(Debug, thiserror::Error)]
enum ShowError {
    #[error("{id} made no patch, so it has no files or diff to show")]
    NoPatch { id: String },
    #[error("{id} changes nothing in {path}")]
    NotInPatch { id: String, path: String, nearest: Option<String> },
}

impl UserError for ShowError {
    fn remedy(&self) -> String {
        let remedy = match self {
            Self::NoPatch { .. } => "Leave out show.",
            Self::NotInPatch { .. } => "Leave out path, and show files, to see what it changes.",
        };
        remedy.into()
    }

    fn blame(&self) -> Blame {
        match self {
            Self::NoPatch { .. } => Blame::choice("show"),
            Self::NotInPatch { .. } => Blame::choice("path"),
        }
    }

    fn nearest(&self) -> Option<&str> {
        match self {
            Self::NoPatch { .. } => None,
            Self::NotInPatch { nearest, .. } => nearest.as_deref(),
        }
    }
}

impl Desk {
    pub(super) fn status(
        &self,
        asked: &Call,
        query: &StatusQuery,
        cursor: &Cursor,
        goes_on: GoesOn<'_>,
    ) -> Result<Reply> {
        let ledger = &self.jobs.ledger;
        let deadline = Instant::now() + self.pace.reply_within.max(MIN_WAIT);
        let Some(given) = &query.id else {
            let (jobs, total) = ledger.loose_ends(JOBS_IN_RECAP)?;
            return Reply::recap(&jobs, total, &ledger.all_patches()?, cursor);
        };
        if let Some(id) = JobId::parse(given.trim()) {
            return self.job_status(asked, &id, query, cursor, deadline, goes_on);
        }
        let id = PatchId::parse(given.trim()).ok_or_else(|| ledger.unknown("id", given))?;
        if query.cancel {
            return ledger.withdraw(&id).map(|heir| Reply::withdrawn(&id, heir.as_ref()));
        }
        self.patch_status(&id, query, cursor, deadline)
    }

    fn job_status(
        &self,
        asked: &Call,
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
        match (digest, patch, query.show()) {
            _ if query.cancel => Ok(Reply::too_late(id, patch)),
            (_, Some(patch), Show::Findings | Show::Files | Show::Diff) => {
                self.patch_status(patch, query, cursor, deadline)
            }
            (Digest::Change(change), None, Show::Findings) => {
                findings(id.as_str(), change.findings.clone(), &self.scope(query)?, cursor)
            }
            (Digest::Change(_), None, Show::Files | Show::Diff) => {
                Err(ShowError::NoPatch { id: id.to_string() }.into())
            }
            _ => {
                let record = patch.map(|id| ledger.patch_once_judged(id, deadline)).transpose()?;
                if let Some(reply) =
                    self.narrowed(record.iter().flatten().find_map(|it| it.verdict.as_ref()))?
                {
                    return Ok(reply);
                }
                let standing = match &record {
                    Some(Some(record)) => Standing::of(record),
                    _ => Standing::Withdrawn,
                };
                let call = Call {
                    client: asked.client.clone(),
                    ..serde_json::from_str(call).unwrap_or_default()
                };
                if let Digest::Failure(failure) = digest {
                    return Ok(self.failed_job(asked, id, &call, failure));
                }
                let frame = Frame { job: Some(id), standing, forgotten: None };
                self.present(&call, digest, frame, cursor)
            }
        }
    }

    /// The first look at a failed job counts as a failure of its call. Later looks count against
    /// `job_status`, so that an agent that keeps asking is told to stop.
    fn failed_job(&self, asked: &Call, id: &JobId, call: &Call, failure: &Failure) -> Reply {
        match self.retries.failed(asked, failure) {
            1 => self.failure(call, failure, None),
            ..LOOP => Reply::failure(call, failure, 1, None),
            times => {
                let cause = format!("{id} has ended for good: {}", failure.cause);
                let ended =
                    Failure { cause, blame: Blame::Unknown, nearest: None, ..failure.clone() };
                Reply::failure(asked, &ended, times, None)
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
        let ledger = &self.jobs.ledger;
        let patch = ledger.patches.read_copy(id).map_err(|_| ledger.unknown("id", id.as_str()))?;
        let scope = self.scope(query)?;
        let listed = |what: &str, files: usize, rows: &[Row]| match files {
            0 => {
                let nearest = nearest::path(scope.as_str(), patch.paths());
                let (id, path) = (id.to_string(), scope.to_string());
                Err(ShowError::NotInPatch { id, path, nearest }.into())
            }
            files => {
                let headline = format!("{what} {id}: {}{}.", count(files, "file"), within(&scope));
                Reply::rows(&headline, rows, cursor)
            }
        };
        match query.show() {
            Show::Findings => findings(id.as_str(), patch.finding_groups(), &scope, cursor),
            Show::Files => {
                let rows = patch.file_rows(&scope);
                listed("The files of", rows.len(), &rows)
            }
            Show::Diff => {
                let location = Location::find(&self.jobs.workspace)?;
                let disk = Workspace::list(&location, None)?;
                let (files, rows) = patch.diff_rows(&scope, &disk, &location.prefix);
                listed("The diff of", files, &rows)
            }
            Show::Summary => {
                if let Some(record) = ledger.patch_once_judged(id, deadline)? {
                    let narrowed = self.narrowed(record.verdict.as_ref())?;
                    return Ok(
                        narrowed.unwrap_or_else(|| Reply::patch(&patch, Standing::of(&record)))
                    );
                }
                // The command line's patches have no record.
                let patch_dir = &ledger.patches.patch_dir;
                let (is_waiting, verdict) = (patch_dir.is_in_inbox(id), patch_dir.verdict(id));
                let standing = match &verdict {
                    Some(verdict) if verdict.state == State::Checking => Standing::Judged(verdict),
                    _ if is_waiting => Standing::InInbox,
                    Some(verdict) => Standing::Judged(verdict),
                    None => Standing::Withdrawn,
                };
                Ok(Reply::patch(&patch, standing))
            }
        }
    }

    /// The whole story, if `verdict` says that the broker has narrowed the patch.
    fn narrowed(&self, verdict: Option<&Verdict>) -> Result<Option<Reply>> {
        let Some((verdict, id)) = verdict.and_then(|it| Some((it, it.narrowed_to.as_ref()?)))
        else {
            return Ok(None);
        };
        let ledger = &self.jobs.ledger;
        let both = ledger.patches.read_copy(id).ok().zip(ledger.patch(id)?);
        Ok(both.map(|(patch, record)| Reply::narrowed(verdict, &patch, Standing::of(&record))))
    }

    /// The `path` of the query. It need not exist on disk, since a patch may create it.
    fn scope(&self, query: &StatusQuery) -> Result<RelPath> {
        let (root, given) = (&self.jobs.workspace, query.path.as_deref().unwrap_or_default());
        Ok(path_inside(root, given).ok_or_else(|| {
            let (path, entries) = (given.to_owned(), vec![".".into()]);
            WorkspaceError::OutsideWorkspace { path, nearest: None, root: root.clone(), entries }
        })?)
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
