//! Just enough of an MCP client. It follows no redirect and uses no proxy, so the token goes to the
//! URL that was given and nowhere else.

use std::io::{BufRead, BufReader, Read};

use regraft_host::serving::Secret;
use serde_json::{Value, json};
use ureq::http::{Response, StatusCode, header};
use ureq::{Agent, Body, RequestBuilder};

use super::{PATIENCE, Url};

const REVISION: &str = "2025-11-25";
const MAX_BODY_BYTES: u64 = 1 << 20;

pub struct Client<'a> {
    agent: Agent,
    url: &'a Url,
    token: Option<&'a Secret>,
}

pub struct Answer {
    pub status: StatusCode,
    /// Where a redirect leads.
    pub location: Option<String>,
    pub body: String,
}

impl<'a> Client<'a> {
    pub fn new(url: &'a Url, token: Option<&'a Secret>) -> Self {
        let config = Agent::config_builder()
            .tls_config(regraft_host::tls::config())
            .timeout_global(Some(PATIENCE))
            .proxy(None)
            .max_redirects(0)
            .http_status_as_error(false);
        Self { agent: config.build().into(), url, token }
    }

    pub fn initialize(&self) -> Result<Answer, ureq::Error> {
        let client = json!({ "name": "regraft doctor", "version": env!("CARGO_PKG_VERSION") });
        let params =
            json!({ "protocolVersion": REVISION, "capabilities": {}, "clientInfo": client });
        self.request("initialize", &params)
    }

    pub fn list_tools(&self) -> Result<Answer, ureq::Error> {
        self.request("tools/list", &json!({}))
    }

    /// Whether a legacy event stream opens, and says where to post.
    pub fn opens_legacy_stream(&self) -> bool {
        let request = self.agent.get(&self.url.uri).header(header::ACCEPT, "text/event-stream");
        self.authorized(request).call().is_ok_and(|response| {
            let mut lines = BufReader::new(limited(response)).lines().map_while(Result::ok);
            lines.any(|line| line == "event: endpoint")
        })
    }

    fn request(&self, method: &str, params: &Value) -> Result<Answer, ureq::Error> {
        let message = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
        let response = self
            .authorized(self.agent.post(&self.url.uri))
            .header(header::ACCEPT, "application/json, text/event-stream")
            .header(header::CONTENT_TYPE, "application/json")
            .header("mcp-protocol-version", REVISION)
            .send(message.to_string())?;
        let status = response.status();
        let location = response.headers().get(header::LOCATION);
        let location = location.map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned());
        let mut body = Vec::new();
        limited(response).read_to_end(&mut body)?;
        Ok(Answer { status, location, body: String::from_utf8_lossy(&body).into_owned() })
    }

    fn authorized<B>(&self, request: RequestBuilder<B>) -> RequestBuilder<B> {
        match self.token {
            Some(it) => request.header(header::AUTHORIZATION, format!("Bearer {}", it.expose())),
            None => request,
        }
    }
}

impl Answer {
    /// The JSON-RPC result, or null.
    pub fn result(&self) -> Value {
        let message: Value = serde_json::from_str(&self.body).unwrap_or_default();
        message["result"].clone()
    }
}

fn limited(response: Response<Body>) -> impl Read {
    response.into_body().into_reader().take(MAX_BODY_BYTES)
}
