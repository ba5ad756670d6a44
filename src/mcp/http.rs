//! The streamable HTTP transport.

use std::net::{self, SocketAddr};
use std::sync::Arc;

use axum::http::StatusCode;
use axum::{Router, middleware};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use tokio::net::TcpListener;

use super::gate::{self, Gate};
use super::{Token, Tools};
use crate::error::{Error, Result};
use crate::serving::{self, AllowedHosts, lifecycle};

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
        let (listener, address) = serving::bind(address)?;
        Ok(Self { listener, address, gate })
    }

    /// Where a client should connect.
    pub fn url(&self) -> String {
        self.gate.hosts.origin(self.address) + ENDPOINT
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
