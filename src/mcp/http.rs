//! The streamable HTTP transport.

use std::net::{self, Ipv4Addr, SocketAddr};
use std::sync::Arc;

use axum::http::StatusCode;
use axum::{Router, middleware};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use tokio::net::TcpListener;

use super::gate::{self, Gate};
use super::hosts::AllowedHosts;
use super::{Token, Tools, lifecycle};
use crate::error::{Error, Result};

const ENDPOINT: &str = "/mcp";

pub struct HttpServer {
    listener: net::TcpListener,
    address: SocketAddr,
    gate: Gate,
}

impl HttpServer {
    /// Without a token, only a loopback address is accepted.
    pub fn bind(address: SocketAddr, allow_hosts: &[String], token: Option<Token>) -> Result<Self> {
        if token.is_none() && !address.ip().is_loopback() {
            return Err(Error::OpenToNetwork { address });
        }
        let gate = Gate { hosts: AllowedHosts::new(address.ip(), allow_hosts)?, token };
        let fail = |source| Error::Listen { address, source };
        let listener = net::TcpListener::bind(address).map_err(fail)?;
        listener.set_nonblocking(true).map_err(fail)?;
        Ok(Self { address: listener.local_addr().map_err(fail)?, listener, gate })
    }

    /// Where a client should connect.
    pub fn url(&self) -> String {
        let port = self.address.port();
        let authority = match self.gate.hosts.first_name() {
            _ if !self.address.ip().is_unspecified() => self.address.to_string(),
            Some(name) => format!("{}:{}", name.host(), name.port_u16().unwrap_or(port)),
            None => format!("{}:{port}", Ipv4Addr::LOCALHOST),
        };
        format!("http://{authority}{ENDPOINT}")
    }

    /// Blocks until SIGINT or SIGTERM. `on_ready` is called once those are handled.
    pub fn serve(self, tools: Tools, on_ready: impl FnOnce()) -> Result<()> {
        let app = router(tools, self.gate).into_make_service_with_connect_info::<SocketAddr>();
        lifecycle::run(on_ready, async |stop| {
            let listener = TcpListener::from_std(self.listener)?;
            axum::serve(listener, app).with_graceful_shutdown(stop.requested()).await
        })
    }
}

fn router(tools: Tools, gate: Gate) -> Router {
    // With no sessions to lose, a restart goes unnoticed by clients. The gate checks hosts, since
    // it can say how to allow one.
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .disable_allowed_hosts();
    let sessions = Arc::new(NeverSessionManager::default());
    Router::new()
        .route_service(
            ENDPOINT,
            StreamableHttpService::new(move || Ok(tools.clone()), sessions, config),
        )
        .fallback(async || (StatusCode::NOT_FOUND, format!("the MCP endpoint is {ENDPOINT}")))
        .layer(middleware::from_fn_with_state(Arc::new(gate), gate::admit))
}
