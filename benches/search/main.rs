//! Times `regraft search` beside the ast-grep CLI on webpack, with both printing every match.

#[path = "../support/mod.rs"]
mod support;

use std::process::{Command, Stdio};
use std::time::Duration;

use self::support::{REGRAFT, Result, best_of, downloads};

const RUNS: usize = 5;
const PATTERNS: &str = include_str!("../../testdata/search-patterns.txt");
/// The files that regraft searches.
const GLOBS: [&str; 3] = ["*.js", "*.ts", "!node_modules"];

fn main() -> Result<()> {
    let (dir, ast_grep) = (downloads::webpack()?, downloads::ast_grep()?);
    println!("{}, {}, best of {RUNS} runs\n", downloads::WEBPACK, downloads::AST_GREP);
    println!("{:>10} {:>10}  ratio  pattern", "regraft", "ast-grep");
    let mut totals = [Duration::ZERO; 2];
    for pattern in PATTERNS.lines() {
        let (mut ours, mut theirs) = (Command::new(REGRAFT), Command::new(&ast_grep));
        ours.args(["search", pattern]);
        theirs.args(["run", "--pattern", pattern, "."]);
        theirs.args(GLOBS.iter().flat_map(|glob| ["--globs", glob]));
        for command in [&mut ours, &mut theirs] {
            command.current_dir(&dir).stdin(Stdio::null());
            command.stdout(Stdio::null()).stderr(Stdio::null());
        }
        let times = best_of(RUNS, [&mut ours, &mut theirs])?.map(|cost| cost.time);
        print_row(times, pattern);
        totals = [totals[0] + times[0], totals[1] + times[1]];
    }
    print_row(totals, "all");
    Ok(())
}

fn print_row([ours, theirs]: [Duration; 2], label: &str) {
    let [ours_ms, theirs_ms] = [ours, theirs].map(|time| time.as_millis());
    println!("{ours_ms:>7} ms {theirs_ms:>7} ms  {:.2}x  {label}", ours.div_duration_f64(theirs));
}
