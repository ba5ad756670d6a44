//! The HTTP server: streamable HTTP and legacy HTTP+SSE on one URL, and a health endpoint.

use std::net::{self, SocketAddr};
use std::sync::Arc;

use axum::extract::Request;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use axum::routing::{any, get};
use axum::{Router, middleware};
use regraft_base::error::Result;
use regraft_host::serving::{self, AllowedHosts, ServingError, lifecycle};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use tokio::net::TcpListener;

use super::gate::{self, Gate};
use super::sse::{Intent, Legacy, Streams};
use super::{Token, Tools, repair};

pub(super) const ENDPOINT: &str = "/mcp";

pub(super) type Stateless = StreamableHttpService<Tools, NeverSessionManager>;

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
    let legacy = Legacy::new(streams, stateless(tools.clone(), Replies::Streamed));
    let streamable = stateless(tools, Replies::JsonIfPossible);
    let either_transport = move |request: Request| async move {
        let request = repair::http_request(request).await;
        match Intent::of(&request) {
            Some(Intent::OpenStream) => legacy.open_stream().into_response(),
            Some(Intent::Post { stream }) => legacy.post(&stream, request).await.into_response(),
            None => streamable.handle(request).await.into_response(),
        }
    };
    Router::new()
        .route(ENDPOINT, any(either_transport))
        .fallback(async || (StatusCode::NOT_FOUND, format!("the MCP endpoint is {ENDPOINT}")))
        .layer(middleware::from_fn_with_state(Arc::new(gate), gate::admit))
        // Outside the gate: a probe has no token, and names the host by whatever address it has.
        .route("/health", get(async || "ok\n"))
}

#[derive(PartialEq, Eq)]
enum Replies {
    /// An event stream only for a call that reports progress.
    JsonIfPossible,
    /// The response starts before the call has anything to say.
    Streamed,
}

/// With no sessions to lose, a restart goes unnoticed by clients.
fn stateless(tools: Tools, replies: Replies) -> Stateless {
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(replies == Replies::JsonIfPossible)
        // The gate checks these two, since it can say what to do about them.
        .with_max_request_body_bytes(usize::MAX)
        .disable_allowed_hosts();
    Stateless::new(move || Ok(tools.clone()), Arc::default(), config)
}
