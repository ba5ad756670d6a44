//! Tests of the `regraft` binary, as a user or an agent meets it.

mod bad_input;
mod broker;
mod cli;
mod doctor;
mod edit;
mod emit;
mod http;
mod ignored;
mod jobs;
mod limits;
mod logs;
mod moves;
mod proof;
mod read;
mod rewrite;
mod sandbox;
mod saved_forms;
mod search;
mod secrets;
mod serve;
mod stack;
mod support;
mod surroundings;
mod symbols;
mod tool;
mod types;
