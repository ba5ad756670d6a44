//! AST refactoring for JavaScript and TypeScript that only ever produces patches.

mod edit;
mod engine;
mod error;
mod patch;
mod progress;
mod refactor;
mod workspace;
