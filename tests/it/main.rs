//! Tests of the `regraft` binary, as a user or an agent meets it.

mod cli;
mod emit;
mod http;
mod serve;
mod support;
mod tool;
