//! One file's text: its script blocks, parsing, scopes, its own style, and printing new nodes.
//!
//! Must never know: other files.

mod blocks;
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

pub use blocks::{Attribute, ScriptBlock, script_blocks, script_tags};
pub use depth::require_shallow;
pub use parse::{
    Goal, Language, Parsed, SyntaxError, parse, parse_blocks, parse_without_scopes, range,
    require_verifiable,
};
pub use source::Source;
pub use style::Style;
