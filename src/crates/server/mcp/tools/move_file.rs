//! `ast_move_file`.

use regraft_base::error::Result;

use super::{Effect, Tool};
use crate::engine::{MoveOptions, Request};
use crate::mcp::arguments::{Arguments, Parameter};

const FROM: Parameter = Parameter::string("from", "one file or folder, as a string").required();
const TO: Parameter = Parameter::string("to", "its new path, as a string").required();

pub const TOOL: Tool = Tool {
    name: "ast_move_file",
    purpose: "Move or rename a file or folder, updating imports and package.json. from: its path. \
              to: its new path.",
    effect: Effect::MakesPatch(request),
    parameters: &[FROM, TO],
    example: r#"{"from":"lib/a.js","to":"src/b.js"}"#,
};

fn request(given: &Arguments) -> Result<Request> {
    let (from, to) = (given.required_text(&FROM)?, given.required_text(&TO)?);
    Ok(Request::Move(MoveOptions { from, to }))
}
