//! The legacy HTTP+SSE transport: a client holds one event stream open, posts each message to the
//! address that the stream names, and reads the answer from the stream.
//!
//! Each message is handed to the stateless streamable service, so a stream holds no state, and
//! a client that reconnects after a restart carries on without a new handshake.
//!
//! Must never know: what a message means.

mod intent;
mod relay;
mod streams;

use std::convert::Infallible;
use std::time::Duration;

use axum::body::Body;
use axum::extract::Request;
use axum::http::HeaderValue;
use axum::http::header::ACCEPT;
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};

pub use self::intent::{Intent, stream_of};
pub use self::streams::Streams;
use super::endpoint::Stateless;
use super::gate::Refusal;
use super::http::ENDPOINT;

const STREAM_PARAMETER: &str = "stream";
/// After a restart, a client's posts are refused until it has reconnected.
const RECONNECT_AFTER: Duration = Duration::from_millis(500);
/// Keeps a proxy from closing a quiet stream, and uncovers a client that is gone.
const KEEP_ALIVE: Duration = Duration::from_secs(15);

#[derive(Clone)]
pub struct Legacy {
    streams: Streams,
    service: Stateless,
}

impl Legacy {
    /// `service` must stream its replies, or a post would wait for its call to end.
    pub fn new(streams: Streams, service: Stateless) -> Self {
        Self { streams, service }
    }

    pub fn open_stream(&self) -> Result<Response, Refusal> {
        let messages = self.streams.open()?;
        let endpoint = Event::default()
            .event("endpoint")
            .id(messages.id())
            .retry(RECONNECT_AFTER)
            .data(format!("{ENDPOINT}?{STREAM_PARAMETER}={}", messages.id()));
        let messages = messages.map(|json| Event::default().event("message").data(json));
        let events = stream::iter([endpoint]).chain(messages).map(Ok::<_, Infallible>);
        let events = Sse::new(events).keep_alive(KeepAlive::new().interval(KEEP_ALIVE));
        Ok(([("x-accel-buffering", "no")], events).into_response())
    }

    /// The response goes through `screen` on its way to the stream.
    pub async fn post(
        &self,
        stream: &str,
        mut request: Request,
        screen: impl FnOnce(Response) -> Response,
    ) -> Result<Response, Refusal> {
        let sender = self.streams.sender(stream)?;
        let either = HeaderValue::from_static("application/json, text/event-stream");
        request.headers_mut().insert(ACCEPT, either);
        let response = self.service.handle(request).await.map(Body::new);
        Ok(relay::deliver(screen(response), sender).await)
    }
}
