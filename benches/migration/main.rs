//! Times `regraft migrate` on large packages, beside other tools and the floor: what any migration
//! must do first.
//!
//! `-- --quick` leaves out the codemods, which take minutes.

mod codemods;
mod floor;
#[path = "../support/mod.rs"]
mod support;

use std::env;
use std::ffi::OsStr;
use std::path::Path;
use std::process::{Command, Stdio};

use self::support::{Cost, REGRAFT, Result, best_of_pairs, downloads, run};

/// As in the `regraft` binary.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const FLOOR_FLAG: &str = "--floor";
const AST_GREP_REWRITE: [&str; 5] =
    ["run", "--pattern", "const $A = require($B)", "--rewrite", "import $A from $B"];

fn main() -> Result<()> {
    let arguments: Vec<_> = env::args_os().collect();
    if let [_, flag, dir] = &arguments[..]
        && flag == FLOOR_FLAG
    {
        return floor::run(Path::new(dir));
    }
    let (one, ten) = (downloads::large_packages()?, downloads::ten_copies_of_large_packages()?);
    println!(
        "{}, on {} threads\n",
        downloads::LARGE_PACKAGES.join(", "),
        rayon::current_num_threads()
    );
    let once = compare(&one, 30)?;
    if !arguments.iter().any(|it| it == "--quick") {
        for codemod in codemods::ALL {
            match codemod.run(&one)? {
                (cost, true) => print_row(codemod.name, cost, once),
                (cost, false) => println!("{:24}{cost}  stopped with an error", codemod.name),
            }
        }
    }
    println!("\nTen copies");
    let tenfold = compare(&ten, 2)?;
    println!("\nTen times the files take {:.1} times as long.", tenfold.times(once));
    Ok(())
}

/// Returns regraft's cost.
fn compare(dir: &Path, runs: usize) -> Result<Cost> {
    // This warms the page cache too.
    run(Command::new(env::current_exe()?).arg(FLOOR_FLAG).arg(dir))?;
    let quiet = |program: &OsStr, arguments: &[&str]| {
        let mut command = Command::new(program);
        command
            .args(arguments)
            .arg(dir)
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        command
    };
    let regraft = |arguments| quiet(REGRAFT.as_ref(), arguments);
    let [ours, floor, ast_grep, unconfined, one_thread] = best_of_pairs(
        runs,
        [
            &mut regraft(&["migrate"]),
            &mut quiet(env::current_exe()?.as_ref(), &[FLOOR_FLAG]),
            &mut quiet(downloads::ast_grep()?.as_ref(), &AST_GREP_REWRITE),
            &mut regraft(&["migrate", "--no-sandbox"]),
            regraft(&["migrate"]).env("RAYON_NUM_THREADS", "1"),
        ],
    )?;
    println!(
        "{:24}{:>10} {:>10}  times regraft's",
        format!("Best of {runs} runs"),
        "time",
        "memory"
    );
    print_row("regraft", ours, ours);
    print_row("  unconfined", unconfined, ours);
    print_row("  on one thread", one_thread, ours);
    print_row("the floor", floor, ours);
    print_row("ast-grep, one pattern", ast_grep, ours);
    println!("{:24}regraft takes {:.2} times the floor", "", ours.times(floor));
    Ok(ours)
}

fn print_row(name: &str, cost: Cost, ours: Cost) {
    println!("{name:24}{cost} {:>8.2}", cost.times(ours));
}
