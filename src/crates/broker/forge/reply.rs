//! What a forge answered, and what to tell a person if that is a refusal.

use std::time::Duration;

use regraft_base::error::{Error, Result};
use regraft_base::wording::excerpt;
use regraft_host::serving::Secret;
use serde_json::Value;
use ureq::Body;
use ureq::http::{HeaderMap, Response};

use crate::BrokerError;
use crate::record::now;

const MAX_MESSAGE_BYTES: usize = 300;
/// GitHub asks for at least this, where it names no time.
const DEFAULT_WAIT: Duration = Duration::from_secs(60);

pub struct Reply {
    status: u16,
    headers: HeaderMap,
    body: Value,
}

impl Reply {
    pub fn read(
        sent: std::result::Result<Response<Body>, ureq::Error>,
        token: &Secret,
    ) -> Result<Self> {
        let unreachable = |error: ureq::Error| BrokerError::Forge {
            cause: format!("cannot reach the forge: {error}"),
            remedy: "Check the network and --forge-url.",
            retry_after: Some(Duration::ZERO),
        };
        let (head, mut body) = sent.map_err(unreachable)?.into_parts();
        let text = body.read_to_string().map_err(unreachable)?;
        // Some errors quote the token.
        let text =
            if head.status.is_success() { text } else { text.replace(token.expose(), "***") };
        let body = serde_json::from_str(&text).unwrap_or_default();
        Ok(Self { status: head.status.as_u16(), headers: head.headers, body })
    }

    pub fn body_if(&self, status: u16) -> Option<&Value> {
        (self.status == status).then_some(&self.body)
    }

    pub fn says_it_exists(&self) -> bool {
        self.status == 409 || (self.status == 422 && self.message().contains("already exists"))
    }

    pub fn into_error(self) -> Error {
        let (what, remedy, retry_after) = match (self.status, self.rate_limit()) {
            (_, Some(wait)) => (
                format!("the forge's rate limit is used up for {} s", wait.as_secs()),
                "Wait until then.",
                Some(wait),
            ),
            (401, _) => (
                "the forge does not accept the token".into(),
                "It is wrong or has expired: supply a new one.",
                None,
            ),
            (403, _) => (
                "the token lacks a right".into(),
                "Let it write the repository's contents and pull requests.",
                None,
            ),
            (404, _) => (
                "the forge shows this token no such repository".into(),
                "Check --forge-url, --forge and the token's access.",
                None,
            ),
            (200..=399, _) => (
                "the forge's API is not at that address".into(),
                "Give --forge-url the repository's present address, and check --forge.",
                None,
            ),
            (500.., _) => {
                ("the forge has a fault".into(), "Wait until it is back.", Some(Duration::ZERO))
            }
            _ => ("the forge refused the pull request".into(), "Deal with what it says.", None),
        };
        let message = excerpt(&self.message(), MAX_MESSAGE_BYTES);
        let cause = format!("{what} ({})", format!("HTTP {} {message}", self.status).trim_end());
        BrokerError::Forge { cause, remedy, retry_after }.into()
    }

    /// How long to wait, if that is what the forge asks for.
    fn rate_limit(&self) -> Option<Duration> {
        let number = |name: &str| self.headers.get(name)?.to_str().ok()?.parse::<u64>().ok();
        let is_used_up = number("x-ratelimit-remaining") == Some(0);
        let reset = if is_used_up { number("x-ratelimit-reset") } else { None };
        let seconds = number("retry-after").or(reset.map(|time| time.saturating_sub_signed(now())));
        let says_so =
            ["rate limit", "too quickly"].iter().any(|words| self.message().contains(words));
        let is_limited = self.status == 429 || says_so || (self.status == 403 && seconds.is_some());
        is_limited.then(|| seconds.map_or(DEFAULT_WAIT, Duration::from_secs))
    }

    /// GitHub gives the details of a failed validation in `errors`, and GitLab a list or a map
    /// as its `message`.
    fn message(&self) -> String {
        let details = self.body["errors"].as_array().into_iter().flatten();
        let details =
            details.map(|it| it["message"].as_str().map_or_else(|| it.to_string(), str::to_owned));
        let summaries =
            ["message", "error", "error_description"].map(|key| match &self.body[key] {
                Value::Null => None,
                Value::String(text) => Some(text.clone()),
                several => Some(several.to_string()),
            });
        summaries.into_iter().flatten().chain(details).collect::<Vec<_>>().join(": ")
    }
}
