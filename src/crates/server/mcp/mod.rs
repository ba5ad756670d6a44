//! The MCP server: calls, transports, auth and the reply budget.
//!
//! Must never know: syntax trees, git.

mod ask;
mod batch;
mod call;
mod cancellations;
mod client;
mod desk;
mod endpoint;
mod gate;
mod handler;
mod http;
mod paging;
mod repair;
mod reply;
mod retries;
mod sse;
mod status;
mod stdio;
mod tasks;
mod throttle;
mod token;

use crate::proposal::StateDir;
pub use desk::Pace;
pub use handler::Tools;
pub use http::HttpServer;
pub use stdio::serve_stdio;
pub use token::{TOKEN_VARIABLE, Token};
