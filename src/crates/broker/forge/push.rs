//! What to tell a person when git fails to reach a forge, or is refused there.

use std::time::Duration;

use crate::BrokerError;

const RETRY_AFTER: Duration = Duration::from_secs(30);

/// Signs in git's complaint, and their remedy. They come before [`PASSING`], since git also says
/// that the other end has hung up when that end has refused.
const REFUSALS: &[(&[&str], &str)] = &[
    (&["`workflow` scope", "`workflows` permission"], "Let the token change workflows."),
    (
        &["GH006", "GH013", "hook declined", "rule violations", "protected branch"],
        "A ruleset, a branch protection or a hook on the forge refuses this push. Have it allow \
         branches named regraft/*, or deal with what it says.",
    ),
    (
        &[
            "error: 401",
            "error: 403",
            "HTTP 401",
            "HTTP 403",
            "Authentication failed",
            "could not read Username",
        ],
        "Supply a token that may push to that repository.",
    ),
    (&["error: 413", "HTTP 413"], "Have the forge, or its proxy, take larger requests."),
    (&["not found", "error: 30", "error: 404"], "Check --forge-url, and the token's access."),
    (&["certificate"], "Have git trust the forge's certificate, as with http.sslCAInfo."),
    (&["non-fast-forward", "fetch first"], "The branch on the forge has moved on. Fetch it."),
    (&["remote rejected"], "The forge refuses this push. Deal with what it says."),
];

/// A connection that fails or drops, or a forge that is busy.
const PASSING: &[&str] = &[
    "Failed to connect",
    "Could not resolve",
    "timed out",
    "too slow",
    "error: 5",
    "error: 429",
    "Connection reset",
    "Empty reply",
    "Recv failure",
    "Send failure",
    "RPC failed",
    "transfer closed",
    "not closed cleanly",
    "non-properly terminated",
    "SSL_ERROR_SYSCALL",
    "unexpected eof",
    "early EOF",
    "unexpected disconnect",
    "hung up unexpectedly",
];

pub fn explain_git_failure(command: &str, url: &str, complaint: &str) -> BrokerError {
    let shows = |signs: &[&str]| signs.iter().any(|sign| complaint.contains(sign));
    let (remedy, retry_after) = match REFUSALS.iter().find(|(signs, _)| shows(signs)) {
        Some((_, remedy)) => (*remedy, None),
        None if shows(PASSING) => ("Check the network and --forge-url.", Some(RETRY_AFTER)),
        None => ("Deal with what it says.", None),
    };
    BrokerError::Forge {
        cause: format!("git {command} failed for {url}: {complaint}"),
        remedy,
        retry_after,
    }
}
