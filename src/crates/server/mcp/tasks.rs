//! MCP's tasks extension. A task is a job, under the job's id.

use std::time::Instant;

use jiff::Timestamp;
use regraft_base::error::Result;
use rmcp::model::{CallToolResult, DetailedTask, Task, TaskPayload, TaskStatus, object};
use serde_json::json;

use super::ask;
use super::call::Call;
use super::desk::Desk;
use super::reply::Reply;
use crate::jobs::{JOBS_KEPT_FOR, Job, JobId, JobState};
use crate::proposal::Digest;

const POLL_MILLISECONDS: u64 = 1000;

pub fn task_of(job: &Job) -> Task {
    let time = |seconds| Timestamp::from_second(seconds).unwrap_or_default().to_string();
    let (created, updated) = (time(job.created), time(job.ended.unwrap_or(job.created)));
    let task = |status| {
        Task::new(job.id.as_str(), status, created, updated)
            .with_ttl_ms(JOBS_KEPT_FOR.as_secs() * 1000)
            .with_poll_interval_ms(POLL_MILLISECONDS)
    };
    match &job.state {
        JobState::Open(activity) => task(TaskStatus::Working).with_status_message(activity),
        JobState::Cancelled => task(TaskStatus::Cancelled),
        JobState::Done { .. } => task(TaskStatus::Completed),
    }
}

impl Desk {
    /// A call that failed is a task that completed, with an error for the model to read.
    pub fn task(&self, id: &str) -> Result<DetailedTask> {
        let job = self.job_now(id)?;
        let payload = match &job.state {
            JobState::Open(_) => TaskPayload::Working,
            JobState::Cancelled => TaskPayload::Cancelled,
            JobState::Done { call, digest } => {
                let call: Call = serde_json::from_str(call).unwrap_or_default();
                let reply = match digest {
                    // A program polls, so a second look is no loop.
                    Digest::Failure(failure) => Reply::failure(&call, failure, 1, None),
                    _ => self.outcome(&call, digest, Some(&job.id), None, &ask::parse(&call)?.1)?,
                };
                TaskPayload::Completed { result: object(json!(CallToolResult::from(reply))) }
            }
        };
        Ok(DetailedTask::new(task_of(&job), payload))
    }

    pub fn cancel_task(&self, id: &str) -> Result<()> {
        self.jobs.ledger.cancel(&self.job_now(id)?.id)
    }

    fn job_now(&self, id: &str) -> Result<Job> {
        let ledger = &self.jobs.ledger;
        let id = JobId::parse(id).ok_or_else(|| ledger.unknown("taskId", id))?;
        ledger.wait(&id, Instant::now(), &mut |_| false)
    }
}
