//! Times `regraft migrate` on large packages, beside other tools and the floor: what any migration
//! must do first. Then it times a migration of TypeScript, a second one in a server, and the broker.
//!
//! `-- --quick` leaves out the codemods, which take minutes.

mod again;
mod codemods;
mod floor;
mod monorepo;
#[path = "../support/mod.rs"]
mod support;
mod validation;

use std::env;
use std::ffi::OsStr;
use std::path::Path;
use std::process::{Command, Stdio};

use regraft_base::allocator::Mimalloc;

use self::support::{Cost, REGRAFT, Result, best_of_pairs, downloads, run};

/// As in the `regraft` binary.
#[global_allocator]
static ALLOCATOR: Mimalloc = Mimalloc;

const FLOOR_FLAG: &str = "--floor";
const AST_GREP_REWRITE: [&str; 5] =
    ["run", "--pattern", "const $A = require($B)", "--rewrite", "import $A from $B"];

fn main() -> Result<()> {
    let arguments: Vec<_> = env::args_os().collect();
    if let [_, flag, extension, dir] = &arguments[..]
        && flag == FLOOR_FLAG
    {
        return floor::run(Path::new(dir), extension);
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

    println!("\nA TypeScript monorepo");
    compare_with_floor(&monorepo::installed()?)?;
    println!();
    again::compare(&one)?;
    println!();
    validation::compare(&ten)
}

fn quiet(program: impl AsRef<OsStr>, arguments: &[&str], dir: &Path) -> Command {
    let mut command = Command::new(program);
    command
        .args(arguments)
        .arg(dir)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    command
}

/// It runs it once, which says how much there is to parse, and warms the page cache.
fn floor_of(dir: &Path, extension: &str) -> Result<Command> {
    run(Command::new(env::current_exe()?).args([FLOOR_FLAG, extension]).arg(dir))?;
    Ok(quiet(env::current_exe()?, &[FLOOR_FLAG, extension], dir))
}

fn compare_with_floor(dir: &Path) -> Result<()> {
    let [ours, floor] =
        best_of_pairs(6, [&mut quiet(REGRAFT, &["migrate"], dir), &mut floor_of(dir, "ts")?])?;
    print_row("regraft", ours, ours);
    print_row("the floor", floor, ours);
    println!("{:24}regraft takes {:.2} times the floor", "", ours.times(floor));
    Ok(())
}

/// Returns regraft's cost.
fn compare(dir: &Path, runs: usize) -> Result<Cost> {
    let regraft = |arguments| quiet(REGRAFT, arguments, dir);
    let [ours, floor, ast_grep, unconfined, one_thread] = best_of_pairs(
        runs,
        [
            &mut regraft(&["migrate"]),
            &mut floor_of(dir, "js")?,
            &mut quiet(downloads::ast_grep()?, &AST_GREP_REWRITE, dir),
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
