//! Gets a tool call past rmcp if its `arguments` are no object, as when a client passes on a model's
//! JSON text. rmcp would answer with a protocol error, which a model does not get to read.
//!
//! ```text
//! "arguments": "{\"path\":\"a.js\"}"   becomes   "arguments": { "arguments": "{\"path\":\"a.js\"}" }
//! ```
//!
//! [`Call::new`](super::call::Call::new) takes them out again.

use axum::body::{self, Body};
use axum::extract::Request;
use axum::http::header::CONTENT_LENGTH;
use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, ClientRequest, JsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use serde_json::{Value, json};

pub const ARGUMENTS: &str = "arguments";

/// `None` for any other message.
fn repaired(mut message: Value) -> Option<Value> {
    if message["method"] != "tools/call" {
        return None;
    }
    let arguments = message.get_mut("params")?.get_mut(ARGUMENTS).filter(|it| !it.is_object())?;
    *arguments = json!({ ARGUMENTS: arguments.take() });
    Some(message)
}

/// The gate has read the body already, and kept it within its limit.
pub async fn http_request(request: Request) -> Request {
    let (mut parts, body) = request.into_parts();
    let mut bytes = body::to_bytes(body, usize::MAX).await.unwrap_or_default();
    if let Some(message) = serde_json::from_slice(&bytes).ok().and_then(repaired) {
        bytes = message.to_string().into();
        parts.headers.insert(CONTENT_LENGTH, bytes.len().into());
    }
    Request::from_parts(parts, Body::from(bytes))
}

pub struct Repairing<T>(pub T);

impl<T: Transport<RoleServer>> Transport<RoleServer> for Repairing<T> {
    type Error = T::Error;

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        let message = self.0.receive().await?;
        // That is how rmcp reads a request whose parameters do not fit its method.
        if let JsonRpcMessage::Request(request) = &message
            && matches!(request.request, ClientRequest::CustomRequest(_))
            && let Some(Ok(call)) = repaired(json!(message)).map(serde_json::from_value)
        {
            return Some(call);
        }
        Some(message)
    }

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = Result<(), Self::Error>> + Send + 'static {
        self.0.send(message)
    }

    fn close(&mut self) -> impl Future<Output = Result<(), Self::Error>> + Send {
        self.0.close()
    }
}
