//! Collects what checks print, one after the other.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read};
use std::process::Command;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};
use std::{mem, thread};

use regraft_base::threads::lock;
use regraft_host::hiding::Values;

use crate::reading;

/// Of more than this, the start is dropped. A summary comes last.
const KEPT_BYTES: usize = 4 << 20;
/// Far more than is shown, so that a secret that reaches into that is seen whole.
const LIVE_BYTES: usize = 64 << 10;
const LINE_BYTES: u64 = 64 << 10;
/// Unconfined, a process that could not be killed may hold the pipe for ever.
const LAST_OUTPUT_TAKES: Duration = Duration::from_secs(1);

/// Starts a line that ends a check's output. Its status follows.
pub const END_MARK: &str = "regraft-check-has-ended:";

type Parts = Mutex<Vec<Part>>;

pub struct Output {
    parts: Arc<Parts>,
    closed: Receiver<()>,
}

/// Lets another thread see what the running check prints.
#[derive(Default)]
pub struct Live(Mutex<Option<(Weak<Parts>, Values)>>);

impl Live {
    /// Masked. Empty between two runs.
    pub fn tail(&self) -> String {
        let Some((parts, values)) = lock(&self.0).clone() else { return String::new() };
        let bytes = parts.upgrade().and_then(|parts| Some(lock(&parts).last()?.end(LIVE_BYTES)));
        reading::tail(&reading::masked(bytes.unwrap_or_default(), &values)).to_owned()
    }
}

/// What one check has printed.
pub struct Part {
    bytes: VecDeque<u8>,
    /// `None` if it has no end mark.
    pub status: Option<u8>,
    start: Instant,
    pub time: Duration,
}

impl Output {
    /// Takes both of its streams. Drop `command` once it is spawned, as it holds the pipe open.
    /// `on_start` hears of each check but the first, of `count`.
    pub fn of(
        command: &mut Command,
        count: usize,
        on_start: impl Fn(usize) + Send + 'static,
    ) -> io::Result<Self> {
        let (printed, pipe) = io::pipe()?;
        command.stdout(pipe.try_clone()?).stderr(pipe);
        let (parts, (still_printing, closed)) =
            (Arc::new(Mutex::new(vec![Part::new()])), mpsc::channel());
        let shared = parts.clone();
        thread::spawn(move || {
            let (mut printed, mut line) = (BufReader::new(printed), Vec::new());
            while printed
                .by_ref()
                .take(LINE_BYTES)
                .read_until(b'\n', &mut line)
                .is_ok_and(|it| it > 0)
            {
                let mut parts = lock(&shared);
                let (number, last) =
                    (parts.len(), parts.last_mut().expect("there is one from the start"));
                if last.add(&mem::take(&mut line)) && number < count {
                    parts.push(Part::new());
                    on_start(number);
                }
            }
            drop(still_printing);
        });
        Ok(Self { parts, closed })
    }

    pub fn watch_through(&self, live: &Live, values: &Values) {
        *lock(&live.0) = Some((Arc::downgrade(&self.parts), values.clone()));
    }

    /// For the first check, which starts long after its sandbox.
    #[cfg(target_os = "linux")]
    pub fn start_clock(&self) {
        lock(&self.parts)[0].start = Instant::now();
    }

    /// One for each check that has started.
    pub fn finish(self) -> Vec<Part> {
        let end = Instant::now();
        let _ = self.closed.recv_timeout(LAST_OUTPUT_TAKES);
        let mut parts = mem::replace(&mut *lock(&self.parts), vec![Part::new()]);
        parts.iter_mut().filter(|it| it.status.is_none()).for_each(|it| it.time = end - it.start);
        parts
    }
}

impl Part {
    fn new() -> Self {
        Self { bytes: VecDeque::new(), status: None, start: Instant::now(), time: Duration::ZERO }
    }

    /// Returns whether that has ended it.
    fn add(&mut self, line: &[u8]) -> bool {
        let status = line.strip_prefix(END_MARK.as_bytes());
        match status.and_then(|it| str::from_utf8(it).ok()?.trim_end().parse().ok()) {
            Some(status) => {
                // The mark comes with a line end of its own.
                self.bytes.pop_back();
                (self.status, self.time) = (Some(status), self.start.elapsed());
            }
            None => {
                self.bytes.extend(line);
                self.bytes.drain(..self.bytes.len().saturating_sub(KEPT_BYTES));
            }
        }
        self.status.is_some()
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.end(KEPT_BYTES - 1)
    }

    fn end(&self, length: usize) -> Vec<u8> {
        let mut bytes: Vec<_> =
            self.bytes.range(self.bytes.len().saturating_sub(length)..).copied().collect();
        // Half a secret matches no rule, and masking can bring the start close to the end.
        if bytes.len() == length {
            let half = length / 2;
            bytes.drain(..bytes[..half].iter().position(|byte| *byte == b'\n').unwrap_or(half));
        }
        bytes
    }
}
