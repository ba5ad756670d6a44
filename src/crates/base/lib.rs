//! The values that every part of regraft shares, and a read-only view of a folder of files.
//!
//! Must never know: JavaScript.

pub mod allocator;
pub mod edit;
pub mod error;
pub mod escapes;
pub mod in_flight;
pub mod memory;
pub mod nearest;
pub mod os;
pub mod patch;
pub mod progress;
pub mod real_path;
pub mod secrets;
pub mod threads;
pub mod wording;
pub mod workspace;
