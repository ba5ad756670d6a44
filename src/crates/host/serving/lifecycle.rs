//! Runs a transport until it ends or a signal stops it.

use std::io;
use std::time::Duration;

use regraft_base::error::Result;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::oneshot;

use super::ServingError;

/// How long calls in flight get to finish. Docker kills after ten seconds.
const GRACE: Duration = Duration::from_secs(8);

pub struct Stop(oneshot::Receiver<()>);

impl Stop {
    pub async fn requested(self) {
        // A dropped sender means the same.
        let _ = self.0.await;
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
        let mut interrupt = signal(SignalKind::interrupt())?;
        let mut terminate = signal(SignalKind::terminate())?;
        let mut next_signal = async || {
            tokio::select! {
                _ = interrupt.recv() => {}
                _ = terminate.recv() => {}
            }
        };
        let (request_stop, stop) = oneshot::channel();
        let deadline = async {
            next_signal().await;
            tracing::info!("shutting down");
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
