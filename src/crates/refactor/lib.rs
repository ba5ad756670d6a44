//! One folder for each refactoring: a workspace goes in, a `ChangeSet` and findings come out.
//!
//! Must never know: MCP, jobs, async, writing.

mod auto_imports;
mod editing;
pub mod esm;
pub mod findings;
pub mod import_style;
pub mod move_file;
pub mod move_symbol;
pub mod rename;
pub mod replace_text;
pub mod rewrite;
pub mod signature;
pub mod unmasking;
pub mod unused;
mod verified;
