//! The engine process's own side: it takes orders on stdin, and answers on stdout.

use std::io::{self, BufRead, Write};
use std::process;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use nix::sys::resource::{UsageWho, getrusage};

use super::EngineSettings;
use super::protocol::{Message, Order, Output, Task};
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::in_flight;
use crate::logs::Scope;
use crate::progress::Progress;
use crate::proposal::{Answer, Product};
use crate::sandbox::{Policy, confine};
use crate::workspace::Location;

/// Shorter than it takes to overflow a parser's stack, so the parent has heard of the file by then.
const HEARTBEAT: Duration = Duration::from_millis(20);

/// Returns when the parent closes stdin.
pub fn obey_parent(settings: &EngineSettings) -> Result<()> {
    in_flight::track();
    let engine = start(settings);
    let mut orders = io::stdin().lock().lines();
    let engine = match engine {
        Ok(engine) => engine,
        Err(error) => {
            orders.next();
            send(&Message::Done(Product::failure(error).into()));
            return Ok(());
        }
    };
    for order in orders {
        let order = order.map_err(Error::Output)?;
        send(&Message::Working { activity: "starting".into(), files: Vec::new() });
        send(&Message::Done(supervise(&engine, &order, settings.limits.mebibytes)));
    }
    Ok(())
}

fn start(settings: &EngineSettings) -> Result<Engine> {
    let location = Location::find(&settings.workspace)?;
    if settings.is_confined {
        confine(&Policy::engine(&settings.readable(&location)))?;
    }
    Ok(Engine::caching(location)?.with_logs(Scope::Confined(settings.log_folders.clone())))
}

fn supervise(engine: &Engine, order: &str, mebibytes: u64) -> Output {
    let progress = &Progress::default();
    let (running, ended) = mpsc::channel::<()>();
    thread::scope(|scope| {
        let work = scope.spawn(move || {
            let _running = running;
            carry_out(engine, order, progress).unwrap_or_else(|it| Product::failure(it).into())
        });
        let files = || in_flight::suspects(HEARTBEAT);
        while ended.recv_timeout(HEARTBEAT) == Err(RecvTimeoutError::Timeout) {
            if peak_bytes() >> 20 > mebibytes {
                // A file that is read in a moment is not the cause.
                exit_with(&Message::OutOfMemory { files: in_flight::slow(HEARTBEAT) });
            }
            send(&Message::Working { activity: progress.snapshot().to_string(), files: files() });
        }
        work.join().unwrap_or_else(|payload| {
            exit_with(&Message::Panicked { message: Error::panic_text(payload), files: files() })
        })
    })
}

fn carry_out(engine: &Engine, order: &str, progress: &Progress) -> Result<Output> {
    let unreadable = |error| Error::Crashed(format!("its task is of another release: {error}"));
    let (task, checkout) = match serde_json::from_str(order).map_err(unreadable)? {
        Order::Fingerprint => return engine.checkout().map(Output::Checkout),
        Order::Run { task, checkout } => (task, checkout),
    };
    if let Some(checkout) = checkout {
        progress.begin("comparing the checkouts", 0);
        let compared = engine.difference_from(&checkout);
        if let Some(difference) = compared.unwrap_or_else(|error| Some(error.to_string())) {
            return Ok(Output::OtherCheckout(difference));
        }
    }
    let Task { request, pending, title } = serde_json::from_str(&task).map_err(unreadable)?;
    let answer = Answer::compute(engine, request, pending, progress)?;
    Ok(Product::new(answer, title.as_deref()).into())
}

/// Resident memory. The kernel's limits go by address space, of which the stacks reserve gigabytes.
fn peak_bytes() -> u64 {
    let unit = if cfg!(target_vendor = "apple") { 1 } else { 1024 };
    getrusage(UsageWho::RUSAGE_SELF).map_or(0, |usage| usage.max_rss().unsigned_abs() * unit)
}

fn send(message: &Message) {
    let mut line = serde_json::to_vec(message).expect("a message has only string keys");
    line.push(b'\n');
    if io::stdout().write_all(&line).is_err() {
        // The parent has died, and nobody wants the rest.
        process::exit(1);
    }
}

fn exit_with(message: &Message) -> ! {
    send(message);
    process::exit(1)
}
