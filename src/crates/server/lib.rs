//! The tools, the jobs that run them, and MCP.
//!
//! Imports lead from left to right: `mcp`, `jobs`, `proposal`, `tools`, `toolkit`, `engine`.
//!
//! Must never know: syntax trees, git.

pub mod doctor;
pub mod engine;
pub mod jobs;
pub mod mcp;
pub mod proposal;
pub mod toolkit;
pub mod tools;
