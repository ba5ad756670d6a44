//! Tells the changes in a diff that repeat one shape from those that have to be read.
//!
//! ```diff
//! -const fs = require('fs');     `const X = require(P)` became `import X from P`
//! +import fs from 'fs';
//! +import vm from 'vm';          nothing: no removed line accounts for it
//! ```
//!
//! Whatever varies in an added line is what a removed line had, so a shape's title says all that is
//! new in its lines. Both sides are parsed, to be sure that a line is the code that it looks like.

mod anatomy;
mod edits;
mod exports;
mod imports;
mod modules;
mod rows;
#[cfg(test)]
mod tests;
mod tokens;

use serde::{Deserialize, Serialize};

pub use self::modules::Modules;
use self::rows::Rows;
use crate::syntax::Language;

/// One time that a shape occurs.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Occurrence {
    pub title: String,
    /// Among the added and removed lines, counted in their order from 0.
    pub lines: Vec<usize>,
    /// It only adds lines to an occurrence that is counted already.
    pub is_sequel: bool,
}

/// Whether a specifier of the old text and one of the new lead to the same module.
pub type IsSameModule<'a> = &'a dyn Fn(&str, &str) -> bool;

/// `diff` has every line of a file, which is prose if it has no `language`. No line is in two.
pub fn find(
    diff: &str,
    language: Option<Language>,
    is_same_module: IsSameModule<'_>,
) -> Vec<Occurrence> {
    let Some(mut rows) = Rows::parse(diff, language) else { return Vec::new() };
    imports::claim(&mut rows, is_same_module);
    exports::claim(&mut rows);
    edits::claim(&mut rows);
    rows.found
}
