//! AST refactoring for JavaScript and TypeScript that only ever produces patches.

mod edit;
mod engine;
mod error;
mod modules;
mod progress;
mod refactor;
mod syntax;
mod verify;
mod workspace;
