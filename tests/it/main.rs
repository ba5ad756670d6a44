//! Tests of the `regraft` binary, as a user or an agent meets it.

mod bad_input;
mod cli;
mod emit;
mod fixtures;
mod http;
mod moves;
mod serve;
mod support;
mod symbols;
mod tool;
