//! Runs and measures commands.

// Each benchmark compiles its own copy, and uses a part of it.
#![allow(dead_code)]

pub mod downloads;
pub mod server;

use std::error::Error;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};
use std::{fmt, io, mem};

pub type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

pub const REGRAFT: &str = env!("CARGO_BIN_EXE_regraft");

#[derive(Clone, Copy, Debug)]
pub struct Cost {
    pub time: Duration,
    /// The peak resident memory of its largest process.
    pub megabytes: f64,
}

impl Cost {
    pub fn times(self, other: Self) -> f64 {
        self.time.div_duration_f64(other.time)
    }
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:>8.3} s {:>7.0} MB", self.time.as_secs_f64(), self.megabytes)
    }
}

/// The best time of each, and its highest peak. They run in turns, so that other load on the machine
/// falls on all alike.
pub fn best_of<const N: usize>(runs: usize, commands: [&mut Command; N]) -> Result<[Cost; N]> {
    in_turns(runs, 1, commands)
}

/// Likewise, with two runs in each turn. In a virtual machine, fresh memory costs more or less
/// depending on what ran just before, and so each command also follows itself.
pub fn best_of_pairs<const N: usize>(
    runs: usize,
    commands: [&mut Command; N],
) -> Result<[Cost; N]> {
    in_turns(runs / 2, 2, commands)
}

fn in_turns<const N: usize>(
    turns: usize,
    runs: usize,
    commands: [&mut Command; N],
) -> Result<[Cost; N]> {
    let mut best = [Cost { time: Duration::MAX, megabytes: 0.0 }; N];
    for index in (0..turns * N * runs).map(|run| run / runs % N) {
        let (status, cost) = measure(commands[index])?;
        require_success(commands[index], status)?;
        let Cost { time, megabytes } = best[index];
        best[index] = Cost { time: time.min(cost.time), megabytes: megabytes.max(cost.megabytes) };
    }
    Ok(best)
}

pub fn measure(command: &mut Command) -> Result<(ExitStatus, Cost)> {
    let start = Instant::now();
    let pid = command.spawn().map_err(|error| format!("cannot run {command:?}: {error}"))?.id();
    // SAFETY: `rusage` is plain numbers, and both pointers outlive the call.
    let (status, usage) = unsafe {
        let (mut status, mut usage) = (0, mem::zeroed::<libc::rusage>());
        if libc::wait4(pid.cast_signed(), &mut status, 0, &mut usage) < 0 {
            return Err(io::Error::last_os_error().into());
        }
        (status, usage)
    };
    let unit = if cfg!(target_vendor = "apple") { 1.0 } else { 1024.0 };
    let cost = Cost { time: start.elapsed(), megabytes: usage.ru_maxrss as f64 * unit / 1e6 };
    Ok((ExitStatus::from_raw(status), cost))
}

pub fn run(command: &mut Command) -> Result<()> {
    let (status, _) = measure(command)?;
    require_success(command, status)
}

fn require_success(command: &Command, status: ExitStatus) -> Result<()> {
    if status.success() { Ok(()) } else { Err(format!("{command:?} ended with {status}").into()) }
}
