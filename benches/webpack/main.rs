//! Times `regraft migrate` on webpack, beside the floor: what any migration must do first.
//!
//! Both run as child processes of one build profile. `RAYON_NUM_THREADS` sets the threads of both.

mod floor;
mod subject;

use std::env;
use std::error::Error;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

/// As in the `regraft` binary.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const RUNS: usize = 15;
const FLOOR_FLAG: &str = "--floor";

fn main() -> Result<()> {
    let arguments: Vec<_> = env::args_os().collect();
    match &arguments[..] {
        [_, flag, dir] if flag == FLOOR_FLAG => floor::run(Path::new(dir)),
        _ => compare(&subject::download()?),
    }
}

fn compare(dir: &Path) -> Result<()> {
    let mut floor = Command::new(env::current_exe()?);
    floor.arg(FLOOR_FLAG).arg(dir);
    let mut migrate = Command::new(env!("CARGO_BIN_EXE_regraft"));
    migrate.arg("migrate").arg(dir);

    // These first runs warm the page cache, and show that both sides meet the same files.
    let threads = rayon::current_num_threads();
    println!("{}, {threads} threads, best of {RUNS} runs\n", subject::PACKAGE);
    time(&mut floor)?;
    time(migrate.stdout(Stdio::null()))?;

    floor.stdout(Stdio::null());
    migrate.stderr(Stdio::null());
    let (mut best_floor, mut best_migrate) = (Duration::MAX, Duration::MAX);
    // In turns, so that other load on the machine falls on both alike.
    for _ in 0..RUNS {
        best_floor = best_floor.min(time(&mut floor)?);
        best_migrate = best_migrate.min(time(&mut migrate)?);
    }
    println!("\nfloor    {best_floor:>9.1?}  walk, read, parse, resolve scopes");
    println!("migrate  {best_migrate:>9.1?}");
    println!("ratio    {:>8.2}x", best_migrate.div_duration_f64(best_floor));
    Ok(())
}

fn time(command: &mut Command) -> Result<Duration> {
    let start = Instant::now();
    run(command)?;
    Ok(start.elapsed())
}

fn run(command: &mut Command) -> Result<()> {
    let status = command.status().map_err(|error| format!("cannot run {command:?}: {error}"))?;
    if status.success() { Ok(()) } else { Err(format!("{command:?} ended with {status}").into()) }
}
