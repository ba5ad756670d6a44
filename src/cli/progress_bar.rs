//! Shows how far a run has come, once it has taken long enough for anyone to wonder.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use regraft_base::error::{Error, ProcessError, Result};
use regraft_base::progress::{Progress, Snapshot};

const SHOW_AFTER: Duration = Duration::from_millis(500);
const REDRAW_EVERY: Duration = Duration::from_millis(80);

/// Runs `work` on its own thread. A panic in it becomes an error.
pub fn watch<T: Send>(work: impl FnOnce(&Progress) -> Result<T> + Send) -> Result<T> {
    let progress = &Progress::default();
    let (running, ended) = mpsc::channel();
    thread::scope(|scope| {
        let worker = thread::Builder::new().spawn_scoped(scope, move || {
            // Dropped however the work ends, which wakes the display.
            let _running = running;
            work(progress)
        });
        let worker = worker.map_err(|error| ProcessError::Threads(error.to_string()))?;
        display(progress, &ended);
        worker.join().map_err(Error::from_panic)?
    })
}

fn display(progress: &Progress, ended: &Receiver<()>) {
    let runs_after = |wait| ended.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
    if !runs_after(SHOW_AFTER) {
        return;
    }
    // Draws nothing unless stderr is a terminal.
    let bar = ProgressBar::no_length();
    while runs_after(REDRAW_EVERY) {
        let Snapshot { stage, done, total } = progress.snapshot();
        bar.set_style(style(total));
        bar.set_message(stage);
        bar.update(|state| {
            state.set_len(total as u64);
            state.set_pos(done as u64);
        });
    }
    bar.finish_and_clear();
}

/// A stage that does not know its size has a total of 0.
fn style(total: usize) -> ProgressStyle {
    let template =
        if total == 0 { "{spinner} {msg}" } else { "{spinner} {msg} {bar:30} {pos}/{len}" };
    ProgressStyle::with_template(template).expect("the templates are valid")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_run_is_displayed_and_returns_its_value() {
        let result = watch(|progress| {
            thread::sleep(SHOW_AFTER + 2 * REDRAW_EVERY);
            progress.begin("counting", 2);
            thread::sleep(2 * REDRAW_EVERY);
            Ok(7)
        });
        assert_eq!(result.unwrap(), 7);
    }

    #[test]
    fn a_panic_becomes_an_error() {
        let error = watch::<()>(|_| panic!("boom")).unwrap_err();
        assert_eq!(error.to_string(), "the engine crashed: boom");
    }
}
