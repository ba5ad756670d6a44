//! The patch format: a one-line header above a git diff.
//!
//! Must never know: syntax, git (the program, or any repository's state).

mod diff;
mod file;
mod header;
mod hunks;
mod id;
mod names;
mod parse;
mod quote;
#[cfg(test)]
mod tests;

pub use diff::{Diff, FileStat};
pub use file::{FilePatch, Mismatch, Mode, blob_hash};
pub use header::{Header, ReceivedFinding, ReceivedHeader, ResultPlace, Step};
pub use hunks::{CONTEXT_LINES, count_lines, line_map, print as print_hunks};
pub use id::{PatchId, is_id};
pub use parse::{Malformed, Patch, Problem};
