//! Tells the changes in a diff that repeat one shape from those that have to be read.
//!
//! ```diff
//! -const fs = require('fs');     `const X = require(P)` became `import X from P`
//! +import fs from 'fs';
//! +import vm from 'vm';          nothing: no removed line accounts for it
//! ```
//!
//! A shape says all that there is to say of its lines: whatever varies in an added line is what a
//! removed line had. So nothing can be brought in under a shape that its title does not show.
//!
//! It goes by the text alone, with no parser, so the broker can run it in its own process.

mod edits;
mod exports;
mod imports;
mod rows;
#[cfg(test)]
mod tests;
mod tokens;

use self::rows::Rows;

/// One time that a shape occurs.
#[derive(Debug)]
pub struct Occurrence {
    pub title: String,
    /// Among the added and removed lines, counted in their order from 0.
    pub lines: Vec<usize>,
    /// It only adds lines to an occurrence that is counted already.
    pub is_sequel: bool,
}

/// `hunks` should have context enough to show each changed statement whole. No line is in two.
pub fn find(hunks: &str, is_script: bool) -> Vec<Occurrence> {
    let mut rows = Rows::parse(hunks);
    if is_script {
        imports::claim(&mut rows);
        exports::claim(&mut rows);
    }
    edits::claim(&mut rows);
    rows.found
}
