//! The account of a migration: where every file, `require` and export went.

use serde::Serialize;

use crate::edit::RelPath;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Report {
    pub files: FileCounts,
    pub requires: Tally,
    /// A bridged export is a property of a default object, and not a name of its own.
    pub exports: Tally,
    /// The Node.js versions that can run the result; `None` if nothing was converted.
    pub node: Option<String>,
    /// Files that ran in sloppy mode, and are now strict.
    pub became_strict: Vec<RelPath>,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct FileCounts {
    pub converted: usize,
    /// Still CommonJS, or a classic script.
    pub left: usize,
    pub already_esm: usize,
    /// Unreadable, not UTF-8, or not parsed.
    pub skipped: usize,
    /// Outside the paths that were asked for.
    pub not_selected: usize,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Tally {
    pub converted: usize,
    /// In an ES module, and kept working through `createRequire` or a default object.
    pub bridged: usize,
    /// In a file that stays CommonJS.
    pub left: usize,
}
