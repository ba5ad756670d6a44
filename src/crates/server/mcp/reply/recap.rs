//! Where things stand, for an agent that has lost the thread.

use regraft_base::error::Result;
use regraft_base::wording::{count, excerpt};
use regraft_host::exchange::State;

use super::{Reply, status_call};
use crate::engine::Row;
use crate::jobs::{Job, JobState, PatchRecord};
use crate::mcp::paging::Cursor;
use crate::proposal::Digest;

const MAX_TITLE_BYTES: usize = 90;
const MAX_REASON_BYTES: usize = 140;
const MAX_JOB_BYTES: usize = 170;

impl Reply {
    /// `jobs` are the first of `total` that are open or unread, and `patches` start with the latest.
    pub fn recap(
        jobs: &[Job],
        total: usize,
        patches: &[PatchRecord],
        cursor: &Cursor,
    ) -> Result<Self> {
        if jobs.is_empty() && patches.is_empty() {
            let start = "No patches and no open jobs yet. To look around, call: source_read {}";
            return Ok(Self::plain(start.into()));
        }
        let included = PatchRecord::included(patches);
        // A stack is one review, under the title of its last patch.
        let is_top = |it: &&PatchRecord| {
            it.state() != Some(State::Superseded) && !(is_open(it) && included.contains(&it.id))
        };
        let (open, closed): (Vec<_>, Vec<_>) =
            patches.iter().filter(is_top).partition(|it| is_open(it));
        let mut head = format!(
            "Open: {}, {}. Closed: {}.\n",
            patch_count(open.len()),
            count(total, "job"),
            patch_count(closed.len())
        );
        head.push_str(&format!("Next step: {}\n", next_step(jobs.first(), open.first().copied())));
        for job in jobs {
            head.push_str(&format!("{} {}\n", job.id, excerpt(&describe(job), MAX_JOB_BYTES)));
        }
        let rows: Vec<_> = open.into_iter().chain(closed).map(row).collect();
        Self::page(head, &rows, cursor)
    }
}

/// Whether someone still has to act on it, be it a person or the agent.
fn is_open(patch: &PatchRecord) -> bool {
    let has_failed = matches!(patch.state(), Some(State::Refused | State::Stale));
    patch.is_pending() || (has_failed && !patch.is_withdrawn())
}

fn patch_count(number: usize) -> String {
    format!("{number} {}", if number == 1 { "patch" } else { "patches" })
}

fn next_step(job: Option<&Job>, latest_open: Option<&PatchRecord>) -> String {
    match (job, latest_open) {
        (Some(job), _) => format!("get a job's result with {}", status_call(job.id.as_str(), "")),
        (None, Some(patch)) if patch.is_pending() => format!(
            "to go on, pass \"on_patch\": \"{}\". If the work is done, stop: a person reviews it.",
            patch.id
        ),
        (None, Some(patch)) => {
            let give_up = status_call(patch.id.as_str(), r#","cancel":true"#);
            format!("make the failed change in another way, and give up its patch with {give_up}")
        }
        (None, None) => "nothing waits. Start new work without on_patch, or stop.".into(),
    }
}

fn describe(job: &Job) -> String {
    let state = match &job.state {
        JobState::Open(activity) => activity,
        JobState::Cancelled => "cancelled",
        JobState::Done { digest: Digest::Failure(_), .. } => "failed",
        JobState::Done { .. } => "done, not yet read",
    };
    format!("[{state}] {}", job.label)
}

fn row(patch: &PatchRecord) -> Row {
    let state = match patch.is_withdrawn() {
        true => "withdrawn",
        false => patch.state().map_or("no verdict yet", State::name),
    };
    let mut text = excerpt(&patch.title, MAX_TITLE_BYTES);
    if let Some(verdict) = &patch.verdict
        && matches!(verdict.state, State::Refused | State::Stale | State::Rejected)
    {
        text.push_str(&format!(" ({})", excerpt(&verdict.reason, MAX_REASON_BYTES)));
    }
    Row { label: format!("{} [{state}]", patch.id), text }
}
