//! Runs a transport until it ends or a signal stops it.

use std::time::Duration;
use std::{io, thread};

use regraft_base::error::Result;
use tokio::sync::{Notify, oneshot};

use super::ServingError;

/// How long calls in flight get to finish. Docker kills after ten seconds.
const GRACE: Duration = Duration::from_secs(8);

static STOP: Notify = Notify::const_new();

/// Has the same effect on [`run`] as a first signal.
pub fn request_stop() {
    STOP.notify_one();
}

/// For a child, whose parent holds the other end. That closes also if the parent is killed.
pub fn stop_when_stdin_closes() {
    thread::spawn(|| {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        request_stop();
    });
}

pub struct Stop(oneshot::Receiver<()>);

impl Stop {
    pub async fn requested(self) {
        // A dropped sender means the same.
        let _ = self.0.await;
        tracing::info!("shutting down");
    }
}

/// Returns once a stop is requested, or `is_over` says so.
pub async fn until(stop: Stop, look_every: Duration, mut is_over: impl FnMut() -> bool) {
    let looking = async {
        while !is_over() {
            tokio::time::sleep(look_every).await;
        }
    };
    tokio::select! {
        () = stop.requested() => {}
        () = looking => {}
    }
}

/// The first SIGINT or SIGTERM asks `transport` to stop, and a second does not wait for it.
pub fn run(
    on_ready: impl FnOnce(),
    transport: impl AsyncFnOnce(Stop) -> io::Result<()>,
) -> Result<()> {
    let fail = |error: io::Error| ServingError::Transport(error.to_string());
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(fail)?;
    let result = runtime.block_on(async {
        #[cfg(unix)]
        let (mut interrupt, mut terminate) = {
            use tokio::signal::unix::{SignalKind, signal};
            (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?)
        };
        #[cfg(windows)]
        let (mut interrupt, mut terminate) =
            (tokio::signal::windows::ctrl_c()?, tokio::signal::windows::ctrl_break()?);
        let mut next_signal = async || {
            tokio::select! {
                _ = interrupt.recv() => {}
                _ = terminate.recv() => {}
            }
        };
        let (request_stop, stop) = oneshot::channel();
        let deadline = async {
            tokio::select! {
            () = next_signal() => {}
            () = STOP.notified() => {}
            }
            let _ = request_stop.send(());
            let _ = tokio::time::timeout(GRACE, next_signal()).await;
        };
        on_ready();
        tokio::select! {
            result = transport(Stop(stop)) => result,
            () = deadline => Ok(()),
        }
    });
    // Neither a read of stdin nor an abandoned engine run can be interrupted.
    runtime.shutdown_background();
    Ok(result.map_err(fail)?)
}
