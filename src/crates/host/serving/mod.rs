//! What the MCP server and the review page both need in order to serve HTTP safely.
//!
//! Must never know: what either of them serves.

mod error;
pub mod headers;
mod hosts;
pub mod lifecycle;
mod secret;

use std::net::{SocketAddr, TcpListener};

use regraft_base::error::Result;

pub use self::error::ServingError;
pub use hosts::AllowedHosts;
pub use secret::{Secret, random_hex};

/// A listener for tokio to take over, and its address, which differs for port 0.
pub fn bind(address: SocketAddr) -> Result<(TcpListener, SocketAddr)> {
    let fail = |source| ServingError::Listen { address, source };
    let listener = TcpListener::bind(address).map_err(fail)?;
    listener.set_nonblocking(true).map_err(fail)?;
    let bound = listener.local_addr().map_err(fail)?;
    Ok((listener, bound))
}
