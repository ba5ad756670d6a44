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
    pub others: Vec<Other>,
}

impl Group {
    fn add(&mut self, tally: Tally, example: &[u8], others: Vec<Other>) {
        self.tally.add(tally);
        let first = std::iter::once_with(|| Other::new(tally.first, example));
        self.others.extend(first.chain(others).take(Other::MAX - self.others.len()));
    }
}

/// The start of one of the next few records in a group, to show how they differ.
#[derive(Debug)]
pub struct Other {
    pub place: Place,
    pub start: String,
}

impl Other {
    pub const MAX: usize = 8;
    pub const MAX_BYTES: usize = 400;

    pub fn new(place: Place, record: &[u8]) -> Self {
        let start = &record[..record.len().min(Self::MAX_BYTES)];
        let is_word_end = |byte: &u8| byte.is_ascii_whitespace() || *byte == b',';
        let whole_words = match start.iter().rposition(is_word_end) {
            Some(end) if start.len() < record.len() => &start[..end],
            _ => start,
        };
        Self { place, start: String::from_utf8_lossy(whole_words).into() }
    }
}
