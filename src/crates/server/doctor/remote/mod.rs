//! The way from a client to a server, step by step.
//!
//! Must never know: any one tool. It calls none, so it changes nothing.

mod answers;
mod client;
mod network;
mod url;

use std::time::Duration;

use regraft_base::error::Error;
use regraft_base::wording::list;
use regraft_host::exchange::FolderError;

use self::client::Client;
pub use self::url::Url;
use super::{Outcome, Problem, Report, SetUp};
use crate::mcp::Token;

/// For each connection and each request.
const PATIENCE: Duration = Duration::from_secs(10);

/// The step that failed, and why.
type Stopped = (&'static str, Problem);

/// Stops at the first step that fails.
pub fn examine(url: &Url, set_up: &SetUp<'_>, report: &mut Report<'_>) {
    if let Some(problem) = network::bypassed_proxy(url) {
        report("proxy", Outcome::Warning(problem));
    }
    if let Err((step, problem)) = walk(url, set_up, report) {
        report(step, Outcome::Failed(problem));
    }
}

fn walk(url: &Url, set_up: &SetUp<'_>, report: &mut Report<'_>) -> Result<(), Stopped> {
    let addresses = network::look_up(url).map_err(|it| ("name lookup", it))?;
    report("name lookup", Outcome::Passed(list(addresses.iter().map(|it| it.ip()))));

    // A token that cannot be read is reported at its own step.
    let token = find_token(url, set_up);
    let sent = token.as_ref().ok().and_then(Option::as_ref);
    let client = Client::new(url, sent.map(Token::secret));

    let address = network::connect(url, &addresses).map_err(|it| ("connection", it))?;
    let handshake = client.initialize().map_err(|it| ("connection", answers::silence(url, &it)))?;
    report("connection", Outcome::Passed(address.to_string()));

    // The server checks in this order, so one answer tells how far a client gets.
    step(report, "Host", answers::host(url, &handshake))?;
    let accepted = match &token {
        Ok(_) => answers::token(url, sent, &handshake),
        Err(error) => Err(error.into()),
    };
    step(report, "token", accepted)?;
    step(report, "transport", answers::transport(url, &handshake))?;
    let legacy = if client.opens_legacy_stream() {
        Outcome::Passed("an event stream opens".into())
    } else {
        Outcome::Warning(answers::no_legacy_stream())
    };
    report("legacy SSE", legacy);
    step(report, "tool listing", answers::tools(client.list_tools()))
}

fn step(
    report: &mut Report<'_>,
    name: &'static str,
    found: Result<String, Problem>,
) -> Result<(), Stopped> {
    report(name, Outcome::Passed(found.map_err(|problem| (name, problem))?));
    Ok(())
}

/// A stored token belongs to this machine's server, so no other is shown it.
fn find_token(url: &Url, set_up: &SetUp<'_>) -> Result<Option<Token>, Error> {
    match Token::from_environment()? {
        None if url.is_loopback() => match set_up.state() {
            // With no home folder, no server here can have stored one.
            Err(error) if matches!(error.downcast(), Some(FolderError::NoStateDir)) => Ok(None),
            state => Token::stored(&state?),
        },
        supplied => Ok(supplied),
    }
}
