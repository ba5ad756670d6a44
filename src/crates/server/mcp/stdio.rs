//! The stdio transport. Stdout carries the protocol and nothing else.

use std::io;

use regraft_base::error::Result;
use regraft_host::serving::lifecycle;
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use rmcp::transport::async_rw::AsyncRwTransport;

use super::Tools;
use super::repair::Repairing;

/// Blocks until stdin closes, or SIGINT or SIGTERM. `on_ready` is called once those are handled.
pub fn serve_stdio(tools: Tools, on_ready: impl FnOnce()) -> Result<()> {
    lifecycle::run(on_ready, async |stop| {
        tokio::select! {
            result = converse(tools) => result,
            // The client that started this process is the one that ends it, and wants no more.
            () = stop.requested() => Ok(()),
        }
    })
}

async fn converse(tools: Tools) -> io::Result<()> {
    let (stdin, stdout) = rmcp::transport::stdio();
    match tools.serve(Repairing(AsyncRwTransport::new_server(stdin, stdout))).await {
        Ok(service) => service.waiting().await.map(drop).map_err(io::Error::other),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(io::Error::other(error)),
    }
}
