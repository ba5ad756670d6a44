//! AST refactoring for JavaScript and TypeScript that only ever produces patches.

mod broker;
mod child;
mod cli;
mod doctor;
mod edit;
mod engine;
mod error;
mod escapes;
mod exchange;
#[cfg(test)]
mod fuzz;
mod grammar;
mod hiding;
mod in_flight;
mod jobs;
mod logs;
mod mcp;
mod modules;
mod nearest;
mod patch;
mod progress;
mod proposal;
mod read;
mod real_path;
mod refactor;
mod sandbox;
mod search;
mod secrets;
mod serving;
mod sqlite;
mod symbols;
mod syntax;
mod threads;
mod tls;
mod verify;
mod wording;
mod workspace;

pub use cli::run;
