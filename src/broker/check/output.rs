//! Collects the end of what a check prints.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::process::Command;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use crate::threads::lock;

const KEPT_BYTES: usize = 6 << 10;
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
        lock(&self.end.0).clone().into()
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
