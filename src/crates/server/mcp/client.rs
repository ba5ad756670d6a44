//! Tells clients apart, though the server keeps nothing about them between requests.

use std::net::SocketAddr;

use axum::extract::ConnectInfo;
use axum::http::header::USER_AGENT;
use axum::http::request::Parts;
use regraft_host::serving::headers::header;
use rmcp::RoleServer;
use rmcp::service::RequestContext;

use super::sse::stream_of;

/// Given out at a handshake. Any value is taken back, so it outlives a restart.
pub const SESSION_ID: &str = "mcp-session-id";

/// The default is the one client on stdio.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Client(String);

impl Client {
    /// A client without a handshake is known by its address and its program.
    pub fn over_http(request: &Parts) -> Self {
        let session = header(&request.headers, SESSION_ID);
        Self(session.or_else(|| stream_of(&request.uri).map(str::to_owned)).unwrap_or_else(|| {
            let peer = request.extensions.get::<ConnectInfo<SocketAddr>>();
            format!("{:?} {:?}", peer.map(|it| it.ip()), header(&request.headers, USER_AGENT))
        }))
    }

    pub fn of(context: &RequestContext<RoleServer>) -> Self {
        context.extensions.get().map(Self::over_http).unwrap_or_default()
    }

    /// From 2026-07-28 on, each request names its client, and a notification does not.
    pub fn with_name(self, context: &RequestContext<RoleServer>) -> Self {
        match context.meta.client_info() {
            Some(info) => Self(format!("{} {} {}", self.0, info.name, info.version)),
            None => self,
        }
    }
}
