//! What a log is made of: lines, the records that they form, and a record's time and severity.
//!
//! Must never know: files, the query.

mod bounds;
pub mod json;
mod line;
mod severity;
mod stamp;
mod time;

pub use self::bounds::{around, first_sure_start, may_end_in_a_crash, names_exception};
pub use self::line::{Line, line_end, line_start, lines};
pub use self::severity::{FAILURE, Severity, opens_with_level};
pub use self::time::{LOCAL_ZONE, Time};
