//! Runs the engine off the transport's thread.

use std::sync::Arc;

use tokio::sync::Mutex;

use crate::error::{Error, Result};

/// One run at a time, in order of arrival: each uses every core, and holds a whole project.
#[derive(Debug, Default)]
pub struct Runner {
    turn: Arc<Mutex<()>>,
}

impl Runner {
    /// A panic in `work` becomes an error.
    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let turn = self.turn.clone().lock_owned().await;
        let task = tokio::task::spawn_blocking(move || {
            // Held by the work itself, which outlives a caller that hangs up.
            let _turn = turn;
            work()
        });
        task.await.map_err(|error| match error.try_into_panic() {
            Ok(payload) => Error::from_panic(payload),
            Err(cancelled) => Error::Transport(cancelled.to_string()),
        })?
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    #[tokio::test]
    async fn a_panic_fails_its_own_run_only() {
        let runner = Runner::default();
        let error = runner.run::<()>(|| panic!("boom {}", 1)).await.unwrap_err();
        assert_eq!(error.to_string(), "the engine crashed: boom 1");
        assert_eq!(runner.run(|| Ok(7)).await.unwrap(), 7);
    }

    #[tokio::test]
    async fn an_abandoned_run_keeps_its_turn() {
        let runner = Runner::default();
        let (started, has_started) = tokio::sync::oneshot::channel();
        let (finish, may_finish) = mpsc::channel();
        let work = move || {
            started.send(()).unwrap();
            may_finish.recv().unwrap();
            Ok(())
        };
        tokio::select! {
            _ = runner.run(work) => panic!("the work ended early"),
            _ = has_started => {}
        }
        assert!(runner.turn.try_lock().is_err());
        finish.send(()).unwrap();
        assert_eq!(runner.run(|| Ok(7)).await.unwrap(), 7);
    }
}
