//! AST refactoring for JavaScript and TypeScript that only ever produces patches.

mod cli;
#[cfg(test)]
mod fuzz;

use std::process::ExitCode;

fn main() -> ExitCode {
    cli::run()
}
