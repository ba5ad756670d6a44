//! Tests of the `regraft` binary, as a user or an agent meets it.

mod bad_input;
mod broker;
mod cli;
mod emit;
mod fixtures;
mod http;
mod serve;
mod support;
mod tool;
