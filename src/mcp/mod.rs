//! The MCP server: tools, transports, auth and the reply budget.
//!
//! Must never know: syntax trees, git.

mod arguments;
mod gate;
mod http;
mod migrate;
mod reply;
mod runner;
mod state_dir;
mod stdio;
mod token;
mod tools;

pub use http::HttpServer;
pub use state_dir::StateDir;
pub use stdio::serve_stdio;
pub use token::{TOKEN_VARIABLE, Token};
pub use tools::Tools;
