//! Scratch projects, finished commands and running servers.

mod http;
mod processes;
mod project;
mod run;
mod server;
mod waiting;

pub use http::{Response, begin_http, send_http};
pub use processes::{children_of, has_ended};
pub use project::Project;
pub use run::{Run, RunExt, assert_has};
pub use server::{Server, TOOL};
pub use waiting::{eventually, watch_until};
