//! The patch format: a one-line header above a git diff.
//!
//! Must never know: syntax, git (the program, or any repository's state).

mod diff;
mod header;
mod hunks;
mod id;
mod quote;
#[cfg(test)]
mod tests;

pub use diff::{Diff, FileStat};
pub use header::Header;
pub use id::PatchId;
