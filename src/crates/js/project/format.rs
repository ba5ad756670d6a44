//! Whether Node takes a file for CommonJS or for an ES module.
//!
//! ```text
//! a.cjs, a.cts    CommonJS
//! a.mjs, a.mts    an ES module
//! a.js, a.ts      an ES module if the nearest package.json has "type": "module"
//! ```

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Format {
    #[default]
    CommonJs,
    Module,
}

impl Format {
    /// The format that an extension gives a file, whatever `package.json` says.
    pub fn fixed_by(extension: &str) -> Option<Self> {
        match extension {
            "cjs" | "cts" => Some(Self::CommonJs),
            "mjs" | "mts" => Some(Self::Module),
            _ => None,
        }
    }

    /// `of_scope` gives the format of the nearest `package.json`.
    pub(crate) fn of_file(extension: &str, of_scope: impl FnOnce() -> Self) -> Self {
        Self::fixed_by(extension).unwrap_or_else(of_scope)
    }
}
