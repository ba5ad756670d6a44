//! The life of a job, from before it is acknowledged until it expires.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use regraft_base::error::{Blame, Result, UserError};
use regraft_base::nearest;
use regraft_base::threads::lock;
use regraft_base::wording::count;
use rustc_hash::{FxHashMap, FxHashSet};
use sha2::{Digest as _, Sha256};

use super::JobId;
use super::engine::{Task, TaskText};
use super::signal::Signal;
use super::store::{JobRow, Store, ago, now};
use crate::proposal::{Digest, PATCHES_KEPT_FOR, Patches, Product};

pub const JOBS_KEPT_FOR: Duration = Duration::from_hours(7 * 24);
const MOST_KEPT: u32 = 5000;
/// A worker that says nothing for this long may be dead.
const ACTIVITY_LASTS: Duration = Duration::from_secs(3);
/// A wait also polls, since no signal tells of progress, or of another server on the same store.
const LOOK_EVERY: Duration = Duration::from_millis(250);

#[derive(Debug, thiserror::Error)]
pub enum LedgerError {
    #[error("the queue is full, with {}", count(*.0, "job"))]
    QueueFull(usize),
    #[error("{id:?} is no job or patch that is known here, or has expired")]
    Unknown { argument: &'static str, id: String, nearest: Option<String> },
}

impl UserError for LedgerError {
    fn remedy(&self) -> String {
        let remedy = match self {
            Self::QueueFull(_) => {
                "Nothing was started. Wait for a job with job_status, or cancel one, then call \
                 again."
            }
            Self::Unknown { .. } => "Call job_status {} to list the jobs and patches.",
        };
        remedy.into()
    }

    fn blame(&self) -> Blame {
        match self {
            Self::QueueFull(_) => Blame::Load,
            Self::Unknown { argument, .. } => Blame::choice(argument),
        }
    }

