//! Records that say the same thing, and which of those matter most.
//!
//! Must never know: files, how an answer is worded.

mod rank;
mod table;
pub mod template;

pub use self::rank::rank;
pub use self::table::Table;
use super::query::Matched;
use super::record::{Severity, Time};

/// Records that differ in this are never grouped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Kind {
    pub severity: Severity,
    pub matched: Matched,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub file: u32,
    pub line: u64,
    pub time: Option<Time>,
}

#[derive(Clone, Copy, Debug)]
pub struct Tally {
    pub count: u64,
    pub first: Place,
    pub last: Place,
}

impl Tally {
    fn add(&mut self, other: Self) {
        *self = Self {
            count: self.count + other.count,
            first: self.first.min(other.first),
            last: self.last.max(other.last),
        };
    }
}

#[derive(Debug)]
pub struct Group {
    pub kind: Kind,
    pub tally: Tally,
    /// The first record.
    pub example: String,
}
