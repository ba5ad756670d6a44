//! Times `regraft migrate` on webpack, beside the floor: what any migration must do first.
//!
//! Both run as child processes of one build profile. `RAYON_NUM_THREADS` sets the threads of both.

mod floor;
#[path = "../support/mod.rs"]
mod support;

use std::env;
use std::path::Path;
use std::process::{Command, Stdio};

use self::support::{REGRAFT, Result, best_of, downloads, run};

/// As in the `regraft` binary.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const RUNS: usize = 15;
const FLOOR_FLAG: &str = "--floor";

fn main() -> Result<()> {
    let arguments: Vec<_> = env::args_os().collect();
    match &arguments[..] {
        [_, flag, dir] if flag == FLOOR_FLAG => floor::run(Path::new(dir)),
        _ => compare(&downloads::webpack()?),
    }
}

fn compare(dir: &Path) -> Result<()> {
    let mut floor = Command::new(env::current_exe()?);
    floor.arg(FLOOR_FLAG).arg(dir);
    let mut migrate = Command::new(REGRAFT);
    migrate.arg("migrate").arg(dir);

    // These first runs warm the page cache, and show that both sides meet the same files.
    let threads = rayon::current_num_threads();
    println!("{}, {threads} threads, best of {RUNS} runs\n", downloads::WEBPACK);
    run(&mut floor)?;
    run(migrate.stdout(Stdio::null()))?;

    floor.stdout(Stdio::null());
    migrate.stderr(Stdio::null());
    let mut unconfined = Command::new(REGRAFT);
    unconfined
        .args(["migrate", "--no-sandbox"])
        .arg(dir)
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    let [best_floor, best_migrate, best_unconfined] =
        best_of(RUNS, [&mut floor, &mut migrate, &mut unconfined])?;
    println!("confinement costs {:.1}%", (best_migrate.times(best_unconfined) - 1.0) * 100.0);
    println!("\nfloor    {best_floor}  walk, read, parse, resolve scopes");
    println!("migrate  {best_migrate}");
    println!("ratio    {:>8.2}x", best_migrate.times(best_floor));
    Ok(())
}
