//! Words an answer, in a fixed number of bytes.
//!
//! Must never know: how a front end spells a call.

mod around;
mod data;
mod differences;
mod example;
mod frames;
mod groups;

use serde::{Deserialize, Serialize};

pub use self::around::lines_around;
pub use self::data::data;
pub use self::frames::Frames;
pub use self::groups::groups;

/// With a front end's last line, an answer has at most 2,048 bytes.
pub const MAX_TEXT_BYTES: usize = 2048 - More::MAX_LINE_BYTES;

/// Part of the job store's format.
#[derive(Debug, Deserialize, Serialize)]
pub struct Answer {
    /// Whole lines, fit to print. Those from a log are indented or numbered.
    pub text: String,
    pub has_match: bool,
    pub more: Option<More>,
    /// The same for a program, with no limit on its size.
    #[serde(skip)]
    pub data: Option<serde_json::Value>,
}

#[derive(Debug, Deserialize, Serialize)]
pub struct More {
    /// As in "3 more groups".
    pub left_out: String,
    pub cursor: String,
}

impl More {
    const MAX_LINE_BYTES: usize = 230;

    /// The answer's last line, with the first of `ways` to go on that fits it.
    pub fn line(&self, ways: &[String]) -> String {
        let mut lines =
            ways.iter().map(|way| format!("Left out: {}. Next: {way}\n", self.left_out));
        lines.find(|line| line.len() <= Self::MAX_LINE_BYTES).unwrap_or_default()
    }
}