    fn nearest(&self) -> Option<&str> {
        match self {
            Self::QueueFull(_) => None,
            Self::Unknown { nearest, .. } => nearest.as_deref(),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub open_jobs: usize,
    /// A stack counts as one.
    pub pending_patches: usize,
    pub stack_depth: usize,
}

/// A job that is yet to be stored.
#[derive(Debug)]
pub struct Ticket {
    pub(super) label: String,
    pub(super) call: String,
    pub(super) task: TaskText,
    pub(super) task_hash: String,
}

impl Ticket {
    /// `label` names the job in a list, and `call` is handed back with its result.
    pub fn new(label: String, call: String, task: &Task) -> Self {
        let task = TaskText::new(task);
        Self { label, call, task_hash: format!("{:x}", Sha256::digest(&task.0)), task }
    }
}

#[derive(Debug)]
pub struct Job {
    pub id: JobId,
    pub label: String,
    /// In seconds since 1970.
    pub created: i64,
    pub ended: Option<i64>,
    pub state: JobState,
}

impl Job {
    pub fn age(&self) -> Duration {
        Duration::from_secs((now() - self.created).max(0).unsigned_abs())
    }
}

#[derive(Debug)]
pub enum JobState {
    /// What it is doing, or waiting for.
    Open(String),
    Cancelled,
    Done {
        call: String,
        digest: Digest,
    },
}

#[derive(Debug)]
pub struct Ledger {
    store: Mutex<Store>,
    pub(super) signal: Arc<Signal>,
    pub patches: Patches,
    pub(super) limits: Limits,
    live: Mutex<Live>,
}

/// What is kept only in memory, and may be lost at a restart.
#[derive(Debug, Default)]
struct Live {
    activities: FxHashMap<JobId, (String, Instant)>,
    /// Already running outside the queue.
    held: FxHashSet<JobId>,
    /// How many calls have joined a job that another had started.
    joiners: FxHashMap<JobId, usize>,
    /// Why no job can start.
    standstill: Option<&'static str>,
}

impl Ledger {
    pub(super) fn new(store: Store, patches: Patches, limits: Limits) -> Self {
        let (store, signal, live) = (Mutex::new(store), Arc::default(), Mutex::default());
        Self { store, signal, patches, limits, live }
    }

    pub(super) fn store(&self) -> MutexGuard<'_, Store> {
        lock(&self.store)
    }

    /// The job is on disk when this returns. The same task joins a job that is under way.
    /// `held_for` is how long it has been running outside the queue, if it has.
    pub(super) fn submit(&self, ticket: &Ticket, held_for: Option<Duration>) -> Result<JobId> {
        let mut store = self.store();
        store.reattach()?;
        let id = store.atomically(|| {
            if let Some(id) = self.join(&store, ticket)? {
                return Ok(id);
            }
            if store.open_jobs()?.len() >= self.limits.open_jobs {
                return Err(LedgerError::QueueFull(self.limits.open_jobs).into());
            }
            let id = JobId::random();
            store.add_job(&id, ticket, ago(held_for.unwrap_or_default())).map(|()| id)
        })?;
        if held_for.is_some() {
            self.hold(&id);
        }
        self.signal.raise();
        Ok(id)
    }

    /// The open job for the same task, if there is one.
    pub(super) fn join(&self, store: &Store, ticket: &Ticket) -> Result<Option<JobId>> {
        let id = store.open_job_for(ticket)?;
        if let Some(id) = &id {
            *lock(&self.live).joiners.entry(id.clone()).or_default() += 1;
        }
        Ok(id)
    }

    /// One of the calls that asked for the job no longer wants it. The last one cancels it.
    pub fn abandon(&self, id: &JobId) -> Result<()> {
        if let Some(joiners @ 1..) = lock(&self.live).joiners.get_mut(id) {
            *joiners -= 1;
            return Ok(());
        }
        self.cancel(id)
    }

    /// Has each wait ask its caller whether to go on.
    pub fn wake(&self) {
        self.signal.raise();
    }

    /// Keeps a job from the queue, since it runs outside it.
    pub(super) fn hold(&self, id: &JobId) {
        lock(&self.live).held.insert(id.clone());
    }

    /// Leaves a held job to the queue, if it is still open.
    pub(super) fn let_go(&self, id: &JobId) {
        lock(&self.live).held.remove(id);
        self.signal.raise();
    }

    /// The open jobs that are the queue's to run, the oldest first.
    pub(super) fn queued(&self) -> Result<Vec<JobRow>> {
        let mut jobs = self.store().open_jobs()?;
        let live = lock(&self.live);
        jobs.retain(|job| !live.held.contains(&job.id));
        Ok(jobs)
    }

    /// Breaks if the job has ended. A store that cannot be read is no reason to throw work away.
    pub(super) fn report(&self, id: &JobId, activity: &str) -> ControlFlow<()> {
        self.set_activity(id, activity);
        match self.store().job(id) {
            Ok(Some(JobRow { ended: Some(_), .. }) | None) => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        }
    }

    pub(super) fn set_activity(&self, id: &JobId, activity: &str) {
        let activities = &mut lock(&self.live).activities;
        activities.retain(|_, (_, at)| at.elapsed() < ACTIVITY_LASTS);
        activities.insert(id.clone(), (activity.to_owned(), Instant::now()));
    }

    pub(super) fn set_standstill(&self, why: Option<&'static str>) {
        lock(&self.live).standstill = why;
    }

    /// Only the first product of a job counts, so one that ran twice still makes one patch.
    pub(super) fn finish(&self, id: &JobId, product: Product) -> Result<()> {
        let store = self.store();
        if store.job(id)?.is_none_or(|job| job.ended.is_some()) {
            return Ok(());
        }
        let ended = match (product.digest.patch(), &product.patch) {
            (Some(_), Some(text)) => self.deliver(&store, id, &product.digest, text),
            _ => store.end_job(id, Some(&product.digest)).map(drop),
        };
        lock(&self.live).joiners.remove(id);
        self.signal.raise();
        ended
    }

    /// Does nothing to a job that has ended.
    pub fn cancel(&self, id: &JobId) -> Result<()> {
        self.store().end_job(id, None)?;
        lock(&self.live).joiners.remove(id);
        self.signal.raise();
        Ok(())
    }

    /// Returns when the job has ended, at `deadline`, at shutdown, or when `goes_on`, which hears
    /// what the job is doing, says no.
    pub fn wait(
        &self,
        id: &JobId,
        deadline: Instant,
        goes_on: &mut dyn FnMut(&str) -> bool,
    ) -> Result<Job> {
        loop {
            let mark = self.signal.mark();
            let row = self.store().job(id)?;
            let row = row.ok_or_else(|| self.unknown("id", id.as_str()))?;
            let is_unread = row.is_unread;
            let job = self.describe(row)?;
            let left = deadline.saturating_duration_since(Instant::now());
            match &job.state {
                JobState::Open(activity)
                    if goes_on(activity) && !left.is_zero() && !self.signal.is_stopped() =>
                {
                    self.signal.wait(mark, left.min(LOOK_EVERY));
                }
                _ if is_unread => return self.store().mark_read(id).map(|()| job),
                _ => return Ok(job),
            }
        }
    }

    /// The open jobs, and then those whose results nobody has read.
    pub fn loose_ends(&self, most: usize) -> Result<(Vec<Job>, usize)> {
        let mut rows = self.store().open_jobs()?;
        rows.extend(self.store().unread_jobs()?);
        let total = rows.len();
        let jobs = rows.into_iter().take(most).map(|row| self.describe(row));
        Ok((jobs.collect::<Result<_>>()?, total))
    }

    /// The error for an `id` that names no job or patch. `argument` is where the call had it.
    pub fn unknown(&self, argument: &'static str, id: &str) -> LedgerError {
        let known = self.store().all_ids().unwrap_or_default();
        let nearest = nearest::name(id, known).filter(|nearest| nearest != id);
        LedgerError::Unknown { argument, id: id.to_owned(), nearest }
    }

    fn describe(&self, row: JobRow) -> Result<Job> {
        let state = if row.ended.is_none() {
            JobState::Open(self.activity(&row.id)?)
        } else {
            let (call, digest) = self.store().call_and_digest(&row.id)?;
            digest.map_or(JobState::Cancelled, |digest| JobState::Done { call, digest })
        };
        Ok(Job { id: row.id, label: row.label, created: row.created, ended: row.ended, state })
    }

    fn activity(&self, id: &JobId) -> Result<String> {
        let known = {
            let live = lock(&self.live);
            let recent = live.activities.get(id).filter(|(_, at)| at.elapsed() < ACTIVITY_LASTS);
            let own = recent.map(|(activity, _)| running(activity));
            own.or_else(|| live.standstill.map(|why| format!("queued, and {why}")))
        };
        if let Some(activity) = known {
            return Ok(activity);
        }
        Ok(match self.queued()?.iter().position(|job| job.id == *id) {
            Some(ahead @ 1..) => format!("queued behind {}", count(ahead, "job")),
            _ => "queued".to_owned(),
        })
    }

    pub(super) fn expire(&self) -> Result<()> {
        let store = self.store();
        store.forget_jobs_before(ago(JOBS_KEPT_FOR), MOST_KEPT)?;
        store.forget_patches_before(ago(PATCHES_KEPT_FOR))
    }
}

pub(super) fn running(activity: &str) -> String {
    format!("running ({activity})")
}
