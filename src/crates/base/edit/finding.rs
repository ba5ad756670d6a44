//! What a refactoring wants its reader to know.

use serde::{Deserialize, Serialize};

use super::{Place, Position, RelPath};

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

/// A kind of finding. It is a constant of the code that reports it, and `docs/findings.md` is
/// generated from all of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Code {
    /// Stable across releases.
    pub name: &'static str,
    pub level: Level,
    /// Its row in the manual, as Markdown. Bold marks what may not work until someone acts.
    pub meaning: &'static str,
    pub next_step: &'static str,
}

impl Code {
    pub fn at(self, Place { file, position }: Place, reason: impl Into<String>) -> Finding {
        let Self { name: code, level, next_step, .. } = self;
        Finding { level, file, position, code, reason: reason.into(), next_step }
    }
}

/// Paths and positions are those of the tree before the change.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Finding {
    pub level: Level,
    pub file: RelPath,
    #[serde(flatten)]
    pub position: Position,
    /// The name of its [`Code`].
    pub code: &'static str,
    pub reason: String,
    pub next_step: &'static str,
}
