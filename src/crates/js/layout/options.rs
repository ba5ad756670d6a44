//! The settings of a formatter, and the ways in which formatters differ.

use crate::project::Version;
use crate::syntax::Style;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    pub dialect: Dialect,
    pub width: usize,
    /// The columns of one level of indentation.
    pub tab_width: usize,
    pub uses_tabs: bool,
    pub newline: &'static str,
    /// `None` leaves each string as it is.
    pub quote: Option<char>,
    pub semicolons: bool,
    pub trailing_commas: TrailingCommas,
    /// `{ a }` and not `{a}`.
    pub brace_spaces: bool,
    /// `(a) => a` and not `a => a`.
    pub arrow_parens: bool,
    pub wrapping: Wrapping,
    /// No formatter breaks `import { a } from`, though a limit on lines may call for that.
    pub breaks_lone_names: bool,
    /// A value never goes on the line after its key.
    pub is_json: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Prettier(Version),
    Biome(Version),
}

impl Dialect {
    /// For a project that names no release, as with `npx prettier`.
    pub const LATEST_PRETTIER: Self = Self::Prettier((3, u32::MAX));
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TrailingCommas {
    None,
    /// Not after arguments and parameters.
    Es5,
    All,
}

/// When a literal that would fit on a line gets a line for each entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wrapping {
    Never,
    /// An object does if its first key is on a new line.
    AsWritten,
    /// Arrays too.
    Always,
}

impl Options {
    /// What the formatter does with no configuration.
    pub fn defaults(dialect: Dialect) -> Self {
        let is_old = matches!(dialect, Dialect::Prettier(version) if version < (3, 0));
        Self {
            dialect,
            width: 80,
            tab_width: 2,
            uses_tabs: matches!(dialect, Dialect::Biome(_)),
            newline: "\n",
            quote: Some('"'),
            semicolons: true,
            trailing_commas: if is_old { TrailingCommas::Es5 } else { TrailingCommas::All },
            brace_spaces: true,
            arrow_parens: true,
            wrapping: Wrapping::AsWritten,
            breaks_lone_names: false,
            is_json: false,
        }
    }

    pub fn for_json(self) -> Self {
        let trailing_commas = TrailingCommas::None;
        Self { quote: None, semicolons: false, trailing_commas, is_json: true, ..self }
    }

    /// One level of indentation, if it is one that a [`Style`] can have.
    pub fn indent(&self) -> Option<&'static str> {
        if self.uses_tabs { Some("\t") } else { Style::spaces(self.tab_width) }
    }

    pub(super) fn is_prettier_before(&self, release: Version) -> bool {
        matches!(self.dialect, Dialect::Prettier(version) if version < release)
    }

    pub fn is_biome(&self) -> bool {
        matches!(self.dialect, Dialect::Biome(_))
    }
}

impl TrailingCommas {
    /// Both formatters have the same words for them.
    pub fn named(name: Option<&str>) -> Self {
        match name {
            Some("none") => Self::None,
            Some("es5") => Self::Es5,
            _ => Self::All,
        }
    }
}
