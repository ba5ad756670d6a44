//! Runs and times commands.

// Each benchmark compiles its own copy, and uses a part of it.
#![allow(dead_code)]

pub mod downloads;

use std::error::Error;
use std::process::Command;
use std::time::{Duration, Instant};

pub type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

pub const REGRAFT: &str = env!("CARGO_BIN_EXE_regraft");

/// The best time of each. They run in turns, so that other load on the machine falls on all alike.
pub fn best_of<const N: usize>(
    runs: usize,
    mut commands: [&mut Command; N],
) -> Result<[Duration; N]> {
    let mut best = [Duration::MAX; N];
    for _ in 0..runs {
        for (best, command) in best.iter_mut().zip(&mut commands) {
            *best = time(command)?.min(*best);
        }
    }
    Ok(best)
}

fn time(command: &mut Command) -> Result<Duration> {
    let start = Instant::now();
    run(command)?;
    Ok(start.elapsed())
}

pub fn run(command: &mut Command) -> Result<()> {
    let status = command.status().map_err(|error| format!("cannot run {command:?}: {error}"))?;
    if status.success() { Ok(()) } else { Err(format!("{command:?} ended with {status}").into()) }
}
