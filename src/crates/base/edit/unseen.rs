//! What an answer could not see.

use super::{Code, Finding, Level, Place, Position, RelPath};

/// Each is reported as a finding, and only where it could matter to the answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unseen {
    Unreadable,
    Unparsed,
    UnresolvedImport,
    ComputedAccess,
}

impl Unseen {
    pub const ALL: [Self; 4] =
        [Self::Unreadable, Self::Unparsed, Self::UnresolvedImport, Self::ComputedAccess];

    pub fn code(self) -> Code {
        let (name, meaning, next_step) = match self {
            Self::Unreadable => (
                "unseen-unreadable",
                "**A file or folder cannot be opened, is not a regular file, or is over 64 MiB**",
                "Make it readable and run again, or check it by hand.",
            ),
            Self::Unparsed => (
                "unseen-unparsed",
                "**A file does not parse.** A search still covers the rest of a script. Code that is nested past [a \
                 limit](limits.md) is not parsed at all",
                "Repair or simplify that code and run again, or check the file by hand.",
            ),
            Self::UnresolvedImport => (
                "unseen-import",
                "**An import does not resolve, or has a computed path**",
                "Install or configure what it names, or check it by hand.",
            ),
            Self::ComputedAccess => (
                "unseen-computed",
                "**A member or a path is computed at run time**, as in `module[key]`",
                "Check by hand what it can reach at run time.",
            ),
        };
        Code { name, level: Level::Review, meaning, next_step }
    }

    pub fn at(self, file: RelPath, position: Position, reason: impl Into<String>) -> Finding {
        self.code().at(Place { file, position }, reason)
    }
}
