//! Tells a legacy client's requests from those of a streamable client on the same URL.

use axum::extract::Request;
use axum::http::header::PRAGMA;
use axum::http::{HeaderMap, Method, Uri};

use super::STREAM_PARAMETER;

#[derive(Debug, PartialEq, Eq)]
pub enum Intent {
    OpenStream,
    Post { stream: String },
}

impl Intent {
    /// `None` for a request that belongs to streamable HTTP.
    pub fn of(request: &Request) -> Option<Self> {
        match *request.method() {
            Method::GET => is_legacy_get(request.headers()).then_some(Self::OpenStream),
            Method::POST => Some(Self::Post { stream: stream_of(request.uri())?.to_owned() }),
            _ => None,
        }
    }
}

/// The legacy stream that a message is posted to.
pub fn stream_of(uri: &Uri) -> Option<&str> {
    let mut pairs = uri.query()?.split('&').flat_map(|it| it.split_once('='));
    pairs.find_map(|(name, value)| (name == STREAM_PARAMETER).then_some(value))
}

/// A legacy client starts with a GET, before it knows the protocol version. A streamable client makes
/// its optional GET after the handshake, but so does a legacy one that reconnects.
fn is_legacy_get(headers: &HeaderMap) -> bool {
    // Only legacy streams have event ids here. The TypeScript SDK drops that header, but it uses an
    // `EventSource` for this transport alone, whose cache mode makes `fetch` send `Pragma`.
    let is_reconnect = headers.contains_key("last-event-id") || headers.contains_key(PRAGMA);
    is_reconnect || !headers.contains_key("mcp-protocol-version")
}
