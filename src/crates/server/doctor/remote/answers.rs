//! What a server's answers say about each step of the way.

use regraft_base::wording::{count, excerpt};
use ureq::http::StatusCode;

use super::Url;
use super::client::Answer;
use crate::doctor::Problem;
use crate::mcp::{TOKEN_VARIABLE, Token};

const MAX_QUOTED_BYTES: usize = 200;
const OTHER_PROGRAM: &str = "Compare the host and port with those that `regraft serve` prints.";

/// For a port that accepts connections, and gives no HTTP answer.
pub fn silence(url: &Url, error: &ureq::Error) -> Problem {
    let remedy = if url.uri.scheme_str() == Some("https") {
        "regraft itself speaks plain HTTP: use http://, or check the TLS proxy and its certificate."
    } else {
        "Compare the port with the one that `regraft serve` prints. If it is published from a \
         container, the server there must listen on 0.0.0.0."
    };
    Problem::new(format!("the port is open, but no answer came: {}", quote(error)), remedy)
}

pub fn host(url: &Url, handshake: &Answer) -> Result<String, Problem> {
    let host = url.host_as_sent();
    if handshake.status != StatusCode::FORBIDDEN {
        return Ok(format!("{host} is not refused"));
    }
    let remedy = format!(
        "Start the server with --allow-host {host}. Behind a proxy, allow the name that it passes on."
    );
    Err(Problem::new(unexpected(handshake), remedy))
}

pub fn token(url: &Url, sent: Option<&Token>, handshake: &Answer) -> Result<String, Problem> {
    let cause = match (handshake.status == StatusCode::UNAUTHORIZED, sent) {
        (false, Some(token)) => return Ok(format!("the one in {} is not refused", token.source())),
        (false, None) => return Ok("none is asked for".into()),
        (true, Some(token)) => format!("the server refuses the token in {}", token.source()),
        (true, None) if url.is_loopback() => {
            "the server asks for a token, and this workspace's state directory has none".into()
        }
        (true, None) => {
            "the server asks for a token, and a stored one is sent only to a loopback URL".into()
        }
    };
    let remedy = format!(
        "Set {TOKEN_VARIABLE} to the server's token. The line \"Token\" at the start of its log \
         says where that is."
    );
    Err(Problem::new(cause, remedy))
}

pub fn transport(url: &Url, handshake: &Answer) -> Result<String, Problem> {
    if handshake.status.is_redirection()
        && let Some(location) = &handshake.location
    {
        return Err(Problem::new(
            format!("the URL redirects to {}, which was not followed", quote(location)),
            "If you trust that address, give it to the client and check it instead.",
        ));
    }
    let result = handshake.result();
    let server = &result["serverInfo"];
    let (cause, remedy) = match (server["name"].as_str(), server["version"].as_str()) {
        (Some("regraft"), Some(version)) => {
            return Ok(format!("streamable HTTP, to regraft {}", quote(version)));
        }
        (Some(name), _) => (format!("another MCP server answers: {}", quote(name)), OTHER_PROGRAM),
        _ if handshake.status == StatusCode::NOT_FOUND && url.uri.path() != "/mcp" => {
            (unexpected(handshake), "End the URL with /mcp.")
        }
        _ if handshake.status.is_server_error() => {
            (unexpected(handshake), "Read the server's log. Behind a proxy, check its upstream.")
        }
        _ => (unexpected(handshake), OTHER_PROGRAM),
    };
    Err(Problem::new(cause, remedy))
}

pub fn no_legacy_stream() -> Problem {
    Problem::new(
        "no event stream opens, so a client of the legacy transport cannot connect",
        "Set the client's transport to streamable HTTP, or stop the proxy from buffering responses.",
    )
}

pub fn tools(listing: Result<Answer, ureq::Error>) -> Result<String, Problem> {
    let cause = match listing {
        Ok(answer) => match answer.result()["tools"].as_array().map(Vec::len) {
            Some(0) => "the list of tools is empty".into(),
            Some(number) => return Ok(count(number, "tool")),
            None => unexpected(&answer),
        },
        Err(error) => format!("no answer came: {}", quote(error)),
    };
    Err(Problem::new(cause, "Read the server's log, and that of any proxy in between."))
}

fn unexpected(answer: &Answer) -> String {
    format!("the server answers {}: {}", answer.status, quote(answer.body.trim()))
}

fn quote(text: impl ToString) -> String {
    excerpt(&text.to_string(), MAX_QUOTED_BYTES)
}
