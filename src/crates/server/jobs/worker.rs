//! Runs jobs one at a time, whichever queue they come from: each uses every core.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use regraft_base::error::{Result, UserError};
use regraft_base::wording::printable;

use super::JobId;
use super::engine::{EngineProcess, Output, TaskText};
use super::signal::Signal;
use crate::engine::Checkout;
use crate::proposal::Product;

/// A job that keeps taking its worker down must not do so for ever.
const MAX_ATTEMPTS: u32 = 32;
const REPORT_EVERY: Duration = Duration::from_millis(200);
const RETRY_AFTER: Duration = Duration::from_millis(500);

#[derive(Debug, thiserror::Error)]
#[error("the job was started {MAX_ATTEMPTS} times, and each time its worker died")]
struct Abandoned;

impl UserError for Abandoned {
    fn remedy(&self) -> String {
        "No patch was made. Ask a person to look at the worker's log.".into()
    }
}

pub struct Claim {
    pub id: JobId,
    pub task: TaskText,
    /// Counted from 1.
    pub attempt: u32,
    /// The server's, if this worker's may be another.
    pub checkout: Option<Checkout>,
}

/// A job stays its worker's until that finishes it, gives it back, or dies.
pub trait Queue {
    /// Waits a moment for one.
    fn claim(&mut self) -> Result<Option<Claim>>;
    /// Breaks if the job is no longer wanted from this worker.
    fn report(&mut self, id: &JobId, activity: &str) -> ControlFlow<()>;
    fn finish(&mut self, id: &JobId, product: Product) -> Result<()>;
    /// With a reason, this worker is not offered the job again.
    fn give_back(&mut self, id: &JobId, reason: Option<&str>) -> Result<()>;
}

/// Until `signal` is stopped.
pub fn work(queue: &mut dyn Queue, mut engine: EngineProcess, signal: &Signal) {
    repeat(signal, || match queue.claim()? {
        Some(claim) => run(queue, &mut engine, claim, signal),
        None => Ok(()),
    });
}

fn run(
    queue: &mut dyn Queue,
    engine: &mut EngineProcess,
    Claim { id, task, attempt, checkout }: Claim,
    signal: &Signal,
) -> Result<()> {
    if attempt > MAX_ATTEMPTS {
        return queue.finish(&id, Product::failure(Abandoned));
    }
    tracing::info!("{id} {}", if attempt == 1 { "starts" } else { "starts again" });
    let mut watcher = throttled(signal, |activity| queue.report(&id, activity));
    let output = engine.run(&task, checkout, &mut watcher);
    drop(watcher);
    match output {
        Some(Output::Product(product)) => queue.finish(&id, *product),
        Some(Output::OtherCheckout(difference)) => {
            tracing::warn!("{id} is not for this worker: {}", printable(&difference));
            queue.give_back(&id, Some(&difference))
        }
        Some(Output::Checkout(_)) | None => queue.give_back(&id, None),
    }
}

/// A watcher that breaks at shutdown, and spares `report` most of the engine's heartbeats.
pub fn throttled(
    signal: &Signal,
    mut report: impl FnMut(&str) -> ControlFlow<()>,
) -> impl FnMut(&str) -> ControlFlow<()> {
    let mut last: Option<Instant> = None;
    move |activity| {
        if signal.is_stopped() {
            return ControlFlow::Break(());
        }
        if last.is_some_and(|last| last.elapsed() < REPORT_EVERY) {
            return ControlFlow::Continue(());
        }
        last = Some(Instant::now());
        report(activity)
    }
}

/// Until `signal` is stopped. A run of failures is logged once.
pub fn repeat(signal: &Signal, mut step: impl FnMut() -> Result<()>) {
    let mut is_failing = false;
    while !signal.is_stopped() {
        let result = step();
        if let Err(error) = &result {
            if !is_failing {
                tracing::warn!("{} Trying again meanwhile.", error.in_one_line());
            }
            signal.sleep(RETRY_AFTER);
        }
        is_failing = result.is_err();
    }
}
