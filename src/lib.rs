//! AST refactoring for JavaScript and TypeScript that only ever produces patches.

mod edit;
mod engine;
mod error;
mod exchange;
mod patch;
mod progress;
mod real_path;
mod refactor;
mod workspace;
