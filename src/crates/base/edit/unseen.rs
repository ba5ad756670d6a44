//! What an answer could not see.

use super::{Finding, Level, Position, RelPath};

/// Each is reported as a finding, and only where it could matter to the answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unseen {
    Unreadable,
    Unparsed,
    Component,
    UnresolvedImport,
    ComputedAccess,
}

impl Unseen {
    pub const ALL: [Self; 5] = [
        Self::Unreadable,
        Self::Unparsed,
        Self::Component,
        Self::UnresolvedImport,
        Self::ComputedAccess,
    ];

    /// Whether the file holds scripts inside markup, which regraft does not read.
    pub fn is_component(path: &RelPath) -> bool {
        matches!(path.extension(), "vue" | "svelte" | "astro")
    }

    pub fn code(self) -> &'static str {
        match self {
            Self::Unreadable => "unseen-unreadable",
            Self::Unparsed => "unseen-unparsed",
            Self::Component => "unseen-component",
            Self::UnresolvedImport => "unseen-import",
            Self::ComputedAccess => "unseen-computed",
        }
    }

    pub fn at(self, file: RelPath, position: Position, reason: impl Into<String>) -> Finding {
        let next_step = match self {
            Self::Unreadable => "Make it readable and run again, or check it by hand.",
            Self::Unparsed => {
                "Repair or simplify that code and run again, or check the file by hand."
            }
            Self::Component => "Read the file, and edit it by hand if it is affected.",
            Self::UnresolvedImport => "Install or configure what it names, or check it by hand.",
            Self::ComputedAccess => "Check by hand what it can reach at run time.",
        };
        let (level, code, reason) = (Level::Review, self.code(), reason.into());
        Finding { level, file, position, code, reason, next_step }
    }
}
