//! What is true of a JavaScript or TypeScript project.
//!
//! Must never know: any refactoring.

pub mod grammar;
pub mod modules;
pub mod read;
pub mod search;
pub mod symbols;
pub mod syntax;
pub mod verify;
