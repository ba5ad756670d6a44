//! Finds log files, and turns them into blocks of UTF-8.
//!
//! Must never know: the query.

mod blocks;
mod decode;
mod listing;
mod names;
mod plain;
mod sources;
mod unescape;
mod utf16;

pub use self::blocks::{Block, Blocks};
pub use self::listing::{LogFile, Logs, Skipped};
pub use self::sources::{Scope, Sources};
