//! Checks each HTTP request, and logs why any is refused: many clients hide the response's body.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::body::{self, Body};
use axum::extract::{ConnectInfo, Request, State};
use axum::http::header::{AUTHORIZATION, HOST, ORIGIN, WWW_AUTHENTICATE};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use futures_util::StreamExt;
use regraft_base::wording::excerpt;
use regraft_host::serving::AllowedHosts;
use regraft_host::serving::headers::{bearer_token, header};

use super::Token;

const MEBIBYTE: usize = 1 << 20;
const MAX_REQUEST_BYTES: usize = 4 * MEBIBYTE;
/// A client that is cut off while it sends sees a broken pipe, and never the refusal.
const MAX_DISCARDED_BYTES: usize = 64 * MEBIBYTE;
const MAX_QUOTED_BYTES: usize = 100;
const MAX_REASON_BYTES: usize = 400;

pub struct Gate {
    pub hosts: AllowedHosts,
    /// `None` lets everyone in.
    pub token: Option<Token>,
}

#[derive(Debug)]
pub struct Refusal {
    pub status: StatusCode,
    /// The cause, then the remedy.
    pub reason: String,
}

impl Gate {
    fn check_names(&self, headers: &HeaderMap) -> Result<(), Refusal> {
        let host = header(headers, HOST).unwrap_or_default();
        if !self.hosts.allows_host(&host) {
            return Err(Refusal::foreign("Host", &host));
        }
        // Only browsers send an Origin.
        if let Some(origin) = header(headers, ORIGIN)
            && !self.hosts.allows_origin(&origin)
        {
            return Err(Refusal::foreign("Origin", &origin));
        }
        Ok(())
    }

    fn check_token(&self, headers: &HeaderMap) -> Result<(), Refusal> {
        let Some(token) = &self.token else { return Ok(()) };
        let authorization = header(headers, AUTHORIZATION);
        let problem = match authorization.as_deref().map(bearer_token) {
            Some(Some(presented)) if token.matches(presented) => return Ok(()),
            Some(Some(presented)) if presented.starts_with('$') => {
                "the client sent the name of a variable, not its value"
            }
            Some(Some(_)) => "the token is wrong",
            Some(None) => "the Authorization header holds no bearer token",
            None => "there is no Authorization header",
        };
        let reason = format!("{problem}; send \"Authorization: Bearer\" and the server's token");
        Err(Refusal { status: StatusCode::UNAUTHORIZED, reason })
    }
}

async fn read_within_limit(body: Body) -> Result<Vec<u8>, Refusal> {
    let mut chunks = body.into_data_stream();
    let (mut kept, mut received) = (Vec::new(), 0);
    while received <= MAX_DISCARDED_BYTES
        && let Some(chunk) = chunks.next().await
    {
        let chunk = chunk.map_err(|error| Refusal {
            status: StatusCode::BAD_REQUEST,
            reason: format!("the request broke off ({error}); send it again"),
        })?;
        received += chunk.len();
        if received <= MAX_REQUEST_BYTES {
            kept.extend_from_slice(&chunk);
        }
    }
    if received <= MAX_REQUEST_BYTES { Ok(kept) } else { Err(Refusal::too_large()) }
}

impl Refusal {
    fn too_large() -> Self {
        let limit = MAX_REQUEST_BYTES / MEBIBYTE;
        let reason = format!("the request is over {limit} MiB; make the change in smaller calls");
        Self { status: StatusCode::PAYLOAD_TOO_LARGE, reason }
    }

    fn foreign(header: &str, value: &str) -> Self {
        let value = excerpt(value, MAX_QUOTED_BYTES);
        let reason = format!(
            "the {header} \"{value}\" is not allowed; if that name is yours, pass it to --allow-host"
        );
        Self { status: StatusCode::FORBIDDEN, reason }
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let mut response = (self.status, self.reason).into_response();
        if self.status == StatusCode::UNAUTHORIZED {
            response.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}

/// Middleware around the endpoint. Nothing of the body is read before the token has passed.
pub async fn authorize(
    State(gate): State<Arc<Gate>>,
    request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    gate.check_token(request.headers())?;
    let (parts, body) = request.into_parts();
    Ok(next.run(Request::from_parts(parts, read_within_limit(body).await?.into())).await)
}

/// Middleware around every route.
pub async fn admit(
    State(gate): State<Arc<Gate>>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    request: Request,
    next: Next,
) -> Response {
    // The query stays out of the log, since some clients put a token there.
    let asked = format!("{} {}", request.method(), request.uri().path());
    let is_optional = matches!(*request.method(), Method::GET | Method::DELETE);
    let response = match gate.check_names(request.headers()) {
        Ok(()) => next.run(request).await,
        Err(refusal) => refusal.into_response(),
    };

    let status = response.status();
    // A streamable client asks for an event stream, and to end its session, and needs neither.
    if !status.is_client_error() || (is_optional && status == StatusCode::METHOD_NOT_ALLOWED) {
        return response;
    }
    // Whoever refused, the gate or rmcp, put the reason in a short body.
    let (parts, body) = response.into_parts();
    let body = body::to_bytes(body, usize::MAX).await.unwrap_or_default();
    let reason = excerpt(&String::from_utf8_lossy(&body), MAX_REASON_BYTES);
    let asked = excerpt(&asked, MAX_QUOTED_BYTES);
    tracing::warn!("refused {asked} from {peer} with {}: {reason}", status.as_u16());
    Response::from_parts(parts, Body::from(body))
}
