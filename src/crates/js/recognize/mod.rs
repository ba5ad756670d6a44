//! What code means to a module system: which calls load a module, and which expressions are paths.
//!
//! The migration's facts, the index of symbols and the move each walk a file in their own way. They
//! all ask here about the nodes that they meet, so that they cannot disagree on what a node is.
//!
//! | Module | Recognizes |
//! | --- | --- |
//! | [`loaders`] | Nothing itself: it is the table of functions that take a specifier |
//! | [`calls`] | `proxyquire('./db', stubs)` as a call to one of those |
//! | [`factories`] | What the factory of a mock returns |
//! | [`imports`] | `import './db'`, and every other specifier that is written out |
//! | [`paths`] | `path.join(__dirname, 'db.js')` |
//! | [`constants`] | `const lib = __dirname + '/lib'`, for the others to look up |
//! | [`scan`] | Likely specifiers, in text that is not parsed |
//!
//! Must never know: other files.

pub mod calls;
pub mod constants;
pub mod factories;
pub mod imports;
pub mod loaders;
pub mod paths;
pub mod scan;
#[cfg(test)]
mod snippet;
