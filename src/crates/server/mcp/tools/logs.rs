//! `log_search`.

use regraft_base::error::Result;
use regraft_logs::Options;

use super::{CURSOR, Effect, PATH, Tool};
use crate::engine::Request;
use crate::mcp::arguments::{Arguments, Parameter};

const TIME: &str = "a time such as 2026-03-01T14:30:00Z, or an age such as 15m";
const QUERY: Parameter =
    Parameter::string("query", "words, an error message, a question or a /regex/").required();
const SINCE: Parameter = Parameter::string("since", TIME);
const UNTIL: Parameter = Parameter::string("until", TIME);

pub const TOOL: Tool = Tool {
    name: "log_search",
    purpose: "Find what matters in build, test and service logs of any size. query: words, an error \
              message, a question or a /regex/. path: one log or folder. since, until: a time, or an \
              age such as 15m. A hit's FILE:LINE as the cursor shows the lines around it.",
    effect: Effect::Lists(request),
    parameters: &[QUERY, PATH, SINCE, UNTIL],
    example: r#"{"query":"why did the build fail"}"#,
};

fn request(given: &Arguments) -> Result<Request> {
    Ok(Request::Logs(Options {
        query: given.required_text(&QUERY)?,
        path: given.text(&PATH)?,
        since: given.text(&SINCE)?,
        until: given.text(&UNTIL)?,
        cursor: given.text(&CURSOR)?,
    }))
}
