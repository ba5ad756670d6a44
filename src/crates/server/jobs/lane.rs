//! Runs requests that only read, beside the queue, so that they never wait for a refactoring.
//!
//! Nothing is stored for one that is answered in time. One that is not becomes a job, and goes on.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use regraft_base::error::Result;
use regraft_base::threads::lock;

use super::engine::{EngineProcess, Output, TaskText};
use super::ledger::running;
use super::signal::Signal;
use super::worker::throttled;
use super::{JobId, Ledger, Started, Ticket};
use crate::proposal::Product;

const LOOK_EVERY: Duration = Duration::from_millis(250);
/// The first engine has the warm cache, so it is worth a short wait.
const SPARE_AFTER: Duration = Duration::from_millis(500);
const SPARE_KEPT_FOR: Duration = Duration::from_secs(60);

#[derive(Clone, Debug)]
pub struct Lane {
    ledger: Arc<Ledger>,
    waiting: Arc<Mutex<VecDeque<Lookup>>>,
    arrivals: Arc<Signal>,
}

#[derive(Debug)]
struct Lookup {
    task: TaskText,
    since: Instant,
    handover: Arc<Mutex<Handover>>,
}

/// Where a lookup's result goes.
#[derive(Debug)]
enum Handover {
    /// The call is still waiting. `activity` is `None` until the lookup starts.
    Caller {
        activity: Option<String>,
    },
    Ready(Product),
    Job(JobId),
    Nobody,
}

impl Lane {
    pub fn new(ledger: Arc<Ledger>) -> Self {
        Self { ledger, waiting: Arc::default(), arrivals: Arc::default() }
    }

    /// Takes up the log searches that an earlier server left open, before a worker elsewhere can.
    pub fn resume_log_searches(&self) -> Result<()> {
        for job in self.ledger.queued()? {
            let Some(task) = self.ledger.store().task(&job.id)?.filter(TaskText::searches_logs)
            else {
                continue;
            };
            self.ledger.hold(&job.id);
            let handover = Arc::new(Mutex::new(Handover::Job(job.id)));
            lock(&self.waiting).push_back(Lookup { task, since: Instant::now(), handover });
        }
        Ok(())
    }

    /// Runs lookups until shutdown. A spare engine takes only those that wait behind a slow one.
    pub fn serve(&self, mut engine: EngineProcess, is_spare: bool) {
        let mut last_used = Instant::now();
        while !self.ledger.signal.is_stopped() {
            let mark = self.arrivals.mark();
            let is_due = |it: &mut Lookup| !is_spare || it.since.elapsed() >= SPARE_AFTER;
            let next = lock(&self.waiting).pop_front_if(is_due);
            match next {
                Some(lookup) => {
                    lookup.run(&self.ledger, &mut engine);
                    last_used = Instant::now();
                }
                None => self.arrivals.wait(mark, LOOK_EVERY),
            }
            if is_spare && last_used.elapsed() >= SPARE_KEPT_FOR {
                engine.retire();
            }
        }
    }

    /// Stops waiting as [`Ledger::wait`] does.
    pub fn run(
        &self,
        ticket: &Ticket,
        deadline: Instant,
        goes_on: &mut dyn FnMut(&str) -> bool,
    ) -> Result<Started> {
        if let Some(id) = self.ledger.join(&self.ledger.store(), ticket)? {
            return Ok(Started::Job(id));
        }
        let signal = &self.ledger.signal;
        let shared = Arc::new(Mutex::new(Handover::Caller { activity: None }));
        let since = Instant::now();
        let lookup = Lookup { task: ticket.task.clone(), since, handover: shared.clone() };
        lock(&self.waiting).push_back(lookup);
        self.arrivals.raise();
        loop {
            let mark = signal.mark();
            let left = deadline.saturating_duration_since(Instant::now());
            let mut handover = lock(&shared);
            match std::mem::replace(&mut *handover, Handover::Nobody) {
                Handover::Ready(product) => return Ok(Started::Done(product.digest)),
                Handover::Caller { activity }
                    if goes_on(&activity.as_deref().map_or_else(|| "queued".into(), running))
                        && !left.is_zero()
                        && !signal.is_stopped() =>
                {
                    *handover = Handover::Caller { activity };
                }
                last => {
                    let id = self.ledger.submit(ticket, Some(since.elapsed()))?;
                    if let Handover::Caller { activity: Some(activity) } = last {
                        self.ledger.set_activity(&id, &activity);
                    }
                    *handover = Handover::Job(id.clone());
                    return Ok(Started::Job(id));
                }
            }
            drop(handover);
            signal.wait(mark, left.min(LOOK_EVERY));
        }
    }
}

impl Lookup {
    fn run(self, ledger: &Ledger, engine: &mut EngineProcess) {
        let report = |now: &str| match &mut *lock(&self.handover) {
            Handover::Caller { activity } => {
                *activity = Some(now.to_owned());
                ControlFlow::Continue(())
            }
            Handover::Job(id) => ledger.report(id, now),
            Handover::Ready(_) | Handover::Nobody => ControlFlow::Break(()),
        };
        // Asked before it starts, since to break a run off kills the engine, and its cache with it.
        let output = if report("starting").is_continue() {
            engine.run(&self.task, None, &mut throttled(&ledger.signal, report))
        } else {
            None
        };
        let mut handover = lock(&self.handover);
        match (&*handover, output) {
            (Handover::Job(id), output) => {
                if let Some(Output::Product(product)) = output
                    && let Err(error) = ledger.finish(id, *product)
                {
                    tracing::warn!("{}", error.in_one_line());
                }
                ledger.let_go(id);
            }
            (_, Some(Output::Product(product))) => {
                *handover = Handover::Ready(*product);
                ledger.signal.raise();
            }
            _ => {}
        }
    }
}
