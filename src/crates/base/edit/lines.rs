//! Byte offsets as the lines and columns that people read.

use ropey::Rope;
use serde::Serialize;

/// Both count from 1, the column in characters. Only `\n` ends a line, as in git.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

impl Position {
    pub const START: Self = Self { line: 1, column: 1 };
}

pub struct Lines(Rope);

impl Lines {
    pub fn new(text: &str) -> Self {
        Self(Rope::from_str(text))
    }

    pub fn position(&self, offset: u32) -> Position {
        let character = self.0.byte_to_char((offset as usize).min(self.0.len_bytes()));
        let line = self.0.char_to_line(character);
        let column = character - self.0.line_to_char(line);
        Position { line: line as u32 + 1, column: column as u32 + 1 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_line_feeds_end_lines() {
        let text = "a\rb\u{2028}c\r\néx";
        let position = Lines::new(text).position(text.find('x').unwrap() as u32);
        assert_eq!(position, Position { line: 2, column: 2 });
    }
}
