//! One folder for each refactoring: a workspace goes in, a `ChangeSet` and findings come out.
//!
//! Must never know: MCP, jobs, async, writing.

pub mod esm;
pub mod findings;
pub mod move_file;
pub mod rename;
pub mod replace_text;
pub mod rewrite;
pub mod unmasking;
mod verified;
