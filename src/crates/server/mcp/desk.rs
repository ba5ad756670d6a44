//! Answers one call, on a thread that may block: with its result, or else with a job's id.

use std::sync::Arc;
use std::time::{Duration, Instant};

use regraft_base::error::{Error, Failure, Result, UserError};
use regraft_base::patch::PatchId;
use regraft_base::wording::excerpt;
use regraft_host::exchange::State;

use super::ask::{self, Ask, Step};
use super::call::Call;
use super::paging::Cursor;
use super::reply::{Frame, Reply, Standing};
use super::retries::Retries;
use crate::engine::Work;
use crate::jobs::{JobId, JobState, Jobs, Started, Task, Ticket};
use crate::proposal::Digest;

/// Below the transport's limit, whose refusal a model never sees.
const MAX_CALL_BYTES: usize = 2 << 20;
const MAX_LABEL_BYTES: usize = 100;
/// However short the reply window is, a job id is no answer to a look at a file.
const MIN_LOOKUP_WAIT: Duration = Duration::from_secs(5);

#[derive(Debug, thiserror::Error)]
#[error("the arguments take {} KiB, and the limit is {} KiB", .bytes >> 10, MAX_CALL_BYTES >> 10)]
struct TooLarge {
    bytes: usize,
}

impl UserError for TooLarge {
    fn remedy(&self) -> String {
        "Make the change in smaller steps, each on the last.".into()
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Pace {
    pub reply_within: Duration,
    pub calls_per_second: u32,
}

/// Hears what a job is doing, and says whether the caller still waits.
pub type GoesOn<'a> = &'a mut dyn FnMut(&str) -> bool;

pub struct Caller<'a> {
    pub goes_on: GoesOn<'a>,
    /// Unlike one that has only gone away, a caller that has cancelled wants no result later.
    pub has_cancelled: &'a dyn Fn() -> bool,
}

#[derive(Debug)]
pub struct Desk {
    pub jobs: Arc<Jobs>,
    pub pace: Pace,
    pub(super) retries: Retries,
}

impl Desk {
    pub fn new(jobs: Arc<Jobs>, pace: Pace) -> Self {
        Self { jobs, pace, retries: Retries::default() }
    }

    pub fn answer(&self, call: &Call, caller: Caller<'_>) -> Reply {
        let stored = serde_json::to_string(call).expect("a call has only string keys");
        if stored.len() > MAX_CALL_BYTES {
            return self.refuse(call, TooLarge { bytes: stored.len() });
        }
        let reply = ask::parse(call).and_then(|it| match it {
            (Ask::Step(step), cursor) => self.take_step(call, stored, step, &cursor, caller),
            (Ask::Status(query), cursor) => self.status(call, &query, &cursor, caller.goes_on),
        });
        reply.unwrap_or_else(|error| self.refuse(call, error))
    }

    pub fn refuse(&self, call: &Call, error: impl Into<Error>) -> Reply {
        self.failure(call, &error.into().into(), None)
    }

    pub(super) fn failure(
        &self,
        call: &Call,
        failure: &Failure,
        forgotten: Option<&PatchId>,
    ) -> Reply {
        Reply::failure(call, failure, self.retries.failed(call, failure), forgotten)
    }

    fn take_step(
        &self,
        call: &Call,
        stored: String,
        Step { request, on_patch, title }: Step,
        cursor: &Cursor,
        Caller { goes_on, has_cancelled }: Caller<'_>,
    ) -> Result<Reply> {
        let (ledger, start) = (&self.jobs.ledger, Instant::now());
        let makes_patch = matches!(request.work, Work::Refactoring(_));
        let (pending, forgotten) = match &on_patch {
            Some(id) if makes_patch => (ledger.base_for_step(id)?, None),
            Some(id) => (ledger.base(id)?, None),
            // Only for a reminder of the pending patch, so an error here does not fail the call.
            None => (None, ledger.current_patch().unwrap_or_default()),
        };
        let label = excerpt(&call.spelled(), MAX_LABEL_BYTES);
        let least_wait = if matches!(request.work, Work::LogSearch(_)) {
            Duration::ZERO
        } else {
            MIN_LOOKUP_WAIT
        };
        let ticket = Ticket::new(label, stored, &Task { request, pending, title });
        let deadline = start + self.pace.reply_within;
        if has_cancelled() {
            return Ok(Reply::cancelled());
        }
        let started = match makes_patch {
            true => Started::Job(self.jobs.submit(&ticket)?),
            false => self.jobs.look_up(&ticket, deadline.max(start + least_wait), goes_on)?,
        };
        let (digest, job) = match started {
            Started::Done(digest) => (digest, None),
            Started::Job(id) => {
                let job = ledger.wait(&id, deadline, goes_on)?;
                let JobState::Done { digest, .. } = job.state else {
                    if has_cancelled() {
                        ledger.abandon(&id)?;
                        return Ok(Reply::cancelled());
                    }
                    return Ok(Reply::unfinished(&job).instead_of_result(job));
                };
                (digest, Some(id))
            }
        };
        self.outcome(call, &digest, job.as_ref(), forgotten.as_ref(), cursor)
    }

    pub(super) fn outcome(
        &self,
        call: &Call,
        digest: &Digest,
        job: Option<&JobId>,
        forgotten: Option<&PatchId>,
        cursor: &Cursor,
    ) -> Result<Reply> {
        let ledger = &self.jobs.ledger;
        // If the same diff was rejected or refused before, it will be again, and the reply says so.
        let record = digest.patch().map(|facts| ledger.patch(&facts.id)).transpose()?.flatten();
        let verdict = record.and_then(|record| record.verdict);
        let verdict = verdict.filter(|it| matches!(it.state, State::Rejected | State::Refused));
        let standing = verdict.as_ref().map_or(Standing::New, Standing::Judged);
        self.present(call, digest, Frame { job, standing, forgotten }, cursor)
    }

    pub(super) fn present(
        &self,
        call: &Call,
        digest: &Digest,
        frame: Frame<'_>,
        cursor: &Cursor,
    ) -> Result<Reply> {
        let reply = match digest {
            Digest::Failure(failure) => return Ok(self.failure(call, failure, frame.forgotten)),
            Digest::List(list) => Reply::list(list, cursor, frame.forgotten)?,
            Digest::Logs(answer) => Reply::logs(answer, call),
            Digest::Change(change) => Reply::change(change, frame),
        };
        self.retries.succeeded(call);
        Ok(reply)
    }
}
