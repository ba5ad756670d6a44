//! The values that every refactoring returns.
//!
//! Must never know: syntax, the disk.

mod change_set;
mod compose;
mod finding;
mod folding;
mod lines;
mod narrowing;
mod path;
mod place;
#[cfg(test)]
mod samples;
mod text_edit;
mod unseen;

pub use self::narrowing::{Leeway, Narrowing};
pub use change_set::{ChangeSet, Clash, FileChange};
pub use finding::{Code, Finding, Level};
pub use folding::{as_any_system_reads, fold_case};
pub use lines::{Lines, Position};
pub use path::RelPath;
pub use place::Place;
pub use text_edit::{Range, TextEdit, TextEditBuilder};
pub use unseen::Unseen;
