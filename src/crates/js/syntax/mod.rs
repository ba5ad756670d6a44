//! One file's text: parsing, scopes, its own style, and printing new nodes.
//!
//! Must never know: other files.

pub mod budget;
mod depth;
pub mod expr;
pub mod jsdoc;
pub mod json;
pub mod names;
mod parse;
pub mod print;
mod source;
mod style;

pub use depth::require_shallow;
pub use parse::{Goal, Language, Parsed, SyntaxError, parse, range, require_verifiable};
pub use source::Source;
pub use style::Style;
