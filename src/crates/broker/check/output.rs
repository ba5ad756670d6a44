//! Collects the end of what a check prints.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::process::Command;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use regraft_base::threads::lock;

/// Far more than is shown, so that a secret that reaches into that is seen whole.
const KEPT_BYTES: usize = 256 << 10;
/// Unconfined, a process that could not be killed may hold the pipe for ever.
const LAST_OUTPUT_TAKES: Duration = Duration::from_secs(1);

pub struct Output {
    end: End,
    closed: Receiver<()>,
}

#[derive(Clone, Default)]
struct End(Arc<Mutex<VecDeque<u8>>>);

impl Output {
    /// Takes both of its streams. Drop `command` once it is spawned, as it holds the pipe open.
    pub fn of(command: &mut Command) -> io::Result<Self> {
        let (mut printed, pipe) = io::pipe()?;
        command.stdout(pipe.try_clone()?).stderr(pipe);
        let (end, (still_printing, closed)) = (End::default(), mpsc::channel());
        let mut writer = end.clone();
        thread::spawn(move || (io::copy(&mut printed, &mut writer), drop(still_printing)));
        Ok(Self { end, closed })
    }

    pub fn finish(self) -> Vec<u8> {
        let _ = self.closed.recv_timeout(LAST_OUTPUT_TAKES);
        let mut bytes = Vec::from(lock(&self.end.0).clone());
        // Half a secret matches no rule, and masking can bring the start close to the end.
        if bytes.len() == KEPT_BYTES {
            bytes
                .drain(..memchr::memchr(b'\n', &bytes[..KEPT_BYTES / 2]).unwrap_or(KEPT_BYTES / 2));
        }
        bytes
    }
}

impl Write for End {
    fn write(&mut self, more: &[u8]) -> io::Result<usize> {
        let mut bytes = lock(&self.0);
        bytes.extend(more);
        let excess = bytes.len().saturating_sub(KEPT_BYTES);
        bytes.drain(..excess);
        Ok(more.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
