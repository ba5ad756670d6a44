//! Takes a request that has passed the gate to its transport, a batch message by message.

use std::sync::Arc;

use axum::Json;
use axum::body::{self, Body, Bytes};
use axum::extract::Request;
use axum::http::header::{CONTENT_LENGTH, CONTENT_TYPE};
use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use futures_util::StreamExt;
use futures_util::future::{join_all, ready};
use regraft_host::serving::random_hex;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::Value;

use super::batch::{Batch, invalid_request};
use super::cancellations::{RequestKey, key};
use super::client::{Client, SESSION_ID};
use super::sse::{Intent, Legacy, Streams};
use super::{Tools, repair};

pub type Stateless = StreamableHttpService<Tools, NeverSessionManager>;

#[derive(Clone)]
pub struct Endpoint {
    tools: Tools,
    streamable: Stateless,
    legacy: Legacy,
}

impl Endpoint {
    pub fn new(tools: Tools, streams: Streams) -> Self {
        Self {
            streamable: stateless(tools.clone(), Replies::JsonIfPossible),
            legacy: Legacy::new(streams, stateless(tools.clone(), Replies::Streamed)),
            tools,
        }
    }

    /// The gate has read the body already, and kept it within its limit.
    pub async fn handle(self, request: Request) -> Response {
        let (head, body) = request.into_parts();
        let bytes = body::to_bytes(body, usize::MAX).await.unwrap_or_default();
        match serde_json::from_slice(&bytes) {
            Ok(Value::Array(messages)) if !messages.is_empty() => self.batch(head, messages).await,
            Ok(message) => self.message(head, message).await,
            Err(_) => self.transport(head, bytes, None).await,
        }
    }

    async fn message(&self, head: Parts, mut message: Value) -> Response {
        let client = Client::over_http(&head);
        self.tools.overhear(&client, &message);
        repair::wrap_arguments(&mut message);
        let mut response =
            self.transport(head, message.to_string().into(), key(&client, &message["id"])).await;
        if message["method"] == "initialize"
            && response.status() == StatusCode::OK
            && let Ok(Ok(id)) = random_hex().map(HeaderValue::try_from)
        {
            response.headers_mut().insert(SESSION_ID, id);
        }
        response
    }

    async fn batch(&self, head: Parts, mut messages: Vec<Value>) -> Response {
        let mut batch = Batch::new(&mut messages);
        let answers = messages.into_iter().map(async |mut message| {
            // The answers go back together, so there is no stream for progress.
            if let Some(Value::Object(meta)) = message.pointer_mut("/params/_meta") {
                meta.remove("progressToken");
            }
            let (head, body) = self.message(head.clone(), message.clone()).await.into_parts();
            let body = body::to_bytes(body, usize::MAX).await.unwrap_or_default();
            // A legacy client reads its answers from its stream.
            (head.status != StatusCode::ACCEPTED).then(|| {
                let answer = serde_json::from_slice::<Value>(&body).ok();
                let answer = answer.filter(|it| it["id"] == message["id"]);
                answer.unwrap_or_else(|| invalid_request(&message, &String::from_utf8_lossy(&body)))
            })
        });
        for answer in join_all(answers).await.into_iter().flatten() {
            batch.take(&answer);
        }
        match batch.into_reply() {
            Some(reply) => Json(reply).into_response(),
            None => StatusCode::ACCEPTED.into_response(),
        }
    }

    async fn transport(&self, mut head: Parts, body: Bytes, key: Option<RequestKey>) -> Response {
        head.headers.insert(CONTENT_LENGTH, body.len().into());
        let request = Request::from_parts(head, Body::from(body));
        let tools = self.tools.clone();
        let is_cancelled = move || key.as_ref().is_some_and(|it| tools.is_cancelled(it));
        let screen = |response| unless_cancelled(response, is_cancelled);
        match Intent::of(&request) {
            Some(Intent::OpenStream) => self.legacy.open_stream().into_response(),
            Some(Intent::Post { stream }) => {
                self.legacy.post(&stream, request, screen).await.into_response()
            }
            None => screen(self.streamable.handle(request).await.into_response()),
        }
    }
}

/// A cancelled request gets no answer, since its client no longer knows the id.
fn unless_cancelled(
    response: Response,
    is_cancelled: impl Fn() -> bool + Send + 'static,
) -> Response {
    if is_cancelled() {
        return StatusCode::ACCEPTED.into_response();
    }
    if response.headers().get(CONTENT_TYPE).is_none_or(|kind| kind != "text/event-stream") {
        return response;
    }
    response.map(|body| {
        Body::from_stream(body.into_data_stream().take_while(move |_| ready(!is_cancelled())))
    })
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
