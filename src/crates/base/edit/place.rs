//! A position in a file, for a message.

use std::fmt;

use super::{Position, RelPath};

#[derive(Clone, Debug)]
pub struct Place {
    pub file: RelPath,
    pub position: Position,
}

impl Place {
    pub fn start_of(file: RelPath) -> Self {
        Self { file, position: Position::START }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.position.line, self.position.column)
    }
}
