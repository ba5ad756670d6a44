//! What a refactoring wants its reader to know.

use serde::{Deserialize, Serialize};

use super::{Position, RelPath};

/// Ordered by how much of the reader's attention it needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// A judgement call, or something outside the patch that needs a look.
    Review,
    /// Code that was left working in its old form.
    Left,
    /// For the record; nothing to do.
    Note,
}

/// Paths and positions are those of the tree before the change.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Finding {
    pub level: Level,
    pub file: RelPath,
    #[serde(flatten)]
    pub position: Position,
    /// Stable across releases.
    pub code: &'static str,
    pub reason: String,
    pub next_step: &'static str,
}
