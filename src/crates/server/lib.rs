//! Requests, the jobs that run them, and MCP.
//!
//! Must never know: syntax trees, git.

pub mod doctor;
pub mod engine;
pub mod jobs;
pub mod mcp;
pub mod proposal;
