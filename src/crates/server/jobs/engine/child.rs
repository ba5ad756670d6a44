//! The engine process's own side: it takes orders on stdin, and answers on stdout.

use std::io::{self, BufRead};
use std::process;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use regraft_base::error::{Error, ProcessError, Result};
use regraft_base::in_flight;
use regraft_base::memory;
use regraft_base::progress::Progress;
use regraft_base::workspace::Location;
use regraft_host::sandbox::{Policy, confine};
use regraft_logs::Scope;

use super::EngineSettings;
use super::protocol::{Message, Order, Output, Reading, Task};
use crate::engine::{Engine, LanguageServer};
use crate::proposal::{Answer, Product};

/// Shorter than it takes to overflow a parser's stack, so the parent has heard of the file by then.
const HEARTBEAT: Duration = memory::CHECK_EVERY;
/// An ordinary file takes less, and one that uses up a machine's memory takes more.
const SLOW_FILE: Duration = Duration::from_millis(250);

/// Returns when the parent closes stdin.
pub fn obey_parent(settings: &EngineSettings) -> Result<()> {
    in_flight::track();
    let engine = start(settings);
    let mut orders = io::stdin().lock().lines();
    let engine = match engine {
        Ok(engine) => engine,
        Err(error) => {
            orders.next();
            send(Message::Done(Product::failure(error).into()));
            return Ok(());
        }
    };
    for order in orders {
        let order = order.map_err(ProcessError::Output)?;
        let output = supervise(&engine, &order, settings.limits.mebibytes);
        if engine.has_lost_types() {
            exit_with(Message::LostTypes(output));
        }
        send(Message::Done(output));
    }
    Ok(())
}

fn start(settings: &EngineSettings) -> Result<Engine> {
    let location = Location::given(&settings.workspace, settings.git.clone())?;
    let policy = settings.is_confined.then(|| Policy::engine(&settings.readable(&location)));
    let types = LanguageServer::prepare(settings.language_server.clone(), policy.as_ref());
    policy.as_ref().map(confine).transpose()?;
    Ok(Engine::caching(location)?
        .with_types(types)
        .with_logs(Scope::Confined(settings.log_folders.clone())))
}

fn supervise(engine: &Engine, order: &str, mebibytes: u64) -> Output {
    let progress = &Progress::default();
    let (running, ended) = mpsc::channel::<()>();
    thread::scope(|scope| {
        let work = scope.spawn(move || {
            let _running = running;
            carry_out(engine, order, progress).unwrap_or_else(|it| Product::failure(it).into())
        });
        while ended.recv_timeout(HEARTBEAT) == Err(RecvTimeoutError::Timeout) {
            if let Some(files) = memory::excess(mebibytes) {
                exit_with(Message::OutOfMemory { files });
            }
            report(progress.snapshot().to_string());
        }
        work.join().unwrap_or_else(|payload| {
            exit_with(Message::Panicked {
                message: Error::panic_text(payload),
                files: in_flight::suspects(HEARTBEAT),
            })
        })
    })
}

fn carry_out(engine: &Engine, order: &str, progress: &Progress) -> Result<Output> {
    let unreadable =
        |error| ProcessError::Crashed(format!("its task is of another release: {error}"));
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

fn report(activity: String) {
    let reading =
        Reading { files: in_flight::suspects(HEARTBEAT), slow_files: in_flight::slow(SLOW_FILE) };
    send(Message::Working { activity, reading });
}

fn send(message: Message) {
    if message.write(&mut io::stdout().lock()).is_err() {
        // The parent has died, and nobody wants the rest.
        process::exit(1);
    }
}

fn exit_with(message: Message) -> ! {
    send(message);
    process::exit(1)
}
