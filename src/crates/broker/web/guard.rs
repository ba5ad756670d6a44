//! Who may use the review page.
//!
//! There are no cookies: a browser would send those to every other port of the same host, and with
//! requests that other sites start. The page keeps the key itself, and sends it in a header.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::{AUTHORIZATION, HOST, ORIGIN};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use regraft_base::wording::excerpt;
use regraft_host::serving::headers::{bearer_token, header};
use regraft_host::serving::{AllowedHosts, Secret};

use super::api::Failure;

const MAX_QUOTED_BYTES: usize = 100;
const RESPONSE_HEADERS: &[(&str, &str)] = &[
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
         base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
    ),
    ("cache-control", "no-store"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
];

pub struct Guard {
    pub hosts: AllowedHosts,
    pub key: Secret,
}

/// Middleware around every route.
pub async fn protect(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let host = header(request.headers(), HOST).unwrap_or_default();
    let mut response = if guard.hosts.allows_host(&host) {
        next.run(request).await
    } else {
        let cause = format!("the Host \"{}\" is not allowed", excerpt(&host, MAX_QUOTED_BYTES));
        refuse(StatusCode::FORBIDDEN, cause, "If that name is yours, pass it to --allow-host.")
    };
    for (name, value) in RESPONSE_HEADERS {
        response.headers_mut().insert(*name, HeaderValue::from_static(value));
    }
    response
}

/// Middleware around the API.
pub async fn require_login(
    State(guard): State<Arc<Guard>>,
    request: Request,
    next: Next,
) -> Response {
    let headers = request.headers();
    if !comes_from_the_page(headers, request.method()) {
        let cause = "the request does not come from the review page".to_owned();
        return refuse(
            StatusCode::FORBIDDEN,
            cause,
            "Behind a proxy, have it pass the Host header on.",
        );
    }
    let authorization = header(headers, AUTHORIZATION).unwrap_or_default();
    if !bearer_token(&authorization).is_some_and(|key| guard.key.matches(key)) {
        let cause = "the review key is missing or wrong".to_owned();
        return refuse(
            StatusCode::UNAUTHORIZED,
            cause,
            "Open the link that `regraft broker run` printed.",
        );
    }
    next.run(request).await
}

/// Stricter than the MCP server's check: a page on another local port is foreign here.
fn comes_from_the_page(headers: &HeaderMap, method: &Method) -> bool {
    let is_own_origin = match header(headers, ORIGIN) {
        Some(origin) => {
            origin.split_once("://").map(|(_, host)| host) == header(headers, HOST).as_deref()
        }
        // A browser names the origin of anything but a read.
        None => method == Method::GET,
    };
    is_own_origin && header(headers, "sec-fetch-site").is_none_or(|site| site == "same-origin")
}

fn refuse(status: StatusCode, cause: String, remedy: &str) -> Response {
    tracing::warn!("refused a request with {}: {cause}", status.as_u16());
    Failure { status, cause, remedy: remedy.to_owned() }.into_response()
}
