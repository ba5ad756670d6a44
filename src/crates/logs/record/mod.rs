//! What a log is made of: lines, the records that they form, and a record's time and severity.
//!
//! Must never know: files, the query.

mod bounds;
pub mod json;
mod line;
mod severity;
mod time;

pub use self::bounds::{around, first_sure_start, names_exception};
pub use self::line::{Line, line_end, line_start, lines};
pub use self::severity::{FAILURE, Severity};
pub use self::time::{DAY, Time};
