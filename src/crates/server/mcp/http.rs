//! The HTTP server: streamable HTTP and legacy HTTP+SSE on one URL, and a health endpoint.

use std::net::{self, SocketAddr};
use std::sync::Arc;

use axum::http::header::WWW_AUTHENTICATE;
use axum::http::{HeaderName, Method, StatusCode};
use axum::routing::{any, get};
use axum::{Router, middleware};
use regraft_base::error::Result;
use regraft_host::serving::{self, AllowedHosts, ServingError, lifecycle};
use tokio::net::TcpListener;
use tower_http::cors::{AllowHeaders, AllowOrigin, CorsLayer};

use super::client::SESSION_ID;
use super::endpoint::Endpoint;
use super::gate::{self, Gate};
use super::sse::Streams;
use super::{Token, Tools};

pub(super) const ENDPOINT: &str = "/mcp";

pub struct HttpServer {
    listener: net::TcpListener,
    address: SocketAddr,
    gate: Gate,
}

impl HttpServer {
    /// Without a token, only a loopback address is accepted.
    pub fn bind(address: SocketAddr, allow_hosts: &[String], token: Option<Token>) -> Result<Self> {
        if token.is_none() && !address.ip().is_loopback() {
            return Err(ServingError::OpenToNetwork { address }.into());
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
        let streams = Streams::default();
        let app = router(tools.clone(), self.gate, streams.clone());
        let app = app.into_make_service_with_connect_info::<SocketAddr>();
        lifecycle::run(on_ready, async |stop| {
            let listener = TcpListener::from_std(self.listener)?;
            let shutdown = async move {
                stop.requested().await;
                tools.stop_waiting();
                streams.close();
            };
            axum::serve(listener, app).with_graceful_shutdown(shutdown).await
        })
    }
}

fn router(tools: Tools, gate: Gate, streams: Streams) -> Router {
    let (gate, endpoint) = (Arc::new(gate), Endpoint::new(tools, streams));
    // A request from a page that is not allowed never gets this far.
    let cors = CorsLayer::new()
        .allow_origin(AllowOrigin::mirror_request())
        .allow_methods([Method::GET, Method::POST, Method::DELETE])
        .allow_headers(AllowHeaders::mirror_request())
        .expose_headers([HeaderName::from_static(SESSION_ID), WWW_AUTHENTICATE]);
    Router::new()
        .route(ENDPOINT, any(move |request| endpoint.handle(request)))
        // A 401 for any other path would have a client start an OAuth login.
        .route_layer(middleware::from_fn_with_state(gate.clone(), gate::authorize))
        .fallback(async || (StatusCode::NOT_FOUND, format!("the MCP endpoint is {ENDPOINT}")))
        .layer(cors)
        .layer(middleware::from_fn_with_state(gate, gate::admit))
        // Outside the gate: a probe has no token, and names the host by whatever address it has.
        .route("/health", get(async || "ok\n"))
}
