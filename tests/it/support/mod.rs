//! Scratch projects, finished commands and running servers.

mod project;
mod run;
mod server;

pub use project::Project;
pub use run::{Run, RunExt};
pub use server::{Server, TOOL};
