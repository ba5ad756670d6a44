//! Runs requests that only read, beside the queue, so that they never wait for a refactoring.
//!
//! Nothing is stored for one that is answered in time. One that is not becomes a job, and goes on.

use std::ops::ControlFlow;
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::engine::{EngineProcess, Output, TaskText};
use super::signal::lock;
use super::worker::throttled;
use super::{JobId, Ledger, Started, Ticket};
use crate::error::Result;
use crate::proposal::Product;

const LOOK_EVERY: Duration = Duration::from_millis(250);

#[derive(Debug)]
pub struct Lane {
    ledger: Arc<Ledger>,
    lookups: Sender<Lookup>,
}

struct Lookup {
    task: TaskText,
    handover: Arc<Mutex<Handover>>,
}

/// Where a lookup's result goes.
enum Handover {
    Caller { activity: String },
    Ready(Product),
    Job(JobId),
    Nobody,
}

impl Lane {
    /// The lane, and the work for its thread.
    pub fn new(ledger: Arc<Ledger>, mut engine: EngineProcess) -> (Self, impl FnOnce() + Send) {
        let (lookups, waiting) = mpsc::channel::<Lookup>();
        let lane = Self { ledger: ledger.clone(), lookups };
        (lane, move || waiting.iter().for_each(|lookup| lookup.run(&ledger, &mut engine)))
    }

    /// Stops waiting as [`Ledger::wait`] does.
    pub fn run(
        &self,
        ticket: &Ticket,
        deadline: Instant,
        goes_on: &mut dyn FnMut(&str) -> bool,
    ) -> Result<Started> {
        if let Some(id) = self.ledger.job_under_way(ticket)? {
            return Ok(Started::Job(id));
        }
        let signal = &self.ledger.signal;
        let shared = Arc::new(Mutex::new(Handover::Caller { activity: "queued".into() }));
        let _ = self.lookups.send(Lookup { task: ticket.task.clone(), handover: shared.clone() });
        loop {
            let mark = signal.mark();
            let left = deadline.saturating_duration_since(Instant::now());
            let mut handover = lock(&shared);
            match std::mem::replace(&mut *handover, Handover::Nobody) {
                Handover::Ready(product) => return Ok(Started::Done(product.digest)),
                Handover::Caller { activity }
                    if goes_on(&activity) && !left.is_zero() && !signal.is_stopped() =>
                {
                    *handover = Handover::Caller { activity };
                }
                _ => {
                    let id = self.ledger.submit(ticket, true)?;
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
                *activity = format!("running ({now})");
                ControlFlow::Continue(())
            }
            Handover::Job(id) => ledger.report(id, now),
            Handover::Ready(_) | Handover::Nobody => ControlFlow::Break(()),
        };
        // Breaking a run off would cost the engine its cache.
        let output = report("starting")
            .is_continue()
            .then(|| engine.run(&self.task, None, &mut throttled(&ledger.signal, report)));
        let mut handover = lock(&self.handover);
        match (&*handover, output.flatten()) {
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
