//! The records in what a command has printed, for a caller that has the text at hand.

use std::ops::Range;

use crate::record::{FAILURE, Severity, around};

/// The record that holds the byte `at`, such as a failed test with its stack. It starts no earlier
/// than `floor`, which starts a line.
pub fn record_around(text: &str, at: usize, floor: usize) -> Range<usize> {
    around(text.as_bytes(), at, floor)
}

/// The records that tell of a failure, in their order.
pub fn failures(text: &str) -> Vec<&str> {
    let (lower, mut found, mut read) = (text.to_ascii_lowercase(), Vec::new(), 0);
    while let Some(mark) = FAILURE.find_at(lower.as_bytes(), read) {
        let record = record_around(text, mark.start(), read);
        read = record.end;
        if Severity::of(text[record.clone()].as_bytes(), lower[record.clone()].as_bytes())
            >= Severity::Error
        {
            found.push(&text[record]);
        }
    }
    found
}
