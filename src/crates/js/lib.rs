//! What is true of a JavaScript or TypeScript project.
//!
//! Must never know: any refactoring.

pub mod components;
pub mod config;
pub mod facts;
pub mod grammar;
pub mod graph;
pub mod layout;
pub mod members;
pub mod module;
pub mod project;
pub mod read;
pub mod recognize;
pub mod search;
pub mod shapes;
pub mod symbols;
pub mod syntax;
pub mod tools;
pub mod types;
pub mod verify;
