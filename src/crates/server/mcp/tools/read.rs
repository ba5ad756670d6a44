//! `source_read`.

use regraft_base::error::Result;

use super::{Effect, LINE, PATH, Tool, line};
use crate::engine::{ReadOptions, Request};
use crate::mcp::arguments::{Arguments, Parameter};

const SYMBOL: Parameter = Parameter::string("symbol", "a name, such as parse or Cart.total");

pub const TOOL: Tool = Tool {
    name: "source_read",
    purpose: "Read source code. path: a folder to list, or a file to show (its outline if long). \
              line: read from there. symbol: one function, class or Class.method.",
    effect: Effect::Lists(request),
    parameters: &[PATH, LINE, SYMBOL],
    example: r#"{"path":"lib/a.js","line":1}"#,
};

fn request(given: &Arguments) -> Result<Request> {
    Ok(Request::Read(ReadOptions {
        path: given.text(&PATH)?.unwrap_or_else(|| ".".to_owned()),
        line: line(given)?,
        symbol: given.text(&SYMBOL)?,
    }))
}
