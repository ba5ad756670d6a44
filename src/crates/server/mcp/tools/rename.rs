//! `ast_rename_symbol`.

use regraft_base::error::Result;

use super::references::{self, SYMBOL};
use super::{Effect, FILE, LINE, Tool};
use crate::engine::{RenameOptions, Request};
use crate::mcp::arguments::{Arguments, Parameter};

const NEW_NAME: Parameter = Parameter::string("new_name", "an identifier, as a string").required();

pub const TOOL: Tool = Tool {
    name: "ast_rename_symbol",
    purpose: "Rename a variable, function, class, type or export to new_name, across files. \
              symbol: its name. file: one that has it. line: if ambiguous.",
    effect: Effect::MakesPatch(request),
    parameters: &[FILE, SYMBOL, NEW_NAME, LINE],
    example: r#"{"file":"lib/a.js","symbol":"parse","new_name":"read"}"#,
};

fn request(given: &Arguments) -> Result<Request> {
    let query = references::query(given)?;
    Ok(Request::Rename(RenameOptions { query, new_name: given.required_text(&NEW_NAME)? }))
}
